#pragma once
// argmax and argmin, as reductions of elements with their places.

#include <lanewise/detail/algo/parallel/operands.hpp>
#include <lanewise/detail/algo/parallel/reduce.hpp>
#include <lanewise/numeric.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string_view>

namespace lanewise::algo {
template <class T>
struct Indexed;
}  // namespace lanewise::algo

namespace lanewise::algo::detail::parallel {

struct WithIndex {
    template <class T>
    Indexed<T> operator()(std::uint64_t index, const T& element) const {
        return {element, index};
    }
};

enum class Extreme : std::uint8_t { least, greatest };

/// The more extreme of two elements, or else the earlier.
template <Extreme Wanted, class Less>
struct Choose {
    using is_commutative = void;
    LW_DETAIL_NO_UNIQUE_ADDRESS Less less;

    template <class T>
    Indexed<T> operator()(const Indexed<T>& a, const Indexed<T>& b) const {
        const bool takes_b = b.index < a.index ? !beats(a.value, b.value) : beats(b.value, a.value);
        return {takes_b ? b.value : a.value, takes_b ? b.index : a.index};
    }

    template <class T>
    [[nodiscard]] bool beats(const T& a, const T& b) const {
        const bool is_beyond = Wanted == Extreme::least ? less(a, b) : less(b, a);
        if constexpr (std::same_as<Less, std::less<>> && OneOf<T, float, double, half, bfloat16>) {
            return !std::isnan(+b) && (is_beyond || std::isnan(+a));
        }
        return is_beyond;
    }
};

template <Extreme Wanted, class T, class Less>
Result<void> find_extreme(std::string_view operation, const Stream& stream, const BufferSlice<T>& in,
                          const BufferSlice<Indexed<T>>& result, const Less& less) {
    LW_TRY(check_result(operation, {"result", result}, {{"in", in}}));
    if (in.size() == 0) return bad_argument(operation, "in has 0 elements, but it must have at least 1");
    const Reduction reduction{Partial<Indexed<T>>{}, Choose<Wanted, Less>{less}, WithIndex{}};
    return launch_reduce(stream, reduction, in.size(), result, in);
}

}  // namespace lanewise::algo::detail::parallel
