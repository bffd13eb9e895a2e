#pragma once
// Picks one of a repository's GGUF models by the names of its files.

#include <lanewise/result.hpp>

#include "llm/hub/listing.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace lanewise::llm::hub {

bool is_gguf_name(std::string_view name);

/// True if there is a GGUF model, and no safetensors file.
bool has_only_gguf(const Listing& listing);

/// The file, or the first shard, that has `tag` as a whole field of its name. No tag means Q4_K_M or the only model.
Result<std::string> choose_gguf(const Listing& listing, std::string_view tag);

/// All the shards, in order, of the model that `file` is one of. A file that is no shard stands alone.
std::vector<std::string> shards_of(std::string_view file);

}  // namespace lanewise::llm::hub
