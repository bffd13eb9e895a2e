#pragma once
// The scan's kernels. Each thread reads all of its elements before it writes one, so a scan may be in place.

#include <lanewise/algo/collectives.hpp>
#include <lanewise/algo/load_store.hpp>
#include <lanewise/detail/algo/parallel/reduce.hpp>
#include <lanewise/detail/algo/parallel/tile_prefix.hpp>
#include <lanewise/detail/algo/parallel/tuning.hpp>

#include <array>
#include <cstdint>

namespace lanewise::algo::detail::parallel {

template <class T, class Op>
struct Scan {
    Partial<T> initial;  ///< The scan is exclusive if there is one.
    LW_DETAIL_NO_UNIQUE_ADDRESS Op op;

    [[nodiscard]] bool is_exclusive() const { return !initial.is_empty; }
};

template <TileShape Shape, class In, class T, class Op>
struct ScanTiles {
    using Items = std::array<T, Shape.items()>;
    Scan<T, Op> scan;
    Pass pass;

    void operator()(Group<Shape.threads> group, Slice<const In> in, Slice<T> out, Slice<Link> links) const {
        only_on_gpus();
        cap_registers<Shape.resident_groups>();
        const Op& op = scan.op;
        const Subgroup subgroup = group.subgroup();
        const std::uint64_t tile_first = std::uint64_t{group.id()} * Shape.size();
        const std::uint64_t first = tile_first + subgroup.id() * subgroup.size() * Shape.items();
        Items items = load(subgroup, in, first, tile_first);
        const T own = scan_subgroup(subgroup, items);
        const auto subgroups = scan_subgroups(group, own, 0, op, subgroup.count());
        if (pass == Pass::first) {
            if (group.local_id() == 0) tile_totals<T>(links)[group.id()] = subgroups.total;
            return;
        }

        Partial<T> prefix = scan.initial;
        prefix.append(tile_prefix(group, pass, links, subgroups.total, op), op);
        prefix.append(subgroups.before, op);
        if (!prefix.is_empty) {
            LW_UNROLL
            for (T& item : items) item = combine(op, prefix.value, item);
        }
        if (scan.is_exclusive()) shift_in(subgroup, items, prefix.value);
        store_striped<Shape.length>(subgroup, out, first, items);
    }

    /// `op` has no known identity, so the element at `stand_in` serves for those past the end. They reach no result.
    static Items load(Subgroup subgroup, Slice<const In> in, std::uint64_t first, std::uint64_t stand_in) {
        const auto elements =
            load_tile<Shape.items(), Shape.length, In>(subgroup, in, first, [&] { return in.unchecked()[stand_in]; });
        auto items = blank<Items>();
        LW_UNROLL
        for (std::uint32_t item = 0; item < Shape.items(); ++item) items[item] = static_cast<T>(elements[item]);
        return items;
    }

    /// Makes the items an inclusive scan of the subgroup's part of the tile, and returns its total.
    T scan_subgroup(Subgroup subgroup, Items& items) const {
        const Op& op = scan.op;
        Partial<T> rows;
        LW_UNROLL
        for (std::uint32_t row = 0; row < Shape.rows; ++row) {
            T* run = &items[row * Shape.length];
            LW_UNROLL
            for (std::uint32_t i = 1; i < Shape.length; ++i) run[i] = combine(op, run[i - 1], run[i]);
            const Scanned<T> lanes = subgroup_inclusive_scan(subgroup, run[Shape.length - 1], op);
            if constexpr (Shape.length > 1) {
                const T earlier_lanes = shuffle_up(subgroup, lanes.value, 1);
                const Partial<T> before = subgroup.is_leader() ? rows : Partial<T>::of(rows.then(earlier_lanes, op));
                LW_UNROLL
                for (std::uint32_t i = 0; i + 1 < Shape.length; ++i) run[i] = before.then(run[i], op);
            }
            run[Shape.length - 1] = rows.then(lanes.value, op);
            rows.append(lanes.total, op);
        }
        return rows.value;
    }

    /// Moves each of the subgroup's items to the next place, and puts `entering` in the first.
    static void shift_in(Subgroup subgroup, Items& items, T entering) {
        const std::uint32_t last_lane = subgroup.size() - 1;
        LW_UNROLL
        for (std::uint32_t row = 0; row < Shape.rows; ++row) {
            T* run = &items[row * Shape.length];
            const T leaving = run[Shape.length - 1];
            LW_UNROLL
            for (std::uint32_t i = Shape.length - 1; i > 0; --i) run[i] = run[i - 1];
            run[0] = shuffle(subgroup, subgroup.lane() == last_lane ? entering : leaving, subgroup.lane() + last_lane);
            entering = leaving;
        }
    }
};

template <class In, class T, class Op>
struct ScanLoop {
    static constexpr std::uint32_t tile = cpu_tile_size<In, T>;
    Scan<T, Op> scan;
    Pass pass;

    void operator()(Group<1> group, Slice<const In> in, Slice<T> out, Slice<Link> links) const {
        only_on_cpu();
        const std::uint64_t first = std::uint64_t{group.id()} * tile;
        std::uint32_t count = count_from(first, in.size(), tile);
        if (pass == Pass::first) {
            const Reduction<T, Op, Element> reduction{{}, scan.op, {}};
            tile_totals<T>(links)[group.id()] = reduce_in_loop(reduction, first, count, in.unchecked());
            return;
        }
        Partial<T> prefix = scan.initial;
        prefix.append(scanned_prefix<T>(group, links), scan.op);
        const In* from = &in.unchecked()[first];
        T* to = &out.unchecked()[first];
        if (scan.is_exclusive()) return scan_range<true>(prefix.value, from, to, count);
        if (prefix.is_empty) {
            prefix.value = static_cast<T>(*from++);
            *to++ = prefix.value;
            --count;
        }
        scan_range<false>(prefix.value, from, to, count);
    }

    template <bool IsExclusive>
    void scan_range(const T& start, const In* from, T* to, std::size_t count) const {
        T prefix = start;
        std::size_t done = 0;
        if constexpr (sizeof(T) <= widest_access) {
            Partial<T> chunks;
            for (; done + cpu_chunk <= count; done += cpu_chunk) {
                T chunk = scan_block<IsExclusive, cpu_block>(prefix, from + done, to + done);
                LW_UNROLL_BY(1)
                for (std::size_t i = done + cpu_block; i < done + cpu_chunk; i += cpu_block) {
                    chunk = combine(scan.op, chunk, scan_block<IsExclusive, cpu_block>(prefix, from + i, to + i));
                }
                chunks.append(chunk, scan.op);
                prefix = combine(scan.op, start, chunks.value);
            }
        }
        LW_UNROLL_BY(1)
        for (; done < count; ++done) scan_block<IsExclusive, 1>(prefix, from + done, to + done);
    }

    /// Advances `prefix`, and returns the block's own total.
    template <bool IsExclusive, std::uint32_t Length>
    T scan_block(T& prefix, const In* from, T* to) const {
        const T start = prefix;
        Partial<T> within;
        LW_UNROLL
        for (std::uint32_t i = 0; i < Length; ++i) {
            within.append(static_cast<T>(from[i]), scan.op);
            const T next = combine(scan.op, start, within.value);
            to[i] = IsExclusive ? prefix : next;
            prefix = next;
        }
        return within.value;
    }
};

/// Needs: equal sizes.
template <Tuning Numbers = scan_tuning, class In, class T, class Op>
Result<void> launch_scan(const Stream& stream, const Scan<T, Op>& scan, const BufferSlice<In>& in,
                         const BufferSlice<T>& out) {
    constexpr TileShape shape = shape_for<In, T>(Numbers);
    using Tiles = ScanTiles<shape, In, T, Op>;
    using Loop = ScanLoop<In, T, Op>;
    const DeviceInfo& device = *LW_TRY(device_of(stream));
    const std::uint64_t tiles = divide_up<std::uint64_t>(in.size(), runs_loops(device) ? Loop::tile : shape.size());
    const auto launch = [&](Pass pass, const BufferSlice<Link>& links) {
        if (runs_loops(device)) return stream.launch(Groups<1>{tiles}, Loop{scan, pass}, in, out, links);
        return stream.launch(Groups<shape.threads>{tiles}, Tiles{scan, pass}, in, out, links);
    };
    const auto scan_totals = [&](const BufferSlice<T>& totals) -> Result<void> {
        return launch_scan<Numbers>(stream, Scan<T, Op>{{}, scan.op}, totals, totals);
    };
    return run_passes<T>(stream, tiles, takes_one_pass(device), launch, scan_totals);
}

}  // namespace lanewise::algo::detail::parallel
