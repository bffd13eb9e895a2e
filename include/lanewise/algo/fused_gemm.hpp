#pragma once
// A matrix product with the caller's own epilogue. A file that uses it goes through lanewise-cc.

#include <lanewise/algo/gemm.hpp>
#include <lanewise/detail/algo/gemm/launch.hpp>

#include <concepts>
#include <cstdint>

namespace lanewise::algo {

/// As the plain `gemm`, but each element of `c` becomes `epilogue(value, MatrixIndex, extras...)`, converted. `value`
/// is what the plain one would store, still as a `float` or an `std::int32_t`. A buffer among `extras` arrives as a
/// `Slice<const U>` or a `View<const U, Rank>`, and does not overlap `c`.
///
/// The epilogue captures by value and has no side effect: it may also be called with a place's index and a value of no
/// meaning, and that result is dropped.
template <class T, class Out, class Epilogue, class... Extras>
    requires(
        (std::same_as<T, float> || std::same_as<T, half> || std::same_as<T, bfloat16> ||
         std::same_as<T, std::int8_t>) &&
        std::invocable<const Epilogue&, SumOf<T>, MatrixIndex, typename detail::EpilogueParameter<Extras>::Type...>)
[[nodiscard]] Result<void> gemm(const Stream& stream, const Matrix<T>& a, const Matrix<T>& b, const Matrix<Out>& c,
                                const GemmOptions& options, const Epilogue& epilogue, const Extras&... extras) {
    return detail::run_gemm(stream, a, b, c, options, epilogue, extras...);
}

}  // namespace lanewise::algo
