#pragma once

#include <type_traits>
#include <utility>

namespace lanewise {

namespace detail {

template <auto Function>
struct FunctionKernel {
    template <class... Values>
        requires std::is_invocable_v<decltype(Function), Values...>
    void operator()(Values&&... values) const {
        Function(std::forward<Values>(values)...);
    }
};

}  // namespace detail

/// A function as a kernel: `device.launch(n, kernel<add>, a, b, sum)`.
template <auto Function>
inline constexpr detail::FunctionKernel<Function> kernel{};

}  // namespace lanewise
