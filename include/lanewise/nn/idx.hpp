#pragma once

#include <lanewise/nn/array.hpp>

#include <cstdint>
#include <filesystem>
#include <vector>

namespace lanewise::nn {

struct Idx {
    Shape shape;
    std::vector<std::uint8_t> values;
};

/// An IDX file of unsigned bytes, as MNIST's are, gzipped or plain. It holds fewer than 2^32.
[[nodiscard]] Result<Idx> read_idx(const std::filesystem::path& file);

}  // namespace lanewise::nn
