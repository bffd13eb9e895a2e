#pragma once
// GGUF stores no normalizers or pre-tokenizers, only the name of one of a few arrangements of them.

#include "formats/gguf/metadata.hpp"
#include "llm/tokenizer/definition.hpp"

namespace lanewise::llm {

/// The keys that stand for the definition's steps. Steps that fit no arrangement are refused by name.
Result<formats::GgufValues> gguf_steps(const Definition& definition);

}  // namespace lanewise::llm
