#pragma once
// Reads safetensors. The tensors are views, at any alignment, valid while `files` lives.

#include "formats/mapped_file.hpp"
#include "formats/stored_tensor.hpp"

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace lanewise::formats {

using Metadata = std::map<std::string, std::string>;

struct Safetensors {
    std::vector<StoredTensor> tensors;
    std::vector<MappedFile> files;  ///< One a shard.
    Metadata metadata = {};         ///< Of a single file: those values that are strings.
};

Result<Safetensors> open_safetensors(const std::filesystem::path& path);

/// The files that an index such as model.safetensors.index.json lists. Guarantees: each is a name within its folder.
Result<std::set<std::string>> safetensors_shards(const std::filesystem::path& index);

/// Opens every shard that the index lists.
Result<Safetensors> open_sharded_safetensors(const std::filesystem::path& index);

}  // namespace lanewise::formats
