#pragma once
// A batch of vectors as tensor cores read it: in f16, each vector under a factor of its own so that none overflows.

#include <lanewise/lanewise.hpp>

#include "llm/engine/geometry.hpp"

#include <cstddef>
#include <cstdint>

namespace lanewise::llm::tensor {

/// A product passes over its input this many columns at a time.
inline constexpr std::uint32_t step_columns = 128;
/// Four lanes share a row of weights, and in each step each takes a run of this many.
inline constexpr std::uint32_t run_columns = 32;
inline constexpr std::uint32_t panel_words = 32;

/// Each step is two panels, and a panel has 128 bytes of each vector, swizzled as `wgmma` wants them in shared memory.
/// Within a step the columns are in the order in which the lanes hold their weights: chunk `p` of 16 bytes has pair `p`
/// of each of the four runs. Columns that pad the last step are zero.
struct HalfLayout {
    std::uint32_t vectors;

    static constexpr std::size_t words(std::size_t vectors, std::uint32_t width) {
        return vectors * round_up(width, step_columns) / 2;
    }
    [[nodiscard]] constexpr std::uint32_t panel_start(std::uint32_t panel, std::uint32_t vector) const {
        return (panel * vectors + vector) * panel_words;
    }
    /// The word that holds an even column and the next.
    [[nodiscard]] constexpr std::uint32_t word_of(std::uint32_t vector, std::uint32_t column) const {
        const std::uint32_t pair = column % run_columns / 2;
        return panel_start(column / step_columns * 2 + pair / 8, vector) + (pair ^ vector) % 8 * 4 +
               column % step_columns / run_columns;
    }
};

struct HalfBatch {
    std::uint32_t count = 0;
    BufferSlice<std::uint32_t> words;
    BufferSlice<float> factors;
};

}  // namespace lanewise::llm::tensor
