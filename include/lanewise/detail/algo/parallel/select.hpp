#pragma once
// The kernels that pack the elements which a rule keeps: a scan of its verdicts gives each one's place.
// A rule is called as `keeps(element, index, guide)`, where `guide` is a buffer that it may read anywhere.

#include <lanewise/algo/collectives.hpp>
#include <lanewise/algo/load_store.hpp>
#include <lanewise/detail/algo/parallel/operands.hpp>
#include <lanewise/detail/algo/parallel/tile_prefix.hpp>
#include <lanewise/detail/algo/parallel/tuning.hpp>

#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>

namespace lanewise::algo::detail::parallel {

enum class Rejects : std::uint32_t { dropped, after_kept };

template <class Predicate>
struct KeepIf {
    LW_DETAIL_NO_UNIQUE_ADDRESS Predicate predicate;
    bool operator()(const auto& element, std::uint64_t /*index*/, auto /*guide*/) const {
        return static_cast<bool>(predicate(element));
    }
};

struct KeepFlagged {
    bool operator()(const auto& /*element*/, std::uint64_t index, auto flags) const {
        return static_cast<bool>(flags[index]);
    }
};

template <class Equal>
struct KeepFirstOfRun {
    LW_DETAIL_NO_UNIQUE_ADDRESS Equal equal;
    bool operator()(const auto& element, std::uint64_t index, auto in) const {
        return index == 0 || !equal(in[index - 1], element);
    }
};

/// Where the rejects start, once the tiles' counts are scanned. A lone tile has had no first pass.
template <std::uint32_t N>
std::uint64_t all_kept(Group<N> group, Slice<Link> links, std::uint32_t kept_here) {
    return group.count() == 1 ? kept_here : tile_totals<std::uint64_t>(links)[group.count() - 1];
}

/// A subgroup's lanes take one element each in turn, so that what they keep is written side by side.
template <TileShape Shape, class T, class Guide, class Rule>
struct SelectTiles {
    static_assert(Shape.length == 1 && Shape.rows <= 32);
    Rule keeps;
    Rejects rejects;
    Pass pass;

    void operator()(Group<Shape.threads> group, Slice<const T> in, Slice<const Guide> guide, Slice<T> out,
                    Slice<std::uint64_t> count, Slice<Link> links) const {
        only_on_gpus();
        const Subgroup subgroup = group.subgroup();
        const std::uint32_t share = subgroup.size() * Shape.rows;
        const std::uint64_t first = std::uint64_t{group.id()} * Shape.size() + subgroup.id() * share;
        const std::uint32_t length = count_from(first, in.size(), share);
        const auto items = load_striped<Shape.rows>(subgroup, in, first, blank<T>());
        std::uint32_t verdicts = 0;
        LW_UNROLL
        for (std::uint32_t row = 0; row < Shape.rows; ++row) {
            const std::uint32_t place = striped_place<1>(subgroup, row);
            if (place < length && keeps(items[row], first + place, guide.unchecked())) verdicts |= 1U << row;
        }
        const auto own =
            reduce_to_leader<std::uint32_t>(subgroup, std::popcount(verdicts), std::plus{}, subgroup.size());
        const auto subgroups = scan_subgroups(group, own, 0, std::plus{}, subgroup.count());
        const std::uint64_t total = subgroups.total;
        if (pass == Pass::first) {
            if (group.local_id() == 0) tile_totals<std::uint64_t>(links)[group.id()] = total;
            return;
        }

        const std::uint64_t tiles_before = tile_prefix(group, pass, links, total, std::plus{}).then(0, std::plus{});
        if (group.id() + 1 == group.count() && group.local_id() == 0) count.unchecked()[0] = tiles_before + total;
        const std::uint64_t kept_before = tiles_before + subgroups.before.then(0, std::plus{});
        const bool has_rejects = rejects == Rejects::after_kept;
        const std::uint64_t first_reject =
            has_rejects ? all_kept(group, links, subgroups.total) + first - kept_before : 0;
        std::uint32_t kept = 0;
        LW_UNROLL
        for (std::uint32_t row = 0; row < Shape.rows; ++row) {
            const bool is_kept = (verdicts >> row & 1) != 0;
            const auto votes = static_cast<std::uint32_t>(subgroup.ballot(is_kept));
            const std::uint32_t rank = kept + std::popcount(votes & ((1U << subgroup.lane()) - 1));
            const std::uint32_t place = striped_place<1>(subgroup, row);
            if (is_kept || (has_rejects && place < length)) {
                out.unchecked()[is_kept ? kept_before + rank : first_reject + (place - rank)] = items[row];
            }
            kept += std::popcount(votes);
        }
    }
};

template <class T, class Guide, class Rule>
struct SelectLoop {
    static constexpr std::uint32_t tile = cpu_tile_size<T>;
    Rule keeps;
    Rejects rejects;
    Pass pass;

    void operator()(Group<1> group, Slice<const T> in, Slice<const Guide> guide, Slice<T> out,
                    Slice<std::uint64_t> count, Slice<Link> links) const {
        only_on_cpu();
        const std::uint64_t first = std::uint64_t{group.id()} * tile;
        const std::uint64_t last = first + count_from(first, in.size(), tile);
        const auto is_kept = [&](std::uint64_t index) {
            return keeps(in.unchecked()[index], index, guide.unchecked());
        };
        std::uint32_t total = 0;
        if (pass == Pass::first || group.count() == 1) {
            for (std::uint64_t index = first; index < last; ++index) total += is_kept(index) ? 1 : 0;
        }
        if (pass == Pass::first) {
            tile_totals<std::uint64_t>(links)[group.id()] = total;
            return;
        }

        std::uint64_t kept = scanned_prefix<std::uint64_t>(group, links).then(0, std::plus{});
        const std::uint64_t kept_in_all = all_kept(group, links, total);
        if (group.id() == 0) count.unchecked()[0] = kept_in_all;
        // Neither loop branches on a verdict. In the first, a reject is written too, and the next that is kept replaces
        // it.
        if (rejects == Rejects::dropped) {
            const std::uint64_t end = group.count() == 1 ? total : tile_totals<std::uint64_t>(links)[group.id()];
            for (std::uint64_t index = first; kept < end && index < last; ++index) {
                out.unchecked()[kept] = in.unchecked()[index];
                kept += is_kept(index) ? 1 : 0;
            }
            return;
        }
        for (std::uint64_t index = first; index < last; ++index) {
            const bool verdict = is_kept(index);
            out.unchecked()[verdict ? kept : kept_in_all + index - kept] = in.unchecked()[index];
            kept += verdict ? 1 : 0;
        }
    }
};

template <class T, class Guide, class Rule>
Result<void> launch_select(std::string_view operation, const Stream& stream, const Rule& keeps, Rejects rejects,
                           const BufferSlice<T>& in, const BufferSlice<Guide>& guide, const BufferSlice<T>& out,
                           const BufferSlice<std::uint64_t>& count) {
    LW_TRY(check_room(operation, {"out", out}, {"in", in}));
    LW_TRY(check_separate(operation, {"out", out}, {{"in", in}, {"flags", guide}}));
    LW_TRY(check_result(operation, {"count", count}, {{"in", in}, {"flags", guide}, {"out", out}}));
    if (in.size() == 0) return clear(stream, LW_TRY(count.as<std::uint32_t>()));

    constexpr TileShape shape = shape_for(select_tuning, sizeof(T), 1);
    using Tiles = SelectTiles<shape, T, Guide, Rule>;
    using Loop = SelectLoop<T, Guide, Rule>;
    const DeviceInfo& device = *LW_TRY(device_of(stream));
    const std::uint64_t tiles = divide_up<std::uint64_t>(in.size(), runs_loops(device) ? Loop::tile : shape.size());
    const auto launch = [&](Pass pass, const BufferSlice<Link>& links) {
        if (runs_loops(device)) {
            return stream.launch(Groups<1>{tiles}, Loop{keeps, rejects, pass}, in, guide, out, count, links);
        }
        return stream.launch(Groups<shape.threads>{tiles}, Tiles{keeps, rejects, pass}, in, guide, out, count, links);
    };
    const auto scan_counts = [&](const BufferSlice<std::uint64_t>& counts) { return sum_up(stream, counts); };
    // The first reject's place depends on the last tile.
    const bool is_one_pass = takes_one_pass(device) && rejects == Rejects::dropped;
    return run_passes<std::uint64_t>(stream, tiles, is_one_pass, launch, scan_counts);
}

}  // namespace lanewise::algo::detail::parallel
