#pragma once

#include <lanewise/result.hpp>

#include <filesystem>
#include <set>
#include <string>

namespace lanewise::llm::hub {

/// The files that a model.safetensors.index.json names. Guarantees: each is a plain name that ends in .safetensors.
Result<std::set<std::string>> read_shard_names(const std::filesystem::path& index);

}  // namespace lanewise::llm::hub
