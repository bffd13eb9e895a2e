#pragma once

#include <lanewise/lanewise.hpp>

#include "formats/element_type.hpp"

#include <cstdint>

namespace lanewise::llm {

/// A matrix in tiles, as weight_type.hpp describes. Rows of zeros pad it to an even number of tiles.
struct DeviceMatrix {
    formats::ElementType type = formats::ElementType::f32;
    std::uint32_t rows = 0;
    std::uint32_t columns = 0;
    BufferSlice<float> tiles;
};

}  // namespace lanewise::llm
