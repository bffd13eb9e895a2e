#pragma once
// Running totals. Arithmetic is in the output's type, to which each element is converted. `op` is associative, and need
// not be commutative. `out` may be `in`.

#include <lanewise/algo/operators.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/parallel/operands.hpp>
#include <lanewise/detail/algo/parallel/scan.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <concepts>
#include <functional>
#include <type_traits>

namespace lanewise::algo {

/// `out[i]` combines the elements up to `in[i]`.
template <class In, class T, std::invocable<const T&, const T&> Op = std::plus<>>
[[nodiscard]] Result<void> inclusive_scan(const Stream& stream, const BufferSlice<In>& in, const BufferSlice<T>& out,
                                          Op op = {}) {
    using namespace detail::parallel;
    LW_TRY(check_matching("inclusive_scan", {"out", out}, {{"in", in}}, detail::InPlace::allowed));
    return launch_scan(stream, Scan<T, Op>{{}, op}, in, out);
}

/// `out[i]` combines `initial` and the elements before `in[i]`.
template <class In, class T, std::invocable<const T&, const T&> Op = std::plus<>>
[[nodiscard]] Result<void> exclusive_scan(const Stream& stream, const BufferSlice<In>& in, const BufferSlice<T>& out,
                                          const std::type_identity_t<T>& initial = T(), Op op = {}) {
    using namespace detail::parallel;
    LW_TRY(check_matching("exclusive_scan", {"out", out}, {{"in", in}}, detail::InPlace::allowed));
    return launch_scan(stream, Scan<T, Op>{detail::Partial<T>::of(initial), op}, in, out);
}

}  // namespace lanewise::algo
