#pragma once
// Reads GGUF, versions 2 and 3. Nothing is copied: strings and tensors are views, valid while `files` lives.

#include "formats/gguf/metadata.hpp"
#include "formats/mapped_file.hpp"
#include "formats/stored_tensor.hpp"

#include <filesystem>
#include <vector>

namespace lanewise::formats {

inline constexpr std::string_view gguf_magic = "GGUF";
inline constexpr std::uint32_t gguf_default_alignment = 32;

struct Gguf {
    std::uint32_t version = 0;
    GgufMetadata metadata;              ///< The first shard's, which describes the whole model.
    std::vector<StoredTensor> tensors;  ///< Of all shards. Their types need not be ones that `decode` knows.
    std::vector<MappedFile> files;      ///< One a shard.

    [[nodiscard]] const std::string& name() const { return files.front().name(); }
};

/// Naming any shard of a split model opens them all.
Result<Gguf> open_gguf(const std::filesystem::path& path);

}  // namespace lanewise::formats
