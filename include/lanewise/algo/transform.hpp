#pragma once
// Algorithms that write each element on its own. A function's result is converted to the output's type.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/parallel/operands.hpp>
#include <lanewise/detail/algo/parallel/permute.hpp>
#include <lanewise/detail/algo/parallel/transform.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace lanewise::algo {

/// `out[i] = function(i)`, where `i` is a `std::uint64_t`.
template <class T, std::invocable<std::uint64_t> Function>
[[nodiscard]] Result<void> tabulate(const Stream& stream, const BufferSlice<T>& out, Function function) {
    return detail::parallel::launch_transform(stream, function, out);
}

template <class T>
[[nodiscard]] Result<void> fill(const Stream& stream, const BufferSlice<T>& out, const std::type_identity_t<T>& value) {
    return tabulate(stream, out, [value](std::uint64_t /*index*/) { return value; });
}

/// `out[i] = function(in[i])`. Here and below, `out` may be one of the inputs.
template <class In, class Out, std::invocable<const In&> Function>
[[nodiscard]] Result<void> transform(const Stream& stream, const BufferSlice<In>& in, const BufferSlice<Out>& out,
                                     Function function) {
    using namespace detail::parallel;
    LW_TRY(check_matching("transform", {"out", out}, {{"in", in}}, detail::InPlace::allowed));
    return launch_transform(stream, WithoutIndex{function}, out, in);
}

/// `out[i] = function(a[i], b[i])`.
template <class A, class B, class Out, std::invocable<const A&, const B&> Function>
[[nodiscard]] Result<void> transform(const Stream& stream, const BufferSlice<A>& a, const BufferSlice<B>& b,
                                     const BufferSlice<Out>& out, Function function) {
    using namespace detail::parallel;
    LW_TRY(check_matching("transform", {"out", out}, {{"a", a}, {"b", b}}, detail::InPlace::allowed));
    return launch_transform(stream, WithoutIndex{function}, out, a, b);
}

/// `out[i] = function(a[i], b[i], c[i])`.
template <class A, class B, class C, class Out, std::invocable<const A&, const B&, const C&> Function>
[[nodiscard]] Result<void> transform(const Stream& stream, const BufferSlice<A>& a, const BufferSlice<B>& b,
                                     const BufferSlice<C>& c, const BufferSlice<Out>& out, Function function) {
    using namespace detail::parallel;
    LW_TRY(check_matching("transform", {"out", out}, {{"a", a}, {"b", b}, {"c", c}}, detail::InPlace::allowed));
    return launch_transform(stream, WithoutIndex{function}, out, a, b, c);
}

/// `out[i] = in[indices[i]]`. An index out of range gives zero bytes, and is a fault that the next wait returns.
template <class T, std::integral I>
[[nodiscard]] Result<void> gather(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<I>& indices,
                                  const BufferSlice<T>& out) {
    using namespace detail::parallel;
    LW_TRY(check_matching("gather", {"out", out}, {{"indices", indices}}, detail::InPlace::refused));
    LW_TRY(check_separate("gather", {"out", out}, {{"in", in}}));
    return launch_permutation(stream, kernel<gather_one<T, I>>, indices, out, in);
}

/// `out[indices[i]] = in[i]`. An index out of range is skipped, and is a fault that the next wait returns.
/// No two indices may be equal: their writes would race.
template <class T, std::integral I>
[[nodiscard]] Result<void> scatter(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<I>& indices,
                                   const BufferSlice<T>& out) {
    using namespace detail::parallel;
    LW_TRY(check_same_size("scatter", {"in", in}, {"indices", indices}));
    LW_TRY(check_separate("scatter", {"out", out}, {{"in", in}, {"indices", indices}}));
    return launch_permutation(stream, kernel<scatter_one<T, I>>, indices, in, out);
}

}  // namespace lanewise::algo
