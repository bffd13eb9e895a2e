#pragma once
// The two long tables of a tokenizer.json. They outgrow formats::Json, which keeps a path for each value.

#include "formats/mapped_file.hpp"
#include "llm/tokenizer/definition.hpp"

namespace lanewise::llm {

/// Gives `tokens` and `merges`. An id that model.vocab skips is an unused token with no spelling.
Result<Vocabulary> read_json_tables(const formats::MappedFile& file);

/// The token `id`, for which the table grows if need be.
Result<Token*> token_slot(std::vector<Token>& tokens, std::uint64_t id, std::string_view file);

}  // namespace lanewise::llm
