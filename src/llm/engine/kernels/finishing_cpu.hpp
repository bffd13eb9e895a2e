#pragma once
// What follows a product, for the CPU: one thread takes whole blocks, with SIMD.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/epilogue.hpp"

namespace lanewise::llm::cpu {

/// Calls `visit(i)` for each `i` below `count`. A whole block is a loop of known length, which becomes vector code.
template <class Visit>
void for_each_in_block(std::uint32_t count, Visit visit) {
    if (count >= block_values) {
        LW_UNROLL_BY(1)
        for (std::size_t i = 0; i < block_values; ++i) visit(i);
    } else {
        LW_UNROLL_BY(1)
        for (std::size_t i = 0; i < count; ++i) visit(i);
    }
}

/// Writes a block of which `count` elements exist, from its products: with a gate, two for each.
inline void activate_block(Epilogue function, const float* products, std::uint32_t count, Unchecked<float> out,
                           std::uint32_t block) {
    float values[block_values] = {};
    if (function == Epilogue::gelu) {
        for_each_in_block(count, [&](std::size_t i) { values[i] = gelu(products[i]); });
    } else if (function == Epilogue::geglu) {
        for_each_in_block(count, [&](std::size_t i) { values[i] = gelu(products[2 * i]) * products[2 * i + 1]; });
    } else {
        for_each_in_block(count, [&](std::size_t i) { values[i] = silu(products[2 * i]) * products[2 * i + 1]; });
    }
    publish_block(out, block, values);
}

/// Adds to a block of the residual stream, of which `count` elements exist, and writes the sum under its gains.
inline void add_to_block(const float* addends, std::uint32_t count, float* sums, const float* gains,
                         Unchecked<float> out, std::uint32_t block) {
    float values[block_values] = {};
    float own_gains[block_values] = {};
    for_each_in_block(count, [&](std::size_t i) {
        values[i] = sums[i] + addends[i];
        own_gains[i] = gains[i];
    });
    for_each_in_block(count, [&](std::size_t i) { sums[i] = values[i]; });
    publish_block(out, block, values, own_gains);
}

/// Finishes the rows from `first` whose products, with any bias, are in `values`: up to two tiles.
inline void finish_tiles(const ProjectionShape& shape, const EpilogueMemory& memory, std::uint32_t first,
                         std::uint32_t count, const float* values) {
    if (shape.epilogue == Epilogue::swiglu || shape.epilogue == Epilogue::geglu) {
        return activate_block(shape.epilogue, values, count / 2, memory.output, first / 2 / block_values);
    }
    if (shape.epilogue == Epilogue::heads) {
        for (std::uint32_t i = 0; i < count; i += 2) {
            store_head_pair(shape, memory, first + i, constant_operands(shape, memory, first + i), values[i],
                            values[i + 1]);
        }
        return;
    }
    LW_UNROLL_BY(1)
    for (std::uint32_t row = first, left = count; row < first + count;
         row += block_values, left -= block_values, values += block_values) {
        if (shape.epilogue == Epilogue::store) {
            for_each_in_block(left, [&](std::size_t i) { memory.output[row + i] = values[i]; });
        } else if (shape.epilogue == Epilogue::residual) {
            add_to_block(values, left, &memory.state[row], &memory.table[row], memory.output, row / block_values);
        } else {
            activate_block(Epilogue::gelu, values, left, memory.output, row / block_values);
        }
    }
}

}  // namespace lanewise::llm::cpu
