#pragma once
// The middle stage of spmm on a GPU.
//
// A group puts a tile's entries in shared memory, and deals them out to its teams in equal runs, whatever the rows'
// lengths. A team has a thread for each strip, so it reads along a row of `b`. The team in whose run a row ends adds
// what the teams before it have left over of that row.

#include "algo/sparse/products.hpp"
#include "algo/sparse/tuning.hpp"

#include <lanewise/detail/algo/segments/reduce.hpp>
#include <lanewise/vec.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace lanewise::algo::detail {

struct StripTeams {
    std::uint32_t strips;
    std::uint32_t threads;
    std::uint32_t groups_per_tile = divide_up(strips, spmm_largest_team);
    std::uint32_t size = divide_up(strips, groups_per_tile);
    std::uint32_t count = threads / size;
};

/// Says of an entry which piece it is the last of, if any.
class PieceEnd {
public:
    PieceEnd() = default;
    PieceEnd(std::uint32_t number, Piece piece) : bits_((number + 1) << 16 | piece.begin) {}

    explicit operator bool() const { return bits_ != 0; }
    [[nodiscard]] std::uint32_t number() const { return (bits_ >> 16) - 1; }
    [[nodiscard]] std::uint32_t begin() const { return bits_ & 0xFFFF; }

private:
    std::uint32_t bits_ = 0;
};

/// A `T` for each entry of a tile, in shared memory. Threads write them one by one, and read them in batches.
template <class T, SpmmTuning Tuning>
class Staged {
    using Batch = Vec<T, Tuning.batch>;

public:
    explicit Staged(Group<Tuning.tile.threads> group)
        : batches_(group.template shared<Batch, Tuning.tile.tile_length() / Tuning.batch>().unchecked()) {}

    T& operator[](std::uint32_t entry) const { return reinterpret_cast<T*>(batches_.data())[entry]; }
    [[nodiscard]] Batch batch(std::uint32_t number) const { return batches_[number]; }

private:
    Unchecked<Batch> batches_;
};

template <SpmmTuning Tuning>
struct StagedTile {
    Staged<std::uint32_t, Tuning> columns;
    Staged<float, Tuning> values;
    Staged<PieceEnd, Tuning> ends;
};

/// Calls `on_empty(number)` for each empty piece, in one thread. What lies past the entries follows the last end, and
/// so is in no sum that is kept.
template <SpmmTuning Tuning, class OnEmpty>
StagedTile<Tuning> stage_tile(Group<Tuning.tile.threads> group, const PathTile& tile, const Offsets& offsets,
                              Slice<const std::uint32_t> column_indices, Slice<const float> values,
                              std::uint32_t columns, OnEmpty on_empty) {
    constexpr SegmentTuning shape = Tuning.tile;
    const StagedTile<Tuning> staged{Staged<std::uint32_t, Tuning>(group), Staged<float, Tuning>(group),
                                    Staged<PieceEnd, Tuning>(group)};
    const auto place_of = [&](std::uint32_t turn) { return turn * shape.threads + group.local_id(); };
    std::array<SparseEntry, shape.entries_per_thread> entries{};
    LW_UNROLL
    for (std::uint32_t turn = 0; turn < shape.entries_per_thread; ++turn) {
        staged.ends[place_of(turn)] = {};
        if (place_of(turn) < tile.entries()) {
            entries[turn] = load_entry(tile.first_entry() + place_of(turn), column_indices, values);
        }
    }
    const auto bounds = OwnPieces<shape>::fetch_bounds(tile, offsets, group.local_id());
    group.barrier();

    LW_UNROLL
    for (std::uint32_t turn = 0; turn < shape.entries_per_thread; ++turn) {
        // With no columns there are no entries, and the padding is not to be a fault.
        staged.columns[place_of(turn)] = checked_column(entries[turn].column, std::max(columns, 1U));
        staged.values[place_of(turn)] = entries[turn].value;
    }
    OwnPieces<shape>(tile, offsets, group.local_id(), bounds).for_each([&](std::uint32_t number, Piece piece) {
        if (piece.empty()) {
            on_empty(number);
        } else {
            staged.ends[piece.end - 1] = {number, piece};
        }
    });
    group.barrier();
    return staged;
}

template <SpmmTuning Tuning, class Job>
void multiply_tile(Group<Tuning.tile.threads> group, StripTeams teams, Job job, Slice<const std::uint32_t> offset_words,
                   OffsetFormat format, Slice<const Cut> cuts, Slice<Edges<typename Job::Value>> edges, Slice<float> c,
                   Slice<const std::uint32_t> column_indices, Slice<const float> values, Slice<const float> b) {
    using Value = Job::Value;
    target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
    launch_bounds<Tuning.tile.resident_groups>();
    const std::uint32_t tile_number = group.id() / teams.groups_per_tile;
    const std::uint32_t first_strip = group.id() % teams.groups_per_tile * teams.size;
    const std::uint32_t end_strip = std::min(first_strip + teams.size, teams.strips);
    const std::uint32_t team = group.local_id() / teams.size;
    const std::uint32_t rank = group.local_id() % teams.size;
    const std::uint32_t strip = first_strip + rank;
    wait_for_previous_launch();
    allow_next_launch();

    const PathTile tile(cuts, tile_number, Tuning.tile.tile_length());
    const auto staged = stage_tile<Tuning>(group, tile, {offset_words, format}, column_indices, values, job.b.rows,
                                           [&](std::uint32_t number) {
                                               LW_UNROLL_BY(1)
                                               for (std::uint32_t each = first_strip; each < end_strip; ++each) {
                                                   job.store_empty(c, tile.first_segment() + number, each);
                                               }
                                           });
    const PieceSink<Job, float> sink{job, tile, strip,
                                     edges_of(edges, cuts, tile_number, std::min(strip, end_strip - 1)), c};

    const std::uint32_t batches = divide_up(tile.entries(), Tuning.batch);
    const std::uint32_t run = (batches + teams.count - 1) / teams.count;
    const std::uint32_t end_batch = strip < end_strip ? std::min((team + 1) * run, batches) : 0;
    Value sums{};
    Value first_sums{};
    PieceEnd first_end;
    LW_UNROLL_BY(1)
    for (std::uint32_t batch = team * run; batch < end_batch; ++batch) {
        const auto columns = staged.columns.batch(batch);
        std::array<Value, Tuning.batch> rows;
        LW_UNROLL
        for (std::uint32_t i = 0; i < Tuning.batch; ++i) rows[i] = job.read(b, job.b, columns[i], strip);
        const auto factors = staged.values.batch(batch);
        const auto ends = staged.ends.batch(batch);
        LW_UNROLL
        for (std::uint32_t i = 0; i < Tuning.batch; ++i) {
            LW_UNROLL
            for (std::uint32_t column = 0; column < Value::size(); ++column)
                sums[column] += factors[i] * rows[i][column];
            if (!ends[i]) continue;
            if (first_end) {
                sink.put(ends[i].number(), sums);
            } else {
                first_end = ends[i];
                first_sums = sums;
            }
            sums = {};
        }
    }

    const Unchecked<Value> left_over = group.template shared<Value, Tuning.tile.threads>().unchecked();
    left_over[group.local_id()] = sums;
    group.barrier();
    if (!first_end) return;
    for (std::uint32_t earlier = first_end.begin() / (run * Tuning.batch); earlier < team; ++earlier) {
        first_sums = job.combine(left_over[earlier * teams.size + rank], first_sums);
    }
    sink.put(first_end.number(), first_sums);
}

template <SpmmTuning Tuning, class Job>
Result<void> multiply_in_groups(const Stream& stream, const Segments& rows, std::uint32_t strips, const Job& job,
                                const BufferSlice<float>& c, const BufferSlice<std::uint32_t>& column_indices,
                                const BufferSlice<float>& values, const BufferSlice<float>& b) {
    const StripTeams teams{strips, Tuning.tile.threads};
    const auto multiply_tiles = [&](std::uint64_t tiles, const auto& cuts, const auto& edges) {
        return stream.launch(Groups<Tuning.tile.threads>{tiles * teams.groups_per_tile},
                             kernel<multiply_tile<Tuning, Job>>, teams, job, rows.offset_words, rows.format, cuts,
                             edges, c, column_indices, values, b);
    };
    return reduce_in_tiles(stream, rows, Tuning.tile.tile_length(), strips, job, c, multiply_tiles);
}

}  // namespace lanewise::algo::detail
