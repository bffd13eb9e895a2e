#pragma once

#include <lanewise/lanewise.hpp>

#include "formats/element_type.hpp"

#include <cstdint>
#include <vector>

namespace lanewise::llm {

/// Whole pairs of tiles.
struct MatrixShard {
    std::uint32_t first_row = 0;
    std::uint32_t rows = 0;
    BufferSlice<float> tiles;
};

/// A matrix in tiles, as weight_type.hpp describes. Rows of zeros pad it to an even number of tiles.
struct DeviceMatrix {
    formats::ElementType type = formats::ElementType::f32;
    std::uint32_t rows = 0;
    std::uint32_t columns = 0;
    std::vector<MatrixShard> shards;  ///< One, unless the matrix is larger than a kernel can view.
    /// Where not 0, it is the matrices of several experts, each of this many rows and padded likewise. A shard then
    /// holds whole experts.
    std::uint32_t expert_rows = 0;
};

}  // namespace lanewise::llm
