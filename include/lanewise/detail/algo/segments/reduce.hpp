#pragma once
// The middle stage for any job (see stages.hpp): a group scans a tile in shared memory, or a processor walks it.

#include <lanewise/atomic.hpp>
#include <lanewise/detail/algo/elements.hpp>
#include <lanewise/detail/algo/segments/stages.hpp>

#include <array>
#include <cstdint>

namespace lanewise::algo::detail {

/// A tile's values in shared memory, as a run for each thread. After `scan`, each holds the combination from the start
/// of its segment or of its run; but a run's last reaches back across runs.
template <class Job, SegmentTuning Tuning>
class ScannedTile {
    using Value = Job::Value;
    static constexpr std::uint32_t run_length = Tuning.entries_per_thread;

public:
    ScannedTile(Group<Tuning.threads> group, const Job& job)
        : group_(group),
          job_(job),
          values_(group.template shared<Padded<Value>, Tuning.tile_length()>().unchecked()),
          starts_(group.template shared<std::uint32_t, Tuning.threads>().unchecked()) {
        starts_[group.local_id()] = 0;
    }

    /// Each thread gives every `threads`th value. Until this returns, no start may be marked.
    template <class ValueAt>
    void fill(ValueAt value_at) const {
        group_.barrier();
        auto values = blank<std::array<Value, run_length>>();
        LW_UNROLL
        for (std::uint32_t turn = 0; turn < run_length; ++turn) values[turn] = value_at(turn);
        LW_UNROLL
        for (std::uint32_t turn = 0; turn < run_length; ++turn) {
            values_[turn * Tuning.threads + group_.local_id()] = {values[turn]};
        }
    }

    void mark_start(Piece piece) const {
        if (!piece.empty()) atomic_or(starts_[piece.begin / run_length], 1U << piece.begin % run_length);
    }

    void scan() const {
        group_.barrier();
        const std::uint32_t starts = starts_[group_.local_id()];
        Padded<Value>* run = &values_[group_.local_id() * run_length];
        Value total = run[0].value;
        LW_UNROLL
        for (std::uint32_t place = 1; place < run_length; ++place) {
            const Value next = run[place].value;
            total = (starts >> place & 1) != 0 ? next : job_.combine(total, next);
            if (place + 1 < run_length) run[place] = {total};
        }
        run[run_length - 1] = {scan_suffixes(group_, job_, total, starts != 0)};
        group_.barrier();
    }

    [[nodiscard]] Value total_of(Piece piece) const {
        const std::uint32_t run_start = piece.end - piece.end % run_length;
        const Value last = values_[piece.end - 1].value;
        if (piece.begin >= run_start || run_start == piece.end) return last;
        return job_.combine(values_[run_start - 1].value, last);
    }

private:
    Group<Tuning.threads> group_;
    const Job& job_;
    Unchecked<Padded<Value>> values_;
    Unchecked<std::uint32_t> starts_;  ///< For each run, a bit for each place where a segment starts.
};

/// A thread's share of a tile's pieces. It keeps the first few, which `fetch_bounds` has loaded.
template <SegmentTuning Tuning>
class OwnPieces {
public:
    using Fetched = std::array<LowBounds, Tuning.held_pieces>;

    static Fetched fetch_bounds(const PathTile& tile, const Offsets& offsets, std::uint32_t thread) {
        Fetched bounds{};
        LW_UNROLL
        for (std::uint32_t turn = 0; turn < Tuning.held_pieces; ++turn) {
            const std::uint32_t piece = turn * Tuning.threads + thread;
            if (piece < tile.pieces()) bounds[turn] = offsets.low_bounds(tile.first_segment() + piece);
        }
        return bounds;
    }

    OwnPieces(const PathTile& tile, const Offsets& offsets, std::uint32_t thread, const Fetched& bounds)
        : tile_(tile), offsets_(offsets), thread_(thread) {
        LW_UNROLL
        for (std::uint32_t turn = 0; turn < Tuning.held_pieces; ++turn) {
            if (number(turn) < tile.pieces()) held_[turn] = tile.piece(offsets, number(turn), bounds[turn]);
        }
    }

    template <class Visit>
    void for_each(Visit visit) const {
        LW_UNROLL
        for (std::uint32_t turn = 0; turn < Tuning.held_pieces; ++turn) {
            if (number(turn) < tile_.pieces()) visit(number(turn), held_[turn]);
        }
        LW_UNROLL_BY(1)
        for (std::uint32_t piece = number(Tuning.held_pieces); piece < tile_.pieces(); piece += Tuning.threads) {
            visit(piece, tile_.piece(offsets_, piece));
        }
    }

private:
    [[nodiscard]] std::uint32_t number(std::uint32_t turn) const { return turn * Tuning.threads + thread_; }

    const PathTile& tile_;
    const Offsets& offsets_;
    std::uint32_t thread_;
    std::array<Piece, Tuning.held_pieces> held_;
};

/// A group for each tile, of one strip.
template <SegmentTuning Tuning, class Job, class Output, class... Inputs>
void reduce_tile_in_group(Group<Tuning.threads> group, Job job, Slice<const std::uint32_t> offset_words,
                          OffsetFormat format, Slice<const Cut> cuts, Slice<Edges<typename Job::Value>> edges,
                          Slice<Output> out, Slice<const Inputs>... inputs) {
    target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
    launch_bounds<Tuning.resident_groups>();
    const ScannedTile<Job, Tuning> values(group, job);
    wait_for_previous_launch();
    allow_next_launch();
    const Offsets offsets{offset_words, format};
    const PathTile tile(cuts, group.id(), Tuning.tile_length());
    const PieceSink<Job, Output> sink{job, tile, 0, edges_of(edges, cuts, group.id(), 0), out};
    if (tile.entries() == 0) {
        for (std::uint32_t piece = group.local_id(); piece < tile.pieces(); piece += Tuning.threads) {
            if (tile.piece(offsets, piece).empty()) job.store_empty(out, tile.first_segment() + piece, 0);
        }
        return;
    }

    // All that a thread needs of main memory is asked for before the barrier in `fill`, and so is in flight together.
    auto fetched = blank<std::array<typename Job::Fetched, Tuning.entries_per_thread>>();
    const std::uint64_t first = tile.first_entry() + group.local_id();
    const auto ahead = static_cast<std::int32_t>(tile.entries() - group.local_id());
    LW_UNROLL
    for (std::uint32_t turn = 0; turn < Tuning.entries_per_thread; ++turn) {
        const std::uint32_t step = turn * Tuning.threads;
        fetched[turn] = static_cast<std::int32_t>(step) < ahead ? job.fetch(first + step, inputs...) : job.padding();
    }
    const auto bounds = OwnPieces<Tuning>::fetch_bounds(tile, offsets, group.local_id());
    values.fill([&](std::uint32_t turn) { return job.evaluate(fetched[turn], 0, inputs...); });

    const OwnPieces<Tuning> pieces(tile, offsets, group.local_id(), bounds);
    pieces.for_each([&](std::uint32_t, Piece piece) { values.mark_start(piece); });
    values.scan();
    pieces.for_each([&](std::uint32_t number, Piece piece) {
        if (piece.empty()) {
            job.store_empty(out, tile.first_segment() + number, 0);
        } else {
            sink.put(number, values.total_of(piece));
        }
    });
}

/// A processor thread for each strip of each tile.
template <class Job, class Output, class... Inputs>
void reduce_tile_serially(Group<1> group, std::uint32_t tile_length, std::uint32_t strips, Job job,
                          Slice<const std::uint32_t> offset_words, OffsetFormat format, Slice<const Cut> cuts,
                          Slice<Edges<typename Job::Value>> edges, Slice<Output> out, Slice<const Inputs>... inputs) {
    target::only<target::Feature::cpu>();
    const std::uint32_t strip = group.id() % strips;
    const std::uint32_t tile_number = group.id() / strips;
    const Offsets offsets{offset_words, format};
    const PathTile tile(cuts, tile_number, tile_length);
    const PieceSink<Job, Output> sink{job, tile, strip, edges_of(edges, cuts, tile_number, strip), out};
    const auto value_at = [&](std::uint64_t entry) {
        return job.evaluate(job.fetch(tile.first_entry() + entry, inputs...), strip, inputs...);
    };
    for (std::uint32_t number = 0; number < tile.pieces(); ++number) {
        const Piece piece = tile.piece(offsets, number);
        if (piece.empty()) {
            job.store_empty(out, tile.first_segment() + number, strip);
            continue;
        }
        auto total = value_at(piece.begin);
        for (std::uint64_t entry = piece.begin + 1; entry < piece.end; ++entry)
            total = job.combine(total, value_at(entry));
        sink.put(number, total);
    }
}

template <class Job, class Output, class... Inputs>
Result<void> reduce_segments_on_cpu(const Stream& stream, const Segments& segments, std::uint32_t tile_length,
                                    std::uint32_t strips, const Job& job, const BufferSlice<Output>& out,
                                    const BufferSlice<Inputs>&... inputs) {
    const auto reduce_tiles = [&](std::uint64_t tiles, const auto& cuts, const auto& edges) {
        return stream.launch(Groups<1>{tiles * strips}, kernel<reduce_tile_serially<Job, Output, Inputs...>>,
                             tile_length, strips, job, segments.offset_words, segments.format, cuts, edges, out,
                             inputs...);
    };
    return reduce_in_tiles(stream, segments, tile_length, strips, job, out, reduce_tiles);
}

/// For a job of one strip.
template <SegmentTuning Tuning, class Job, class Output, class... Inputs>
Result<void> reduce_segments(const Stream& stream, const Segments& segments, const Job& job,
                             const BufferSlice<Output>& out, const BufferSlice<Inputs>&... inputs) {
    if (LW_TRY(device_of(stream))->kind == DeviceKind::cpu) {
        return reduce_segments_on_cpu(stream, segments, cpu_segment_tile_length, 1, job, out, inputs...);
    }
    const auto reduce_tiles = [&](std::uint64_t tiles, const auto& cuts, const auto& edges) {
        return stream.launch(Groups<Tuning.threads>{tiles},
                             kernel<reduce_tile_in_group<Tuning, Job, Output, Inputs...>>, job, segments.offset_words,
                             segments.format, cuts, edges, out, inputs...);
    };
    return reduce_in_tiles(stream, segments, Tuning.tile_length(), 1, job, out, reduce_tiles);
}

}  // namespace lanewise::algo::detail
