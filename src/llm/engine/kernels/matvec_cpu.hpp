#pragma once
// The matrix-vector product for the CPU. One thread reads a tile front to back, all of its rows at once.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/epilogue.hpp"
#include "llm/engine/weights/weight_type.hpp"

#include <cstdint>

namespace lanewise::llm::cpu {

inline constexpr std::uint32_t max_tiles = 2;
inline constexpr std::uint32_t threads = max_tiles * tile_rows;

inline float sum_of_squares(const float* activations, ActivationLayout layout) {
    const auto* fours = reinterpret_cast<const FloatLanes<4>*>(activations + layout.squares());
    FloatLanes<4> sums = 0;
    for (std::uint32_t i = 0; i < layout.blocks / 4; ++i) sums += fours[i];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

template <WeightType W>
void tile_products(const typename W::Strip* tile, std::uint32_t strips, typename W::Input input, float* products) {
    typename W::Sum sums[tile_rows] = {};
    for (std::uint32_t index = 0; index < strips * W::strip_pieces; ++index) {
        for (std::uint32_t row = 0; row < tile_rows; ++row) {
            W::accumulate(sums[row], W::load(tile[index / W::strip_pieces], index % W::strip_pieces, row), input,
                          index);
        }
    }
    for (std::uint32_t row = 0; row < tile_rows; ++row) products[row] = W::total(sums[row]);
}

template <WeightType W>
void matvec(Group<threads> group, ProjectionShape shape, Slice<const float> weights, Slice<const float> activations,
            Slice<const float> bias, Slice<const float> table, Slice<const Progress> progress, Slice<float> output,
            Slice<float> state) {
    target::only<target::Feature::cpu>();
    const std::uint32_t thread = group.local_id();
    const std::uint32_t first_tile = shape.first_tile(group.id());
    const std::uint32_t tiles = shape.first_tile(group.id() + 1) - first_tile;
    const auto products = group.shared<float, threads>().unchecked();
    const auto factor = group.shared<float, 1>().unchecked();

    if (thread == 0) {
        const auto floats = activations.unchecked();
        const auto layout = ActivationLayout::of_buffer(floats.size());
        const auto input = W::Input::at(reinterpret_cast<const Word4*>(&floats[W::Input::first(layout)]), layout);
        const auto* strips = reinterpret_cast<const W::Strip*>(weights.unchecked().data());
        for (std::uint32_t tile = 0; tile < tiles; ++tile) {
            tile_products<W>(strips + std::size_t{first_tile + tile} * shape.strips, shape.strips, input,
                             &products[tile * tile_rows]);
        }
        factor[0] = shape.rms_epsilon ? rms_factor(shape, sum_of_squares(floats.data(), layout)) : 1;
    }
    group.barrier();

    const EpilogueMemory memory{bias.unchecked(), table.unchecked(), progress.unchecked(), output.unchecked(),
                                state.unchecked()};
    const std::uint32_t first_row = shape.first_row + first_tile * tile_rows;
    const bool has_row = thread < tiles * tile_rows;
    const std::uint32_t row = has_row ? first_row + thread : shape.rows;
    finish_rows<threads>(group, shape, memory, first_row, tiles * tile_rows, constant_operands(shape, memory, row),
                         has_row ? products[thread] * factor[0] + residual_of(shape, memory, row) : 0);
}

}  // namespace lanewise::llm::cpu
