#pragma once

#include "llm/tokenizer/definition.hpp"

#include <filesystem>

namespace lanewise::llm {

/// Reads a Hugging Face tokenizer.json. The files beside it, where they exist, give more added tokens, the start and
/// end tokens and the chat templates.
Result<Definition> read_json_tokenizer(const std::filesystem::path& path);

}  // namespace lanewise::llm
