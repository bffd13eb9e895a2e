#pragma once
// The sum of each row's products with a vector, which is both gemv and dot.
//
// A group takes a block: some rows, and a part of their terms. Where a row has several parts, a second launch adds
// them up. The grouping of the additions depends on shapes and alignment alone.

#include "algo/vector_algebra/blocking.hpp"
#include "algo/vector_algebra/cpu_sums.hpp"
#include "algo/vector_algebra/group_sums.hpp"
#include "algo/vector_algebra/tuning.hpp"

#include <lanewise/kernel.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace lanewise::algo::detail {

/// The power of two that covers `count`, from 1 up to `most`.
inline std::uint32_t threads_for(std::uint64_t count, std::uint32_t most) {
    return std::bit_ceil(static_cast<std::uint32_t>(std::min<std::uint64_t>(count, most)));
}

template <class T>
Packing packing_of(const Rows& rows, const BufferSlice<T>& a, const BufferSlice<T>& x) {
    const auto keeps_alignment = [](std::uint64_t count, std::uint64_t stride) {
        return count == 1 || stride % pack_length<T> == 0;
    };
    if (!a.is_aligned_to(sizeof(Pack<T>)) || !keeps_alignment(rows.batches, rows.batch_stride))
        return Packing::one_element;
    if (rows.is_stored_by_columns()) {
        const bool fits =
            rows.row_stride == 1 && rows.count % pack_length<T> == 0 && keeps_alignment(rows.terms, rows.term_stride);
        return fits ? Packing::rows_of_a_term : Packing::one_element;
    }
    const bool fits = rows.term_stride == 1 && keeps_alignment(rows.count, rows.row_stride) &&
                      x.is_aligned_to(sizeof(Pack<T>)) && keeps_alignment(rows.batches, rows.terms);
    return fits ? Packing::terms_of_a_row : Packing::one_element;
}

struct GroupPlan {
    Packing packing;
    Teams teams;
    Blocking blocking;
};

/// Neighbouring threads go the way that the matrix is stored, and a team is no larger than keeps its threads busy.
template <class T>
GroupPlan plan_for_groups(const Rows& rows, Packing packing, const GemvTuning& tuning) {
    const std::uint32_t step_rows = packing == Packing::rows_of_a_term ? pack_length<T> : 1;
    const std::uint32_t step_terms = packing == Packing::terms_of_a_row ? pack_length<T> : 1;
    const std::uint64_t row_steps = divide_up(rows.terms, step_terms);
    const std::uint32_t teams_wanted = rows.count / step_rows;
    const std::uint32_t busy_size = threads_for(divide_up(row_steps, tuning.least_steps), gemv_threads);
    const Teams teams =
        rows.is_stored_by_columns()
            ? Teams::interleaved(
                  threads_for(teams_wanted, std::max(tuning.threads_along_column, gemv_threads / busy_size)))
            : Teams::of_neighbours(std::max(busy_size, gemv_threads / threads_for(teams_wanted, gemv_threads)));

    const std::uint64_t all_steps = row_steps * teams_wanted * rows.batches;
    const std::uint64_t steps = std::clamp<std::uint64_t>(all_steps / gemv_threads / tuning.wanted_groups,
                                                          tuning.least_steps, tuning.most_steps);
    const auto block_terms = static_cast<std::uint32_t>(std::bit_floor(steps) * teams.size * step_terms);
    return {packing, teams, {rows, teams.count() * step_rows, block_terms}};
}

inline Blocking blocking_for_cpu(const Rows& rows) {
    constexpr CpuGemvTuning tuning = cpu_gemv_tuning;
    if (rows.is_stored_by_columns()) {
        const std::uint32_t block_rows = std::min(rows.count, tuning.most_rows);
        return {rows, block_rows, std::min(tuning.task_elements / block_rows, tuning.most_terms_by_columns)};
    }
    const std::uint32_t terms = threads_for(rows.terms, tuning.most_terms_by_rows);
    return {rows, std::min(tuning.task_elements / terms, tuning.most_rows), terms};
}

/// `y` has an element for each row of each batch. It is of `T`, or of `float`.
template <class T, class Output>
Result<void> sum_rows(const Stream& stream, const Rows& rows, const BufferSlice<T>& a, const BufferSlice<T>& x,
                      const BufferSlice<Output>& y, Scaling scaling, const GemvTuning& tuning = gemv_tuning) {
    if (y.size() == 0) return {};
    const bool on_cpu = LW_TRY(device_of(stream))->kind == DeviceKind::cpu;
    const GroupPlan plan = plan_for_groups<T>(rows, packing_of(rows, a, x), tuning);
    const Blocking blocking = on_cpu ? blocking_for_cpu(rows) : plan.blocking;

    // The first launch stores only `T`, so that gemv and dot share it.
    const bool is_direct = std::is_same_v<T, Output> && blocking.parts == 1;
    const Buffer<float> partials = LW_TRY(stream.alloc_for_overwrite<float>(is_direct ? 0 : blocking.parts * y.size()));
    const BufferSlice<T> direct = LW_TRY(y.template as<T>());
    const auto launch = [&](auto sum_block) {
        return stream.launch(Groups<gemv_threads>{blocking.count()}, sum_block, blocking, plan.teams, scaling, a, x,
                             partials, direct);
    };
    if (on_cpu) {
        LW_TRY(stream.launch(Groups<1>{blocking.count()}, kernel<sum_block_on_cpu<T>>, blocking, scaling, a, x,
                             partials, direct));
    } else if (plan.packing == Packing::terms_of_a_row) {
        LW_TRY(launch(kernel<sum_block_in_group<T, Packing::terms_of_a_row>>));
    } else if (plan.packing == Packing::rows_of_a_term) {
        LW_TRY(launch(kernel<sum_block_in_group<T, Packing::rows_of_a_term>>));
    } else {
        LW_TRY(launch(kernel<sum_block_in_group<T, Packing::one_element>>));
    }
    if (is_direct) return {};

    const std::uint32_t busy_size = threads_for(divide_up(blocking.parts, gemv_scalar_batch), gemv_threads);
    const Teams teams = Teams::interleaved(gemv_threads / busy_size);
    return stream.launch(Groups<gemv_threads>{divide_up(y.size(), teams.count())}, kernel<add_up_parts<Output>>, teams,
                         blocking.parts, scaling, partials, y);
}

}  // namespace lanewise::algo::detail
