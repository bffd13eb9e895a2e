#include "llm/checkpoint/checkpoint.hpp"

#include "llm/checkpoint/assemble.hpp"

namespace lanewise::llm {

Result<Checkpoint> open_checkpoint(const std::filesystem::path& path) {
    const ModelFiles files = LW_TRY(open_model_files(path));
    const Blueprint blueprint = LW_TRY(read_blueprint(files));
    Checkpoint checkpoint = LW_TRY(assemble(blueprint, files.tensors, files.name));
    for (const formats::MappedFile& mapping : files.mappings) checkpoint.storage.push_back(mapping.owner());
    return checkpoint;
}

}  // namespace lanewise::llm
