#pragma once
// Reduces each segment's entries, in order, in three launches: one cuts the merge path into tiles, one reduces each
// tile's pieces, and one joins the pieces of the segments that cross a cut. No group waits for another, and the
// grouping of operands depends on the offsets alone.
//
// A job is a plain value that says what is reduced. It may reduce several strips side by side, such as the columns of
// a product.
//
//     using Value = ...;
//     using Fetched = ...;  // What lies at an entry.
//     Fetched fetch(std::uint64_t entry, Slice<const Inputs>... inputs) const;
//     Fetched padding() const;  // Any that is safe to evaluate and combine; its value is dropped.
//     Value evaluate(const Fetched& fetched, std::uint32_t strip, Slice<const Inputs>... inputs) const;
//     Value combine(const Value& earlier, const Value& later) const;  // associative
//     void store(Slice<Output> out, std::uint32_t segment, std::uint32_t strip, const Value& total) const;
//     void store_empty(Slice<Output> out, std::uint32_t segment, std::uint32_t strip) const;

#include <lanewise/algo/collectives.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/detail/algo/segments/merge_path.hpp>
#include <lanewise/detail/algo/segments/tuning.hpp>
#include <lanewise/group.hpp>
#include <lanewise/kernel.hpp>
#include <lanewise/target.hpp>

#include <algorithm>
#include <cstdint>

namespace lanewise::algo::detail {

/// Whole words, since WebGPU stores part of one with atomics.
template <class Value>
struct alignas(std::max(alignof(Value), alignof(std::uint32_t))) Padded {
    Value value;
};

/// What a tile has of the segments that cross its cuts. There is one for each tile, for each strip in turn.
template <class Value>
struct Edges {
    Padded<Value> ending;    ///< Of a segment that began earlier and ends here.
    Padded<Value> going_on;  ///< Of one that ends later.
};

template <class Value>
Edges<Value>& edges_of(Slice<Edges<Value>> edges, Slice<const Cut> cuts, std::uint32_t tile, std::uint32_t strip) {
    return edges.unchecked()[strip * (cuts.size() - 1) + tile];
}

/// Takes the totals of one tile's pieces, in one strip.
template <class Job, class Output>
struct PieceSink {
    const Job& job;
    const PathTile& tile;
    std::uint32_t strip;
    Edges<typename Job::Value>& edges;
    Slice<Output> out;

    void put(std::uint32_t piece, const Job::Value& total) const {
        if (tile.goes_on(piece)) {
            edges.going_on = {total};
        } else if (tile.began_earlier(piece)) {
            edges.ending = {total};
        } else {
            job.store(out, tile.first_segment() + piece, strip, total);
        }
    }
};

/// The combination of some neighbouring values, from the last start of a segment among them.
template <class Value>
struct Suffix {
    Value value;
    std::uint32_t has_start;
};

/// Combines the threads' values from the last start of a segment up to this thread.
template <std::uint32_t Threads, class Job>
Job::Value scan_suffixes(Group<Threads> group, const Job& job, const typename Job::Value& value, bool has_start) {
    using Part = Suffix<typename Job::Value>;
    const auto join = [&](const Part& earlier, const Part& later) {
        return later.has_start != 0 ? later : Part{job.combine(earlier.value, later.value), earlier.has_start};
    };
    return group_inclusive_scan(group, Part{value, has_start}, join).value.value;
}

/// The combination of `going_on` in the `count` edges from `first`, in every thread.
template <std::uint32_t Threads, class Job>
Job::Value reduce_going_on(Group<Threads> group, const Job& job, const Edges<typename Job::Value>* first,
                           std::uint32_t count) {
    const std::uint32_t share = divide_up(count, Threads);
    const std::uint32_t begin = std::min(group.local_id() * share, count - 1);
    const std::uint32_t end = std::min(begin + share, count);
    auto total = first[begin].going_on.value;
    for (std::uint32_t edge = begin + 1; edge < end; ++edge) total = job.combine(total, first[edge].going_on.value);
    const auto combine = [&](const Job::Value& earlier, const Job::Value& later) {
        return job.combine(earlier, later);
    };
    return group_reduce(group, total, combine, divide_up(count, share));
}

/// A thread for each cut between two tiles, in each strip. It stores the segment that crosses it and no later one.
template <std::uint32_t Threads, class Job, class Output>
void join_pieces(Group<Threads> group, std::uint32_t groups_per_strip, Job job, Slice<const Cut> cuts,
                 Slice<const Edges<typename Job::Value>> every_edge, Slice<Output> out) {
    wait_for_previous_launch();
    allow_next_launch();
    const auto tiles = static_cast<std::uint32_t>(cuts.size() - 1);
    const std::uint32_t strip = group.id() / groups_per_strip;
    const std::uint32_t first = group.id() % groups_per_strip * Threads + 1;
    const std::uint32_t last = first + std::min(Threads - 1, tiles - 1 - first);
    const std::uint32_t own = std::min(first + group.local_id(), last);
    const auto* edges = every_edge.unchecked().data() + std::uint64_t{strip} * tiles;
    const Cut cut = cuts[own];
    auto before = edges[own - 1].going_on.value;

    // Only the segment at the group's first cut can have begun in another group's tiles.
    if (const Cut oldest = cuts[first]; oldest.tiles_back > 1 && oldest.segment < cuts[last + 1].segment) {
        const auto far = reduce_going_on(group, job, edges + (first - oldest.tiles_back), oldest.tiles_back - 1);
        if (group.local_id() == 0) before = job.combine(far, before);
    }
    before = scan_suffixes(group, job, before, cut.tiles_back <= 1 || own != first + group.local_id());
    if (own == first + group.local_id() && cut.tiles_back != 0 && cut.segment < cuts[own + 1].segment) {
        job.store(out, cut.segment, strip, job.combine(before, edges[own].ending.value));
    }
}

/// Launches `reduce_tiles(tiles, cuts, edges)` between the cutting and the joining.
template <class Job, class Output, class ReduceTiles>
Result<void> reduce_in_tiles(const Stream& stream, const Segments& segments, std::uint32_t tile_length,
                             std::uint32_t strips, const Job& job, const BufferSlice<Output>& out,
                             ReduceTiles reduce_tiles) {
    using Value = Job::Value;
    if (segments.count == 0 || strips == 0) return {};
    const BufferSlice<Cut> cuts = LW_TRY(cut_merge_path(stream, segments, tile_length));
    const std::uint64_t tiles = cuts.size() - 1;
    const BufferSlice<Edges<Value>> edges = LW_TRY(stream.alloc_for_overwrite<Edges<Value>>(tiles * strips));
    LW_TRY(reduce_tiles(tiles, cuts, edges));
    if (tiles == 1) return {};
    constexpr std::uint32_t threads = joining_threads_for(sizeof(Value));
    const auto groups = static_cast<std::uint32_t>(divide_up(tiles - 1, threads));
    return stream.launch(Groups<threads>{std::uint64_t{groups} * strips}, kernel<join_pieces<threads, Job, Output>>,
                         groups, job, cuts, edges, out);
}

}  // namespace lanewise::algo::detail
