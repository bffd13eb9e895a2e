#pragma once
// Algorithms that give one value, in the one element of `result`. Arithmetic is in the result's type, to which each
// term is converted. `op` is associative, and need not be commutative.

#include <lanewise/algo/operators.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/parallel/extreme.hpp>
#include <lanewise/detail/algo/parallel/operands.hpp>
#include <lanewise/detail/algo/parallel/reduce.hpp>
#include <lanewise/detail/algo/parallel/transform.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <concepts>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace lanewise::algo {

/// An element and its place.
template <class T>
struct Indexed {
    T value;
    std::uint64_t index;

    bool operator==(const Indexed&) const = default;
};

/// Combines `initial` and the elements. By default that is their sum.
template <class In, class T, std::invocable<const T&, const T&> Op = std::plus<>>
[[nodiscard]] Result<void> reduce(const Stream& stream, const BufferSlice<In>& in, const BufferSlice<T>& result,
                                  const std::type_identity_t<T>& initial = T(), Op op = {}) {
    using namespace detail::parallel;
    LW_TRY(check_result("reduce", {"result", result}, {{"in", in}}));
    return launch_reduce(stream, Reduction{detail::Partial<T>::of(initial), op, Element{}}, in.size(), result, in);
}

/// Combines `initial` and each `function(in[i])`.
template <class In, class T, std::invocable<const T&, const T&> Op, std::invocable<const In&> Function>
[[nodiscard]] Result<void> transform_reduce(const Stream& stream, const BufferSlice<In>& in,
                                            const BufferSlice<T>& result, const std::type_identity_t<T>& initial, Op op,
                                            Function function) {
    using namespace detail::parallel;
    LW_TRY(check_result("transform_reduce", {"result", result}, {{"in", in}}));
    const Reduction reduction{detail::Partial<T>::of(initial), op, WithoutIndex{function}};
    return launch_reduce(stream, reduction, in.size(), result, in);
}

/// Combines `initial` and each `function(a[i], b[i])`.
template <class A, class B, class T, std::invocable<const T&, const T&> Op, std::invocable<const A&, const B&> Function>
[[nodiscard]] Result<void> transform_reduce(const Stream& stream, const BufferSlice<A>& a, const BufferSlice<B>& b,
                                            const BufferSlice<T>& result, const std::type_identity_t<T>& initial, Op op,
                                            Function function) {
    using namespace detail::parallel;
    LW_TRY(check_same_size("transform_reduce", {"a", a}, {"b", b}));
    LW_TRY(check_result("transform_reduce", {"result", result}, {{"a", a}, {"b", b}}));
    const Reduction reduction{detail::Partial<T>::of(initial), op, WithoutIndex{function}};
    return launch_reduce(stream, reduction, a.size(), result, a, b);
}

/// The first of the greatest elements. With the default `less`, a NaN beats every number. No elements is an error.
template <class T, std::predicate<const T&, const T&> Less = std::less<>>
[[nodiscard]] Result<void> argmax(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<Indexed<T>>& result,
                                  Less less = {}) {
    return detail::parallel::find_extreme<detail::parallel::Extreme::greatest>("argmax", stream, in, result, less);
}

/// As argmax, for the least.
template <class T, std::predicate<const T&, const T&> Less = std::less<>>
[[nodiscard]] Result<void> argmin(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<Indexed<T>>& result,
                                  Less less = {}) {
    return detail::parallel::find_extreme<detail::parallel::Extreme::least>("argmin", stream, in, result, less);
}

}  // namespace lanewise::algo
