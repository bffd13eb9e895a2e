#pragma once
// A batch's product for GPUs. A thread unpacks each of its pieces once, and multiplies it by several vectors.

#include "llm/engine/kernels/product_share.hpp"

#include <array>

namespace lanewise::llm::gpu {

inline constexpr std::uint32_t matmul_tiles = 2;
inline constexpr std::uint32_t matmul_rows = matmul_tiles * tile_rows;
/// How many vectors a group takes. As many threads share a row, so that each thread finishes one product.
inline constexpr std::uint32_t matmul_run = 8;
inline constexpr std::uint32_t matmul_threads = matmul_rows * matmul_run;

template <WeightType W>
void matmul(Group<matmul_threads> group, ProductShape shape, Slice<const float> weights, Slice<const float> activations,
            Slice<const float> bias, Slice<const Route> routes, Slice<float> output) {
    target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
    allow_next_launch();
    wait_for_previous_launch();
    const auto share = ProductShare<W, matmul_tiles>::of(group.id(), shape, weights, activations, routes);
    const std::uint32_t row = group.local_id() % matmul_rows;
    const std::uint32_t slice = group.local_id() / matmul_rows;
    const auto* tile = share.tiles + row / tile_rows * shape.strips;
    const std::uint32_t pieces = share.count != 0 ? shape.strips * W::strip_pieces : 0;

    std::array<float, matmul_run> sums{};
    for (std::uint32_t index = slice; index < pieces; index += matmul_run) {
        const auto piece = W::load(tile[index / W::strip_pieces], index % W::strip_pieces, row % tile_rows);
        LW_UNROLL
        for (std::uint32_t vector = 0; vector < matmul_run; ++vector) {
            if (vector != 0 && vector >= share.count) break;
            typename W::Sum sum = 0;
            W::accumulate(sum, piece, share.input(shape, vector), index);
            sums[vector] += W::total(sum);
        }
    }

    const auto partials = group.shared<float, matmul_run * matmul_threads>().unchecked();
    const auto squares = group.shared<float, matmul_threads>().unchecked();
    LW_UNROLL
    for (std::uint32_t vector = 0; vector < matmul_run; ++vector)
        partials[vector * matmul_threads + group.local_id()] = sums[vector];
    float own_squares = 0;
    if (slice < share.count && shape.rms_epsilon) {
        const float* blocks = share.vector(shape, slice) + shape.input.squares();
        for (std::uint32_t block = row; block < shape.input.blocks; block += matmul_rows) own_squares += blocks[block];
    }
    squares[group.local_id()] = own_squares;
    group.barrier();

    if (slice >= share.count || share.first_row + row >= shape.rows) return;
    const std::uint32_t own_row = shape.first_row + share.first_row + row;
    float product = tree_sum<matmul_run>(&partials[slice * matmul_threads + row], matmul_rows);
    if (shape.rms_epsilon)
        product *= fast_inverse_root(tree_sum<matmul_rows>(&squares[slice * matmul_rows]) * shape.inverse_columns +
                                     *shape.rms_epsilon);
    if (!bias.empty()) product += bias.unchecked()[own_row];
    output.unchecked()[(share.first + slice) * shape.stride + shape.offset + own_row] = product;
}

}  // namespace lanewise::llm::gpu
