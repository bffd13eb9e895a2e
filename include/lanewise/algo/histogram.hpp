#pragma once
// Counts of elements by bin. `counts` has one element for each bin, and is overwritten. `in` has fewer than 2^32
// elements, so no count overflows.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/parallel/histogram.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace lanewise::algo {

/// `bin_of(element)` gives an integer. An element whose bin is negative, or past the last, is not counted.
template <class T, std::invocable<const T&> BinOf>
    requires(!std::floating_point<std::invoke_result_t<BinOf, const T&>>)
[[nodiscard]] Result<void> histogram(const Stream& stream, const BufferSlice<T>& in,
                                     const BufferSlice<std::uint32_t>& counts, BinOf bin_of) {
    return detail::parallel::launch_histogram("histogram", stream, bin_of, in, counts);
}

/// Bins of equal width, from `lower` up to but not including `upper`. Other elements, and NaNs, are not counted.
/// Integers are binned exactly, and floats in the arithmetic of `float`, or of `double` for those.
template <class T>
[[nodiscard]] Result<void> histogram_even(const Stream& stream, const BufferSlice<T>& in,
                                          const BufferSlice<std::uint32_t>& counts, detail::parallel::LevelOf<T> lower,
                                          detail::parallel::LevelOf<T> upper) {
    using Bins = detail::parallel::EvenBins<detail::parallel::LevelOf<T>>;
    if (!Bins::is_range(lower, upper)) {
        return detail::bad_argument("histogram_even", "lower must be less than upper, and their difference finite");
    }
    const Bins bins(lower, upper, static_cast<std::uint32_t>(counts.size()));
    return detail::parallel::launch_histogram("histogram_even", stream, bins, in, counts);
}

}  // namespace lanewise::algo
