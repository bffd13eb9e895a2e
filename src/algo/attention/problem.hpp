#pragma once
// What attention's kernels share. With P the softmax, and delta each row's sum of dout * out, the gradients are
//
//     dv = Pᵀ · dout      dS = scale * P * (dout · vᵀ - delta)      dq = dS · k      dk = dSᵀ · q
//
// One kernel finds them from either side. It owns some rows of q and dout, or of k and v, and passes over the other
// pair. So each sum has one writer and one order, at the price of finding P twice.

#include "algo/attention/heads.hpp"

#include <lanewise/device.hpp>
#include <lanewise/stream.hpp>

#include <algorithm>
#include <cstdint>
#include <numbers>

namespace lanewise::algo::detail {

enum class Side : std::uint8_t { queries, keys };

/// Some of the other side's rows.
struct RowRange {
    std::uint32_t first;
    std::uint32_t end;
};

/// No length reaches 2^30.
struct Attention {
    std::uint32_t queries;
    std::uint32_t keys;
    std::uint32_t sharing;  ///< How many heads of q use each of k.
    std::uint32_t lead;     ///< How far beyond its own number a query sees.
    float scale;

    /// The kernels raise 2, not e.
    [[nodiscard]] float binary_scale() const { return scale * std::numbers::log2e_v<float>; }

    [[nodiscard]] bool sees(std::uint32_t query, std::uint32_t key) const {
        return key < std::min(keys, query + lead + 1);
    }

    [[nodiscard]] std::uint32_t rows_of(Side side) const { return side == Side::queries ? queries : keys; }

    /// What `count` rows from `top` see, or are seen by.
    [[nodiscard]] RowRange range_of(Side side, std::uint32_t top, std::uint32_t count) const {
        if (side == Side::queries) return {0, std::min(keys, top + count + lead)};
        return {std::max(top, lead) - lead, queries};
    }
};

/// A group's rows. A head's blocks are neighbours, so that they share the cache, and those with most work go first.
struct HeadBlock {
    HeadBlock(const Attention& problem, Side side, std::uint32_t rows, std::uint32_t group) {
        const std::uint32_t blocks = (problem.rows_of(side) + rows - 1) / rows;
        head = group / blocks;
        top = (side == Side::queries ? blocks - 1 - group % blocks : group % blocks) * rows;
    }

    std::uint32_t head;
    std::uint32_t top;
};

template <class T>
std::uint64_t blocks_of(const HeadBuffer<T>& array, std::uint32_t rows) {
    return std::uint64_t{layout_of(array).count()} * ((layout_of(array).rows + rows - 1) / rows);
}

template <class T>
struct ForwardArrays {
    HeadBuffer<T> q, k, v, out;
    BufferSlice<float> log_sums;  ///< May have no elements.
};

template <class T>
struct BackwardArrays {
    HeadBuffer<T> q, k, v, dout, dq, dk, dv;
    BufferSlice<float> log_sums, deltas;
};

template <class T>
Result<BufferSlice<float>> find_deltas(const Stream& stream, const HeadBuffer<T>& out, const HeadBuffer<T>& dout);

/// On any device, in `float`.
template <class T>
Result<void> attend_plainly(const Stream& stream, const DeviceInfo& device, const Attention& problem,
                            const ForwardArrays<T>& arrays);
template <class T>
Result<void> differentiate_plainly(const Stream& stream, const DeviceInfo& device, const Attention& problem,
                                   const BackwardArrays<T>& arrays);

/// For 16-bit inputs that are not empty, and have aligned rows of up to `largest_tensor_head`.
template <class T>
Result<void> attend_on_tensor_cores(const Stream& stream, const DeviceInfo& device, const Attention& problem,
                                    const ForwardArrays<T>& arrays);
template <class T>
Result<void> differentiate_on_tensor_cores(const Stream& stream, const Attention& problem,
                                           const BackwardArrays<T>& arrays);

}  // namespace lanewise::algo::detail
