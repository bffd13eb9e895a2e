#pragma once
// A batch's product for the CPU. One thread takes a tile. Weights that meet their input in f32 are decoded a panel
// at a time, small enough for the first cache, and the others a piece at a time; every vector passes over that.

#include "llm/engine/kernels/matvec_cpu.hpp"
#include "llm/engine/kernels/product_share.hpp"

namespace lanewise::llm::cpu {

/// How many vectors a group takes.
inline constexpr std::uint32_t matmul_run = 96;
/// With fewer vectors than this, decoding costs more than it saves.
inline constexpr std::uint32_t fewest_for_panels = 3;
inline constexpr std::uint32_t panel_columns = 256;

using Eight = FloatLanes<8>;

/// Eight rows of eight values become eight columns, each `tile_rows` floats after the last.
inline void transpose_eight(const float* from, std::uint32_t stride, float* to) {
    Eight rows[8];
    LW_UNROLL
    for (std::size_t i = 0; i < 8; ++i) __builtin_memcpy(&rows[i], from + i * stride, sizeof(Eight));
    Eight pairs[8];
    LW_UNROLL
    for (std::size_t i = 0; i < 8; i += 2) {
        pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    Eight fours[8];
    LW_UNROLL
    for (std::size_t i = 0; i < 8; i += 2) {
        const std::size_t pair = i / 4 * 4 + i / 2 % 2;
        fours[i] = __builtin_shufflevector(pairs[pair], pairs[pair + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        fours[i + 1] = __builtin_shufflevector(pairs[pair], pairs[pair + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
    LW_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
        const Eight low = __builtin_shufflevector(fours[i], fours[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        const Eight high = __builtin_shufflevector(fours[i], fours[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
        __builtin_memcpy(to + i * tile_rows, &low, sizeof(Eight));
        __builtin_memcpy(to + (i + 4) * tile_rows, &high, sizeof(Eight));
    }
}

/// Decodes `pieces` pieces from `first` of each row, and zeros after them up to a multiple of 32 columns.
/// Returns how many columns that is.
template <WeightType W>
std::uint32_t decode_panel(const typename W::Strip* tile, std::uint32_t first, std::uint32_t pieces, Column* panel) {
    constexpr std::uint32_t step = 32;
    std::uint32_t column = 0;
    for (; column < pieces * W::piece_values; column += step) {
        alignas(64) float rows[tile_rows * step];
        if (column + step > pieces * W::piece_values) __builtin_memset(rows, 0, sizeof rows);
        const std::uint32_t end = std::min(pieces, (column + step) / W::piece_values);
        for (std::uint32_t piece = column / W::piece_values; piece < end; ++piece) {
            const std::uint32_t index = first + piece;
            LW_UNROLL_BY(1)
            for (std::uint32_t row = 0; row < tile_rows; ++row) {
                W::decode(W::load(tile[index / W::strip_pieces], index % W::strip_pieces, row),
                          &rows[row * step + piece * W::piece_values % step]);
            }
        }
        LW_UNROLL_BY(1)
        for (std::size_t block = 0; block < 8; ++block) {
            transpose_eight(&rows[block % 2 * 8 * step + block / 2 * 8], step,
                            reinterpret_cast<float*>(panel + column + block / 2 * 8) + block % 2 * 8);
        }
    }
    return column;
}

/// Adds the panel's product with `Count` vectors, which lie `stride` floats apart.
template <std::uint32_t Count>
void add_products(const Column* panel, std::uint32_t columns, const float* values, std::size_t stride, Column* sums) {
    Column own[Count] = {};
    LW_UNROLL_BY(2)
    for (std::size_t column = 0; column < columns; ++column) {
        LW_UNROLL
        for (std::size_t i = 0; i < Count; ++i) own[i] += panel[column] * values[i * stride + column];
    }
    LW_UNROLL
    for (std::size_t i = 0; i < Count; ++i) sums[i] += own[i];
}

template <WeightType W>
    requires(!HasTileCodes<W>)
void add_tile(const ProductShare<W, 1>& share, const ProductShape& shape, Column* sums) {
    constexpr std::uint32_t panel_pieces = panel_columns / W::piece_values;
    Column panel[panel_columns];
    const std::uint32_t pieces = shape.strips * W::strip_pieces;
    for (std::uint32_t first = 0; first < pieces; first += panel_pieces) {
        const std::uint32_t columns =
            decode_panel<W>(share.tiles, first, std::min(panel_pieces, pieces - first), panel);
        const auto values = [&](std::uint32_t vector) {
            return share.vector(shape, vector) + shape.input.values() + first * W::piece_values;
        };
        // Six vectors' sums, the panel's column and an input fill AVX2's sixteen registers.
        std::uint32_t vector = 0;
        for (; vector + 6 <= share.count; vector += 6)
            add_products<6>(panel, columns, values(vector), shape.input.floats(), sums + vector);
        // An odd last vector is taken twice, into a spare sum.
        for (; vector < share.count; vector += 2) {
            add_products<2>(panel, columns, values(vector), vector + 1 < share.count ? shape.input.floats() : 0,
                            sums + vector);
        }
    }
}

template <HasTileCodes W>
void add_tile(const ProductShare<W, 1>& share, const ProductShape& shape, Column* sums) {
    // Vectors lie a power of two apart but for a small factor, so more than these would crowd the same sets of the
    // cache.
    constexpr std::uint32_t at_once = 16;
    for (std::uint32_t first = 0; first < share.count; first += at_once) {
        LW_UNROLL_BY(1)
        for (std::uint32_t index = 0; index < shape.strips * W::strip_pieces; ++index) {
            const TilePiece<W> piece(share.tiles, index);
            const auto add_halves = [&](std::uint32_t from, std::uint32_t to) {
                LW_UNROLL_BY(1)
                for (std::size_t vector = first; vector < std::min(first + at_once, share.count); ++vector) {
                    Column sum = sums[vector];
                    LW_UNROLL
                    for (std::uint32_t half = from; half < to; ++half)
                        piece.accumulate(sum, half, share.input(shape, vector), index);
                    sums[vector] = sum;
                }
            };
            // A whole piece would fill AVX2's registers.
            if (target::has(target::Feature::avx512)) {
                add_halves(0, 2);
            } else {
                add_halves(0, 1);
                add_halves(1, 2);
            }
        }
    }
}

template <WeightType W>
void matmul(Group<1> group, ProductShape shape, Slice<const float> weights, Slice<const float> activations,
            Slice<const float> bias, Slice<const Route> routes, Slice<float> output) {
    target::only<target::Feature::cpu>();
    const auto share = ProductShare<W, 1>::of(group.id(), shape, weights, activations, routes);
    Column sums[matmul_run];
    const bool shares_weights = HasTileCodes<W> || shape.run >= fewest_for_panels;
    if (shares_weights) {
        for (std::uint32_t vector = 0; vector < round_up(share.count, 2); ++vector) sums[vector] = 0;
        add_tile(share, shape, sums);
    }
    for (std::uint32_t vector = 0; vector < share.count; ++vector) {
        auto* products = reinterpret_cast<float*>(&sums[vector]);
        if (!shares_weights) tile_products<W>(share.tiles, shape.strips, share.input(shape, vector), products);
        const float squares = shape.rms_epsilon ? sum_of_squares(share.vector(shape, vector), shape.input) : 0;
        const std::uint32_t row = shape.first_row + share.first_row;
        const std::uint32_t rows = shape.rows - share.first_row;
        if (shape.rms_epsilon) sums[vector] *= fast_inverse_root(squares * shape.inverse_columns + *shape.rms_epsilon);
        if (!bias.empty()) for_each_in_block(rows, [&](std::size_t i) { products[i] += bias.unchecked()[row + i]; });
        float* to = &output.unchecked()[(share.first + vector) * shape.stride + shape.offset + row];
        for_each_in_block(rows, [&](std::size_t i) { to[i] = products[i]; });
    }
}

}  // namespace lanewise::llm::cpu
