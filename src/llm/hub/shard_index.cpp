#include "llm/hub/shard_index.hpp"

#include "formats/json.hpp"
#include "llm/hub/remote_file.hpp"
#include "message/message.hpp"

namespace lanewise::llm::hub {

Result<std::set<std::string>> read_shard_names(const std::filesystem::path& index) {
    const formats::Json root = LW_TRY(formats::Json::read(index));
    std::set<std::string> names;
    for (const formats::Json& entry : LW_TRY(LW_TRY(root.at("weight_map")).members())) {
        const auto name = LW_TRY(entry.as<std::string_view>());
        if (!is_plain_name(name) || !name.ends_with(".safetensors")) {
            return failure(ErrorKind::bad_data, "{}, but should be the plain name of a safetensors file",
                           entry.statement());
        }
        names.emplace(name);
    }
    return names;
}

}  // namespace lanewise::llm::hub
