#pragma once
// The stages of a tokenizer.json that come before and after its model.

#include "formats/json.hpp"
#include "llm/tokenizer/definition.hpp"

namespace lanewise::llm {

/// Fills in the normalizers, the pre-tokenizers, and the start token that the post-processor adds.
Result<void> read_json_steps(const formats::Json& root, Definition& definition);

/// The error for a well-formed value that this release cannot honour.
std::unexpected<Error> unsupported(const formats::Json& value);

}  // namespace lanewise::llm
