#pragma once

#include <lanewise/result.hpp>

#include "formats/gguf/metadata.hpp"

#include <cstdint>
#include <filesystem>

namespace lanewise::llm {

/// The "tokenizer." keys of a GGUF file, for the tokenizer that `open_tokenizer(model)` finds. There are exactly
/// `vocabulary` tokens: unused ones fill the list, and added ones beyond it are left out. A tokenizer that GGUF cannot
/// describe is `unsupported`.
Result<formats::GgufValues> gguf_vocabulary(const std::filesystem::path& model, std::uint32_t vocabulary);

}  // namespace lanewise::llm
