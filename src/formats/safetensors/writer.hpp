#pragma once

#include "formats/safetensors/safetensors.hpp"

#include <functional>

namespace lanewise::formats {

struct FloatTensor {
    std::string name;
    std::vector<std::uint64_t> shape;
    /// Called when its turn comes, so that only one tensor is in memory.
    std::function<Result<std::vector<float>>()> values;
};

/// Atomically.
Result<void> write_safetensors(const std::filesystem::path& path, std::span<const FloatTensor> tensors,
                               const Metadata& metadata);

}  // namespace lanewise::formats
