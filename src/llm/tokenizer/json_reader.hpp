#pragma once

#include "llm/tokenizer/definition.hpp"

#include <filesystem>

namespace lanewise::llm {

/// Reads a Hugging Face tokenizer.json. The tokenizer_config.json and config.json beside it, where they exist, name
/// its start and end tokens.
Result<Definition> read_json_tokenizer(const std::filesystem::path& path);

}  // namespace lanewise::llm
