#pragma once

#include "formats/mapped_file.hpp"
#include "llm/tokenizer/definition.hpp"

namespace lanewise::llm {

/// The format has no magic number, so rule out the others first.
bool looks_like_llama2c_tokenizer(const formats::MappedFile& file);
/// The file is the longest token's length, then each token's score, length and bytes.
Result<Definition> read_llama2c_tokenizer(const formats::MappedFile& file);

}  // namespace lanewise::llm
