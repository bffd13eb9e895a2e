#pragma once
// The kernel in which one processor thread sums a block, in loops that vectorise.

#include "algo/vector_algebra/blocking.hpp"
#include "algo/vector_algebra/tuning.hpp"

#include <lanewise/group.hpp>
#include <lanewise/target.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace lanewise::algo::detail {

template <class T>
float sum_on_cpu(const T* row, std::uint64_t stride, const T* x, std::uint32_t terms) {
    constexpr std::uint32_t chains = cpu_gemv_tuning.chains;
    float sum = 0;
    std::size_t term = 0;
    if (stride == 1 && terms >= chains) {
        float sums[chains] = {};
        for (; term + chains <= terms; term += chains) {
            LW_UNROLL_BY(1)
            for (std::size_t i = 0; i < chains; ++i) sums[i] += row[term + i] * x[term + i];
        }
        for (const float chain : sums) sum += chain;
    }
    for (; term < terms; ++term) sum += row[term * stride] * x[term];
    return sum;
}

template <class T>
void sum_block_on_cpu(Group<1> group, Blocking blocking, Scaling scaling, Slice<const T> a, Slice<const T> x,
                      Slice<float> partials, Slice<T> y) {
    target::only<target::Feature::cpu>();
    const Rows& rows = blocking.rows;
    const Block block = blocking[group.id()];
    const T* entries = blocking.corner(a, block);
    const T* factors = blocking.factors(x, block);
    float sums[cpu_gemv_tuning.most_rows];
    if (rows.is_stored_by_columns()) {
        std::fill_n(sums, block.rows, 0.F);
        for (std::uint32_t term = 0; term < block.terms; ++term) {
            const T* column = entries + term * rows.term_stride;
            const float factor = factors[term];
            for (std::size_t row = 0; row < block.rows; ++row) sums[row] += column[row * rows.row_stride] * factor;
        }
    } else {
        for (std::uint32_t row = 0; row < block.rows; ++row) {
            sums[row] = sum_on_cpu(entries + row * rows.row_stride, rows.term_stride, factors, block.terms);
        }
    }
    for (std::uint32_t row = 0; row < block.rows; ++row)
        store_sum(blocking, block, row, sums[row], scaling, partials, y);
}

}  // namespace lanewise::algo::detail
