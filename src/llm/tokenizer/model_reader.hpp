#pragma once

#include "llm/tokenizer/definition.hpp"

#include <filesystem>

namespace lanewise::llm {

/// Finds and reads the tokenizer that goes with a path. A file's first bytes decide its format, not its name.
Result<Definition> read_tokenizer(const std::filesystem::path& path);

}  // namespace lanewise::llm
