// Stands in for the rest of this folder in a build that cannot download.

#include "formats/system/files.hpp"
#include "llm/hub/hub.hpp"
#include "message/message.hpp"

namespace lanewise::llm {

Result<std::filesystem::path> locate_model(std::string_view name_or_path, ModelParts /*parts*/) {
    if (!formats::system::can_be_path(name_or_path)) {
        return failure(ErrorKind::invalid_argument, "{}: a path must be UTF-8", name_or_path);
    }
    std::error_code error;
    if (std::filesystem::exists(name_or_path, error)) return std::filesystem::path(name_or_path);
    if (error) return failure(ErrorKind::io, "{}: {}", name_or_path, error.message());
    return failure(ErrorKind::not_found,
                   "{}: no such file or folder; this build cannot download from Hugging Face, so give a model's path",
                   name_or_path);
}

}  // namespace lanewise::llm
