#pragma once
// The matrix-vector product for Hopper. The copy engine brings the weights to shared memory, so loads take neither
// registers nor instructions, and a group can catch up on what arrived while it waited for its input.

#include <lanewise/sm90.hpp>

#include "llm/engine/kernels/bulk_copy.hpp"
#include "llm/engine/kernels/matvec_gpu.hpp"

namespace lanewise::llm::gpu {

inline constexpr std::uint32_t streaming_threads = 512;
inline constexpr std::uint32_t streaming_subgroups = streaming_threads / 32;
inline constexpr std::uint32_t streaming_tiles = streaming_threads / tile_rows;

/// What a subgroup takes at a time: this many pieces of each row of a tile.
inline constexpr std::uint32_t chunk_pieces = 8;
/// Each subgroup has room for this many chunks.
inline constexpr std::uint32_t chunk_stages = 2;

template <WeightType W>
struct Chunk {
    W::Strip strips[chunk_pieces / W::strip_pieces];
};

/// Adds a chunk's products to the sums of rows `lane % 8` and 8 more. `first` numbers its first piece in the row.
template <WeightType W>
void add_chunk(std::array<typename W::Sum, 2>& sums, const Chunk<W>& chunk, typename W::Input input,
               std::uint32_t first, std::uint32_t lane) {
    LW_UNROLL
    for (std::uint32_t i = 0; i < chunk_pieces / 4 * 2; ++i) {
        const std::uint32_t piece = lane / 8 + i / 2 * 4;
        const auto own = W::template load<Residence::shared>(chunk.strips[piece / W::strip_pieces],
                                                             piece % W::strip_pieces, lane % 8 + i % 2 * 8);
        W::accumulate(sums[i % 2], own, input, first + piece);
    }
}

/// Dynamic shared memory holds the stages of the first `readers` subgroups, and then the input. Each of them takes an
/// unbroken part of the group's chunks, and leaves its sums for tile `t` in slot `t` plus its own number.
template <WeightType W>
void streaming_matvec(Group<streaming_threads> group, ProjectionShape shape, std::uint32_t readers,
                      Slice<const float> weights, Slice<const float> activations, Slice<const float> bias,
                      Slice<const float> table, Slice<const Progress> progress, Slice<float> output,
                      Slice<float> state) {
    target::only<target::Feature::sm_90>();
    launch_bounds<2>();
    allow_next_launch();
    const Subgroup subgroup = group.subgroup();
    const std::uint32_t thread = group.local_id();
    const std::uint32_t lane = subgroup.lane();
    // From a shuffle the assembler knows that all lanes agree.
    const std::uint32_t reader = subgroup.shuffle(subgroup.id(), 0);
    const std::uint32_t first_tile = shape.first_tile(group.id());
    const std::uint32_t tiles = shape.first_tile(group.id() + 1) - first_tile;
    const std::uint32_t tile_chunks = shape.strips * W::strip_pieces / chunk_pieces;
    const std::uint32_t chunks = tiles * tile_chunks;
    const std::uint32_t first = std::min(reader, readers) * chunks / readers;
    const std::uint32_t count = std::min(reader + 1, readers) * chunks / readers - first;
    const auto* from = reinterpret_cast<const Chunk<W>*>(weights.unchecked().data()) + first_tile * tile_chunks + first;

    auto* const room = reinterpret_cast<Chunk<W>*>(group.dynamic_shared<CacheLine>().unchecked().data());
    Chunk<W>* const stages = room + reader * chunk_stages;
    sm90::Barrier* const landed =
        &group.shared<sm90::Barrier, streaming_subgroups * chunk_stages>().unchecked()[reader * chunk_stages];
    const auto fill = [&](std::uint32_t stage, std::uint32_t index) {
        if (lane != 0 || index >= count) return;
        landed[stage].arrive_expecting(sizeof(Chunk<W>));
        copy_bulk_once(&stages[stage], &from[index], sizeof(Chunk<W>), landed[stage]);
    };
    if (lane < chunk_stages) landed[lane].start(1);
    sm90::fence_for_async();
    subgroup.barrier();
    LW_UNROLL
    for (std::uint32_t stage = 0; stage < chunk_stages; ++stage) fill(stage, stage);

    const EpilogueMemory memory{bias.unchecked(), table.unchecked(), progress.unchecked(), output.unchecked(),
                                state.unchecked()};
    const std::uint32_t first_row = shape.first_row + first_tile * tile_rows;
    const std::uint32_t row = thread < tiles * tile_rows ? first_row + thread : shape.rows;
    const RowOperands operands = constant_operands(shape, memory, row);
    const auto slots = group.shared<float, (streaming_tiles + streaming_subgroups) * tile_rows>().unchecked();
    for (std::uint32_t i = thread; i < slots.size(); i += streaming_threads) slots[i] = 0;
    const auto reader_of = [&](std::uint32_t chunk) { return ((chunk + 1) * readers - 1) / std::max(chunks, 1U); };
    const std::uint32_t first_reader = reader_of(thread / tile_rows * tile_chunks);
    const std::uint32_t parts = reader_of((thread / tile_rows + 1) * tile_chunks - 1) + 1 - first_reader;
    std::uint32_t slot = first / tile_chunks + reader;
    std::uint32_t column = first % tile_chunks;

    wait_for_previous_launch();
    const float residual = residual_of(shape, memory, row);
    const auto squares = group.shared<float, norm_threads>().unchecked();
    if (shape.rms_epsilon) gather_squares(group, activations.unchecked(), squares);
    const auto input = stage_input<typename W::Input>(group, activations.unchecked(),
                                                      reinterpret_cast<Word4*>(room + readers * chunk_stages));
    group.barrier();

    std::array<typename W::Sum, 2> sums{};
    LW_UNROLL_BY(1)
    for (std::uint32_t index = 0; index < count; ++index) {
        const std::uint32_t stage = index % chunk_stages;
        landed[stage].wait(index / chunk_stages);
        add_chunk<W>(sums, stages[stage], input, column * chunk_pieces, lane);
        subgroup.barrier();
        fill(stage, index + chunk_stages);
        if (++column != tile_chunks && index + 1 != count) continue;

        const float low = W::total(sums[0]), high = W::total(sums[1]);
        const bool is_high = lane % 16 >= 8;
        const float sum = (is_high ? high : low) + subgroup.shuffle_xor(is_high ? low : high, 8);
        const float total = sum + subgroup.shuffle_xor(sum, 16);
        if (lane < tile_rows) slots[slot * tile_rows + lane] = total;
        ++slot;
        column = 0;
        sums = {};
    }
    const bool has_rows = reader * 32 < tiles * tile_rows;
    const float factor = shape.rms_epsilon && has_rows ? rms_factor(shape, subgroup.sum(squares[lane])) : 1;
    group.barrier();

    std::array<float, streaming_subgroups> terms{};
    LW_UNROLL
    for (std::uint32_t part = 0; part < terms.size(); ++part) {
        if (thread < tiles * tile_rows && part < parts) terms[part] = slots[thread + (first_reader + part) * tile_rows];
    }
    finish_rows<streaming_threads>(group, shape, memory, first_row, tiles * tile_rows, operands,
                                   tree_sum<streaming_subgroups>(terms.data()) * factor + residual);
}

}  // namespace lanewise::llm::gpu
