#pragma once

#include "formats/gguf/gguf.hpp"
#include "llm/tokenizer/definition.hpp"

namespace lanewise::llm {

/// Reads a `llama` (SentencePiece) or `gpt2` (byte-level) vocabulary. Absent keys take llama.cpp's defaults.
Result<Definition> read_gguf_tokenizer(const formats::Gguf& gguf);

}  // namespace lanewise::llm
