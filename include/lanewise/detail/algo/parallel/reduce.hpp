#pragma once
// A launch reduces each of some ranges to one value, and another reduces those. The ranges depend on the count alone,
// and each is combined in a fixed order, so floats give the same bits from run to run.

#include <lanewise/algo/collectives.hpp>
#include <lanewise/algo/load_store.hpp>
#include <lanewise/algo/operators.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/detail/algo/parallel/tuning.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace lanewise::algo::detail::parallel {

template <class Op, class... Candidates>
concept OneOf = (std::same_as<Op, Candidates> || ...);

/// Whether operands may be taken in any order, which spares a GPU most of its shuffles and lets a CPU vectorise.
template <class Op, class T>
concept Commutes =
    requires { typename Op::is_commutative; } ||
    (std::is_arithmetic_v<T> && OneOf<Op, std::plus<>, std::plus<T>, std::multiplies<>, std::multiplies<T>,
                                      std::bit_and<>, std::bit_or<>, std::bit_xor<>, Minimum, Maximum>);

/// The function of a plain reduction.
struct Element {
    template <class T>
    T operator()(std::uint64_t /*index*/, const T& element) const {
        return element;
    }
};

/// Combines `initial` and each `function(i, in[i]...)`.
template <class T, class Op, class Function>
struct Reduction {
    Partial<T> initial;
    LW_DETAIL_NO_UNIQUE_ADDRESS Op op;
    LW_DETAIL_NO_UNIQUE_ADDRESS Function function;

    [[nodiscard]] T term(std::uint64_t index, const auto&... elements) const {
        return static_cast<T>(function(index, elements...));
    }

    /// Of the `count` terms from `first`, one after another. There is at least one.
    template <class... In>
    [[nodiscard]] T fold(std::uint64_t first, std::uint32_t count, Unchecked<const In>... in) const {
        T total = term(first, in[first]...);
        LW_UNROLL_BY(1)
        for (std::uint32_t i = 1; i < count; ++i) total = combine(op, total, term(first + i, in[first + i]...));
        return total;
    }
};

/// Each subgroup reduces `steps` neighbouring tiles of its own, and so meets no barrier before the end.
template <TileShape Shape, class T, class Op, class Function, class... In>
struct ReduceTiles {
    Reduction<T, Op, Function> reduction;
    std::uint64_t count;
    std::uint32_t steps;

    void operator()(Group<Shape.threads> group, Slice<T> totals, Slice<const In>... in) const {
        only_on_gpus();
        cap_registers<Shape.resident_groups>();
        const Subgroup subgroup = group.subgroup();
        const std::uint32_t share = steps * Shape.items() * subgroup.size();
        const std::uint64_t group_first = std::uint64_t{group.id()} * (steps * Shape.size());
        const std::uint64_t first = group_first + subgroup.id() * share;
        const T own = reduce_range(subgroup, first, count_from(first, count, share), in...);

        Partial<T> total = reduction.initial;
        if (const std::uint32_t length = count_from(group_first, count, steps * Shape.size()); length > 0) {
            total.append(scan_subgroups(group, own, 0, reduction.op, divide_up(length, share)).total, reduction.op);
        }
        if (group.local_id() == 0) totals.unchecked()[group.id()] = total.value;
    }

    /// The result is the leader's.
    [[nodiscard]] T reduce_range(Subgroup subgroup, std::uint64_t first, std::uint32_t length,
                                 Slice<const In>... in) const {
        const Op& op = reduction.op;
        const std::uint32_t tile = Shape.items() * subgroup.size();
        Partial<T> total;
        LW_UNROLL_BY(1)
        for (; length >= tile; first += tile, length -= tile) {
            total.append(reduce_tile(subgroup, first,
                                     load_striped<Shape.items(), Shape.length>(subgroup, in, first, blank<In>())...),
                         op);
        }
        if constexpr (Commutes<Op, T>) {
            if (!total.is_empty) total.value = reduce_to_leader(subgroup, total.value, op, subgroup.size());
        }
        if (length > 0) {
            const std::uint32_t each = divide_up(length, subgroup.size());
            const std::uint32_t start = subgroup.lane() * each;
            T part = blank<T>();
            if (start < length) part = reduction.fold(first + start, std::min(each, length - start), in.unchecked()...);
            total.append(reduce_to_leader(subgroup, part, op, divide_up(length, each)), op);
        }
        return total.value;
    }

    /// Of the lane's own items where `op` commutes, and else of the whole tile, in the leader.
    [[nodiscard]] T reduce_tile(Subgroup subgroup, std::uint64_t first,
                                const std::array<In, Shape.items()>&... items) const {
        const Op& op = reduction.op;
        Partial<T> total;
        LW_UNROLL
        for (std::uint32_t row = 0; row < Shape.rows; ++row) {
            Partial<T> run;
            LW_UNROLL
            for (std::uint32_t i = 0; i < Shape.length; ++i) {
                const std::uint32_t item = row * Shape.length + i;
                run.append(reduction.term(first + striped_place<Shape.length>(subgroup, item), items[item]...), op);
            }
            if constexpr (!Commutes<Op, T>) run.value = reduce_to_leader(subgroup, run.value, op, subgroup.size());
            total.append(run.value, op);
        }
        return total.value;
    }
};

/// Of the `count` terms from `first`, in one thread of a CPU. There is at least one.
template <class T, class Op, class Function, class... In>
T reduce_in_loop(const Reduction<T, Op, Function>& reduction, std::uint64_t first, std::uint32_t count,
                 Unchecked<const In>... in) {
    const Op& op = reduction.op;
    const auto term = [&](std::uint64_t index) { return reduction.term(index, in[index]...); };
    const std::uint64_t last = first + count;
    Partial<T> total;
    if constexpr (Commutes<Op, T> && std::is_arithmetic_v<T>) {
        constexpr std::uint32_t width = cpu_accumulator_bytes / sizeof(T);
        if (count >= 2 * width) {
            std::array<T, width> lanes{};
            for (std::uint32_t lane = 0; lane < width; ++lane) lanes[lane] = term(first + lane);
            for (first += width; first + width <= last; first += width) {
                for (std::uint32_t lane = 0; lane < width; ++lane) {
                    lanes[lane] = combine(op, lanes[lane], term(first + lane));
                }
            }
            LW_UNROLL_BY(1)
            for (const T& lane : lanes) total.append(lane, op);
        }
    } else if constexpr (sizeof(T) <= widest_access) {
        total = Partial<T>::of(term(first++));
        for (; first + cpu_block <= last; first += cpu_block) {
            T block = term(first);
            LW_UNROLL
            for (std::uint32_t i = 1; i < cpu_block; ++i) block = combine(op, block, term(first + i));
            total.append(block, op);
        }
    }
    if (first < last) total.append(reduction.fold(first, static_cast<std::uint32_t>(last - first), in...), op);
    return total.value;
}

template <class T, class Op, class Function, class... In>
struct ReduceLoop {
    static constexpr std::uint32_t tile = cpu_tile_size<In...>;
    Reduction<T, Op, Function> reduction;
    std::uint64_t count;

    void operator()(Group<1> group, Slice<T> totals, Slice<const In>... in) const {
        only_on_cpu();
        const std::uint64_t first = std::uint64_t{group.id()} * tile;
        Partial<T> total = reduction.initial;
        if (const std::uint32_t length = count_from(first, count, tile); length > 0) {
            total.append(reduce_in_loop(reduction, first, length, in.unchecked()...), reduction.op);
        }
        totals.unchecked()[group.id()] = total.value;
    }
};

/// Needs: `count` elements in each input, and an initial value if that is none.
template <Tuning Numbers = reduce_tuning, class T, class Op, class Function, class... In>
Result<void> launch_reduce(const Stream& stream, const Reduction<T, Op, Function>& reduction, std::uint64_t count,
                           const BufferSlice<T>& result, const BufferSlice<In>&... in) {
    constexpr TileShape shape =
        shape_for(Numbers, std::max({sizeof(T), sizeof(In)...}), std::min({run_length_of<In>...}));
    using Tiles = ReduceTiles<shape, T, Op, Function, In...>;
    using Loop = ReduceLoop<T, Op, Function, In...>;
    const bool is_loop = runs_loops(*LW_TRY(device_of(stream)));
    const auto steps = static_cast<std::uint32_t>(
        std::max<std::uint64_t>(divide_up(count, std::uint64_t{shape.size()} * Numbers.most_groups), 1));
    const std::uint64_t groups = divide_up(count, is_loop ? Loop::tile : std::uint64_t{steps} * shape.size());

    const auto launch = [&](const Partial<T>& initial, const BufferSlice<T>& totals) {
        const Reduction<T, Op, Function> part{initial, reduction.op, reduction.function};
        if (is_loop) return stream.launch(Groups<1>{totals.size()}, Loop{part, count}, totals, in...);
        return stream.launch(Groups<shape.threads>{totals.size()}, Tiles{part, count, steps}, totals, in...);
    };
    if (groups <= 1) return launch(reduction.initial, result);
    const BufferSlice<T> totals = LW_TRY(stream.alloc_for_overwrite<T>(groups));
    LW_TRY(launch({}, totals));
    return launch_reduce<Numbers>(stream, Reduction<T, Op, Element>{reduction.initial, reduction.op, {}}, groups,
                                  result, totals);
}

}  // namespace lanewise::algo::detail::parallel
