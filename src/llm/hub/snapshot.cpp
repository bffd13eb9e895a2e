#include "llm/hub/snapshot.hpp"

#include "llm/hub/gguf_choice.hpp"
#include "llm/hub/shard_index.hpp"
#include "message/message.hpp"

namespace lanewise::llm::hub {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view weights_name = "model.safetensors";
constexpr std::string_view index_name = "model.safetensors.index.json";

struct Snapshot {
    const fs::path& folder;
    const Obtain& obtain;

    [[nodiscard]] Result<bool> have(std::string_view name) const {
        std::error_code error;
        return fs::is_regular_file(folder / name, error) ? true : obtain(name);
    }

    [[nodiscard]] Result<void> want(std::string_view name) const {
        return have(name).transform([](bool) {});
    }

    [[nodiscard]] Result<void> need(std::string_view name) const {
        if (LW_TRY(have(name))) return {};
        return failure(ErrorKind::not_found, "the repository has no {}", name);
    }
};

}  // namespace

Result<void> gather_folder(const fs::path& snapshot, ModelParts parts, const Obtain& obtain) {
    const Snapshot files{snapshot, obtain};
    // The optional files come first, so a snapshot that has the rest has those too.
    for (const std::string_view name : {"generation_config.json", "tokenizer_config.json", "config.json"})
        LW_TRY(files.want(name));
    LW_TRY(files.want(LW_TRY(files.have("chat_template.jinja")) ? "additional_chat_templates/tool_use.jinja"
                                                                : "chat_template.json"));
    LW_TRY(files.need("tokenizer.json"));
    if (parts == ModelParts::tokenizer) return {};

    LW_TRY(files.need("config.json"));
    if (LW_TRY(files.have(weights_name))) return {};
    if (!LW_TRY(files.have(index_name))) {
        return failure(ErrorKind::not_found, "the repository has neither {} nor {}", weights_name, index_name);
    }
    for (const std::string& shard : LW_TRY(read_shard_names(snapshot / index_name))) LW_TRY(files.need(shard));
    return {};
}

Result<void> gather_gguf(const fs::path& snapshot, std::string_view file, const Obtain& obtain) {
    const Snapshot files{snapshot, obtain};
    for (const std::string& shard : shards_of(file)) LW_TRY(files.need(shard));
    return {};
}

}  // namespace lanewise::llm::hub
