#pragma once
// The kernels in which a team of threads shares each sum.

#include "algo/streaming.hpp"
#include "algo/vector_algebra/blocking.hpp"
#include "algo/vector_algebra/tuning.hpp"

#include <lanewise/group.hpp>
#include <lanewise/target.hpp>
#include <lanewise/vec.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace lanewise::algo::detail {

/// Parts a group into teams of `size` threads that lie `spacing` apart. Both are powers of two.
struct Teams {
    std::uint32_t size;
    std::uint32_t spacing;

    static Teams of_neighbours(std::uint32_t size) { return {size, 1}; }
    static Teams interleaved(std::uint32_t count) { return {gemv_threads / count, count}; }

    [[nodiscard]] std::uint32_t count() const { return gemv_threads / size; }
    [[nodiscard]] std::uint32_t team_of(std::uint32_t thread) const {
        return spacing == 1 ? thread >> std::countr_zero(size) : thread & (spacing - 1);
    }
    [[nodiscard]] std::uint32_t rank_of(std::uint32_t thread) const {
        return thread >> std::countr_zero(spacing) & (size - 1);
    }

    /// Leaves each team's totals in its thread of rank 0. Every thread must reach it.
    template <std::size_t Count>
    void add_up(Group<gemv_threads> group, std::array<float, Count>& sums) const {
        const Subgroup subgroup = group.subgroup();
        const std::uint32_t reach = size * spacing;
        for (std::uint32_t distance = spacing; distance < std::min(reach, subgroup.size()); distance *= 2) {
            LW_UNROLL
            for (float& sum : sums) sum += subgroup.shuffle_xor(sum, distance);
        }
        const Unchecked<float> shared = group.shared<float, Count * gemv_threads>().unchecked();
        const std::uint32_t thread = group.local_id();
        LW_UNROLL
        for (std::uint32_t i = 0; i < Count; ++i) shared[i * gemv_threads + thread] = sums[i];
        group.barrier();
        if (rank_of(thread) != 0) return;
        const std::uint32_t step = std::max(spacing, subgroup.size());
        for (std::uint32_t distance = step; distance < reach; distance += step) {
            LW_UNROLL
            for (std::uint32_t i = 0; i < Count; ++i) sums[i] += shared[i * gemv_threads + thread + distance];
        }
    }
};

/// Calls `use(load(step))` for every `stride`th step from `first` below `end`, with `Batch` loads in flight.
template <std::uint32_t Batch, class Load, class Use>
void for_each_loaded(std::uint32_t first, std::uint32_t end, std::uint32_t stride, Load load, Use use) {
    LW_UNROLL_BY(1)
    for (std::uint32_t step = first; step < end; step += Batch * stride) {
        decltype(load(step)) loaded[Batch] = {};
        LW_UNROLL
        for (std::uint32_t i = 0; i < Batch; ++i) {
            if (step + i * stride < end) loaded[i] = load(step + i * stride);
        }
        LW_UNROLL
        for (std::uint32_t i = 0; i < Batch; ++i) use(loaded[i]);
    }
}

template <class T>
inline constexpr std::uint32_t pack_length = 16 / sizeof(T);
template <class T>
using Pack = Vec<T, pack_length<T>>;

/// What one load of the matrix brings.
enum class Packing : std::uint8_t { one_element, terms_of_a_row, rows_of_a_term };

template <class Entry, class Factor>
struct Operands {
    Entry entry;
    Factor factor;
};

template <class T>
float sum_by_elements(const T* row, std::uint64_t stride, const T* x, std::uint32_t terms, std::uint32_t rank,
                      std::uint32_t team_size) {
    float sum = 0;
    for_each_loaded<gemv_scalar_batch>(
        rank, terms, team_size, [&](std::uint32_t term) { return Operands{row[term * stride], x[term]}; },
        [&](Operands<T, T> loaded) { sum += loaded.entry * loaded.factor; });
    return sum;
}

template <class T>
float sum_by_packs(const T* row, const T* x, std::uint32_t terms, std::uint32_t rank, std::uint32_t team_size) {
    const auto* entries = reinterpret_cast<const Pack<T>*>(row);
    const auto* factors = reinterpret_cast<const Pack<T>*>(x);
    const std::uint32_t packs = terms / pack_length<T>;
    float sum = 0;
    for_each_loaded<gemv_packed_batch>(
        rank, packs, team_size,
        [&](std::uint32_t pack) { return Operands{load_streaming(entries[pack]), factors[pack]}; },
        [&](const Operands<Pack<T>, Pack<T>>& loaded) {
            float products = 0;
            LW_UNROLL
            for (std::uint32_t i = 0; i < pack_length<T>; ++i) products += loaded.entry[i] * loaded.factor[i];
            sum += products;
        });
    LW_UNROLL_BY(1)
    for (std::uint32_t term = packs * pack_length<T> + rank; term < terms; term += team_size)
        sum += row[term] * x[term];
    return sum;
}

template <class T>
auto sum_packed_rows(const T* rows, std::uint64_t stride, const T* x, std::uint32_t terms, std::uint32_t rank,
                     std::uint32_t team_size) {
    std::array<float, pack_length<T>> sums{};
    for_each_loaded<gemv_packed_batch>(
        rank, terms, team_size,
        [&](std::uint32_t term) {
            return Operands{load_streaming(*reinterpret_cast<const Pack<T>*>(rows + term * stride)), x[term]};
        },
        [&](const Operands<Pack<T>, T>& loaded) {
            LW_UNROLL
            for (std::uint32_t i = 0; i < pack_length<T>; ++i) sums[i] += loaded.entry[i] * loaded.factor;
        });
    return sums;
}

/// A team for each row of the block, or for each pack of rows.
template <class T, Packing Packed>
void sum_block_in_group(Group<gemv_threads> group, Blocking blocking, Teams teams, Scaling scaling, Slice<const T> a,
                        Slice<const T> x, Slice<float> partials, Slice<T> y) {
    target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>();
    wait_for_previous_launch();
    allow_next_launch();
    constexpr std::uint32_t team_rows = Packed == Packing::rows_of_a_term ? pack_length<T> : 1;
    const Block block = blocking[group.id()];
    const std::uint32_t row = teams.team_of(group.local_id()) * team_rows;
    const std::uint32_t rank = teams.rank_of(group.local_id());

    std::array<float, team_rows> sums{};
    if (row < block.rows) {
        const T* entries = blocking.corner(a, block) + row * blocking.rows.row_stride;
        const T* factors = blocking.factors(x, block);
        if constexpr (Packed == Packing::one_element) {
            sums = {sum_by_elements(entries, blocking.rows.term_stride, factors, block.terms, rank, teams.size)};
        } else if constexpr (Packed == Packing::terms_of_a_row) {
            sums = {sum_by_packs(entries, factors, block.terms, rank, teams.size)};
        } else {
            sums = sum_packed_rows(entries, blocking.rows.term_stride, factors, block.terms, rank, teams.size);
        }
    }
    teams.add_up(group, sums);
    if (row >= block.rows || rank != 0) return;
    LW_UNROLL
    for (std::uint32_t i = 0; i < team_rows; ++i) store_sum(blocking, block, row + i, sums[i], scaling, partials, y);
}

/// A team for each output.
template <class Output>
void add_up_parts(Group<gemv_threads> group, Teams teams, std::uint32_t parts, Scaling scaling,
                  Slice<const float> partials, Slice<Output> y) {
    wait_for_previous_launch();
    allow_next_launch();
    const std::uint64_t output = std::uint64_t{group.id()} * teams.count() + teams.team_of(group.local_id());
    const std::uint32_t rank = teams.rank_of(group.local_id());
    std::array<float, 1> sum{};
    for_each_loaded<gemv_scalar_batch>(
        rank, output < y.size() ? parts : 0, teams.size,
        [&](std::uint32_t part) { return partials.unchecked()[part * y.size() + output]; },
        [&](float partial) { sum[0] += partial; });
    teams.add_up(group, sum);
    if (output < y.size() && rank == 0) store_scaled(y[output], sum[0], scaling);
}

}  // namespace lanewise::algo::detail
