#pragma once
// IDX, the format of MNIST: 0, 0, a type, a rank, each size as 32 bits with the high byte first, and the elements.

#include <lanewise/result.hpp>

#include <cstdint>
#include <filesystem>
#include <vector>

namespace lanewise::formats {

struct IdxArray {
    std::vector<std::uint32_t> sizes;
    std::vector<std::uint8_t> values;
};

/// Of unsigned bytes, gzipped or plain, with fewer than 2^32. Memory grows with what the file holds, not what it
/// claims.
Result<IdxArray> read_idx(const std::filesystem::path& path);

}  // namespace lanewise::formats
