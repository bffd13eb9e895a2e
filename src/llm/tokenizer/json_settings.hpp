#pragma once
// The files that lie beside a tokenizer.json.

#include "formats/json.hpp"
#include "llm/tokenizer/tokenizer.hpp"

#include <filesystem>

namespace lanewise::llm {

/// An empty object where the file does not exist.
Result<formats::Json> read_optional_json(const std::filesystem::path& path);

/// Gives the templates and their source: the first of chat_template.jinja, chat_template.json and `settings`, which is
/// the folder's tokenizer_config.json, that has any.
Result<ChatSettings> read_chat_templates(const std::filesystem::path& folder, const formats::Json& settings);

}  // namespace lanewise::llm
