#pragma once
// The matrix-vector product for the CPU. One thread reads a tile front to back, all of its rows at once.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/finishing_cpu.hpp"
#include "llm/engine/kernels/tile_piece.hpp"

#include <cstdint>

namespace lanewise::llm::cpu {

inline constexpr std::uint32_t max_tiles = 2;

inline float sum_of_squares(const float* activations, ActivationLayout layout) {
    const auto* fours = reinterpret_cast<const FloatLanes<4>*>(activations + layout.squares());
    FloatLanes<4> sums = 0;
    for (std::uint32_t i = 0; i < layout.blocks / 4; ++i) sums += fours[i];
    return lane_sum(sums);
}

/// Asks for as many bytes as a piece has, from well beyond it: the processor's own prefetcher keeps too few in flight.
template <WeightType W>
void prefetch_ahead(const typename W::Strip* tile, std::size_t index) {
    constexpr std::size_t distance = 4096, line = 64, piece_bytes = sizeof(typename W::Strip) / W::strip_pieces;
    LW_UNROLL
    for (std::size_t at = 0; at < piece_bytes; at += line) {
        __builtin_prefetch(reinterpret_cast<const char*>(tile) + index * piece_bytes + distance + at);
    }
}

template <WeightType W>
    requires(!HasTileCodes<W>)
void tile_products(const typename W::Strip* tile, std::uint32_t strips, typename W::Input input, float* products) {
    typename W::Sum sums[tile_rows] = {};
    for (std::uint32_t index = 0; index < strips * W::strip_pieces; ++index) {
        prefetch_ahead<W>(tile, index);
        for (std::uint32_t row = 0; row < tile_rows; ++row) {
            W::accumulate(sums[row], W::load(tile[index / W::strip_pieces], index % W::strip_pieces, row), input,
                          index);
        }
    }
    for (std::uint32_t row = 0; row < tile_rows; ++row) products[row] = W::total(sums[row]);
}

template <HasTileCodes W>
void tile_products(const typename W::Strip* tile, std::uint32_t strips, typename W::Input input, float* products) {
    Column low = 0;
    Column high = 0;
    LW_UNROLL_BY(1)
    for (std::uint32_t index = 0; index < strips * W::strip_pieces; ++index) {
        prefetch_ahead<W>(tile, index);
        const TilePiece<W> piece(tile, index);
        piece.accumulate(low, 0, input, index);
        piece.accumulate(high, 1, input, index);
    }
    low += high;
    __builtin_memcpy(products, &low, sizeof low);
}

template <WeightType W>
void matvec(Group<1> group, ProjectionShape shape, Slice<const float> weights, Slice<const float> activations,
            Slice<const float> bias, Slice<const float> table, Slice<const Progress> progress, Slice<float> output,
            Slice<float> state) {
    target::only<target::Feature::cpu>();
    const std::uint32_t first_tile = shape.first_tile(group.id());
    const std::uint32_t tiles = shape.first_tile(group.id() + 1) - first_tile;
    const auto floats = activations.unchecked();
    const auto layout = ActivationLayout::of_buffer(floats.size());
    const auto input = W::Input::at(reinterpret_cast<const Word4*>(&floats[W::Input::first(layout)]), layout);
    const auto* strips = reinterpret_cast<const W::Strip*>(weights.unchecked().data());
    float values[max_tiles * tile_rows];
    LW_UNROLL_BY(1)
    for (std::size_t tile = 0; tile < tiles; ++tile) {
        tile_products<W>(strips + (first_tile + tile) * shape.strips, shape.strips, input, &values[tile * tile_rows]);
    }

    const EpilogueMemory memory{bias.unchecked(), table.unchecked(), progress.unchecked(), output.unchecked(),
                                state.unchecked()};
    const std::uint32_t first_row = shape.first_row + first_tile * tile_rows;
    const std::uint32_t count = std::min(tiles * tile_rows, shape.rows - first_row);
    const float factor = shape.rms_epsilon ? rms_factor(shape, sum_of_squares(floats.data(), layout)) : 1;
    for (std::uint32_t i = 0; i < count; ++i)
        values[i] = values[i] * factor + (bias.empty() ? 0 : memory.bias[first_row + i]);
    finish_tiles(shape, memory, first_row, count, values);
}

}  // namespace lanewise::llm::cpu
