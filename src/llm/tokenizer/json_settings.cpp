#include "llm/tokenizer/json_settings.hpp"

#include "formats/json_text.hpp"
#include "formats/mapped_file.hpp"
#include "llm/tokenizer/spelling.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

using formats::Json;

constexpr std::size_t max_template_size = 1 << 20;  ///< In bytes.

/// Reads as Python reads text, in which every line ends in '\n'. Empty where the file does not exist.
Result<std::string> read_template_file(const std::filesystem::path& path) {
    std::error_code error;
    if (!std::filesystem::exists(path, error)) return "";
    const formats::MappedFile file = LW_TRY(formats::MappedFile::open(path));
    std::string_view source = file.characters();
    if (source.size() > max_template_size) {
        return failure(ErrorKind::bad_data, "{}: has {} bytes; the limit for a chat template is {}", file.name(),
                       source.size(), max_template_size);
    }
    if (source.starts_with("\xFF\xFE") || source.starts_with("\xFE\xFF")) {
        return failure(ErrorKind::bad_data, "{}: is UTF-16 text; save it as UTF-8", file.name());
    }
    if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
    const std::string_view valid = source.substr(0, std::min(formats::valid_utf8_length(source), source.find('\0')));
    if (valid.size() < source.size()) {
        return failure(ErrorKind::bad_data, "{}: line {} is not UTF-8 text; save the file as UTF-8", file.name(),
                       std::ranges::count(valid, '\n') + 1);
    }
    return replace_all(replace_all(source, "\r\n", "\n"), "\r", "\n");
}

/// "chat_template" is a string, or a list of names and templates.
Result<ChatSettings> templates_in(const Json& settings) {
    ChatSettings chat{.source = settings.file()};
    const std::optional<Json> templates = settings.find("chat_template");
    if (!templates) return chat;
    if (const auto only = templates->as<std::string_view>()) {
        chat.chat_template = *only;
        return chat;
    }
    if (!templates->is_array()) return templates->mismatch("a string or a list of named templates");
    for (const Json& entry : LW_TRY(templates->elements())) {
        const auto name = LW_TRY(entry.get<std::string_view>("name"));
        const auto source = LW_TRY(entry.get<std::string_view>("template"));
        if (name == "default") chat.chat_template = source;
        if (name == "tool_use") chat.tool_template = source;
    }
    return chat;
}

bool has_template(const ChatSettings& chat) { return !chat.chat_template.empty() || !chat.tool_template.empty(); }

}  // namespace

Result<Json> read_optional_json(const std::filesystem::path& path) {
    std::error_code error;
    if (!std::filesystem::exists(path, error)) return Json::parse("{}", path.string());
    std::string source(LW_TRY(formats::MappedFile::open(path)).characters());
    // transformers writes "no limit" as an integer of 31 digits, which the parser accepts only as a fraction.
    constexpr std::string_view key = R"("model_max_length":)";
    if (const std::size_t at = source.find(key); at != std::string::npos) {
        const std::size_t begin = source.find_first_not_of(" \t\r\n", at + key.size());
        const std::size_t end = source.find_first_not_of("0123456789", begin);
        if (end != std::string::npos && end - begin > 18 && source[end] != '.') source.insert(end, ".0");
    }
    return Json::parse(source, path.string());
}

Result<ChatSettings> read_chat_templates(const std::filesystem::path& folder, const Json& settings) {
    ChatSettings chat{.source = (folder / "chat_template.jinja").string()};
    chat.chat_template = LW_TRY(read_template_file(chat.source));
    chat.tool_template = LW_TRY(read_template_file(folder / "additional_chat_templates/tool_use.jinja"));
    if (!has_template(chat)) chat = LW_TRY(templates_in(LW_TRY(read_optional_json(folder / "chat_template.json"))));
    return has_template(chat) ? chat : templates_in(settings);
}

}  // namespace lanewise::llm
