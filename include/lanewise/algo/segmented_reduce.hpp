#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/detail/algo/segments/reduce.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>

namespace lanewise::algo {

namespace detail {

template <class T, class Op>
struct SegmentedReduction {
    using Value = T;
    using Fetched = T;
    T initial;
    Op op;

    [[nodiscard]] static T fetch(std::uint64_t entry, Slice<const T> values) { return values.unchecked()[entry]; }
    [[nodiscard]] T padding() const { return initial; }
    [[nodiscard]] static T evaluate(const T& value, std::uint32_t /*strip*/, Slice<const T> /*values*/) {
        return value;
    }
    [[nodiscard]] T combine(const T& earlier, const T& later) const { return static_cast<T>(op(earlier, later)); }
    void store(Slice<T> out, std::uint32_t segment, std::uint32_t /*strip*/, const T& total) const {
        out[segment] = combine(initial, total);
    }
    void store_empty(Slice<T> out, std::uint32_t segment, std::uint32_t /*strip*/) const { out[segment] = initial; }
};

}  // namespace detail

/// `out[s]` combines `initial` and the values from `offsets[s]` up to `offsets[s + 1]`, in that order.
/// `op` is associative. An offset below the one before it, or beyond the values, is a fault.
template <class T, std::integral Offset, class Op = std::plus<>>
    requires(sizeof(Offset) == 4 || sizeof(Offset) == 8)
[[nodiscard]] Result<void> segmented_reduce(const Stream& stream, const BufferSlice<T>& values,
                                            const BufferSlice<Offset>& offsets, const BufferSlice<T>& out,
                                            const std::type_identity_t<T>& initial = T(), Op op = {}) {
    constexpr std::string_view name = "segmented_reduce";
    if (offsets.size() != out.size() + 1) {
        return detail::shape_mismatch(name, {"offsets", {{offsets.size()}}}, {"out", {{out.size()}}},
                                      "there must be one more offset than there are segments");
    }
    LW_TRY(detail::check_apart(name, {"out", region_of(out)},
                               {{"values", region_of(values)}, {"offsets", region_of(offsets)}}));
    return detail::reduce_segments<detail::segment_tuning_for(sizeof(T))>(
        stream, LW_TRY(detail::segments_of(name, offsets, values.size())),
        detail::SegmentedReduction<T, Op>{initial, op}, out, values);
}

}  // namespace lanewise::algo
