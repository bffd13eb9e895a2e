#pragma once
// Inline PTX. Guard it with `target::has(target::Feature::ptx)`, or declare the kernel's targets with `target::only`.

#include <lanewise/detail/placeholders.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace lanewise {

namespace detail {

template <std::size_t N>
struct PtxText {
    char text[N]{};
    consteval PtxText() = default;
    consteval PtxText(const char (&code)[N]) {
        for (std::size_t i = 0; i < N; ++i) text[i] = code[i];
    }
};

template <class T>
consteval char register_kind() {
    static_assert(std::is_trivially_copyable_v<T> && (sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8),
                  "an operand of inline PTX has 16, 32 or 64 bits");
    if (std::is_pointer_v<T>) return 'p';
    if (std::is_same_v<T, float>) return 'f';
    if (std::is_same_v<T, double>) return 'd';
    return sizeof(T) == 2 ? 'h' : sizeof(T) == 4 ? 'r' : 'l';
}

template <PtxText Code, PtxEffect Effect, std::uint32_t Results, class... Operands>
void emit_ptx(Operands&... operands) {
    static constexpr char kinds[] = {register_kind<Operands>()..., '\0'};
    lanewise_inline_ptx(Code.text, kinds, Results, Effect, &operands...);
}

template <PtxText Code, PtxEffect Effect, class Output, class... Operands>
Output run_ptx(Operands... operands) {
    if constexpr (std::is_void_v<Output>) {
        emit_ptx<Code, Effect, 0>(operands...);
    } else {
        Output output;
        if constexpr (requires { output.size(); }) {
            constexpr std::size_t count = sizeof(Output) / sizeof(output[0]);
            [&]<std::size_t... I>(std::index_sequence<I...>) {
                emit_ptx<Code, Effect, count>(output[I]..., operands...);
            }(std::make_index_sequence<count>{});
        } else {
            emit_ptx<Code, Effect, 1>(output, operands...);
        }
        return output;
    }
}

}  // namespace detail

/// Runs PTX that may touch memory or talk to other threads: it is neither moved nor dropped.
/// `%0`, `%1`, ... name the results and then the operands. `Output` is void, a scalar, or a `std::array` or `Vec`
/// for several results. Each value has 16, 32 or 64 bits, and a pointer is a generic address.
///
///     const auto lane = ptx<"mov.u32 %0, %laneid;", std::uint32_t>();
template <detail::PtxText Code, class Output = void, class... Operands>
Output ptx(Operands... operands) {
    return detail::run_ptx<Code, detail::PtxEffect::ordered, Output>(operands...);
}

/// As `ptx`, for code whose results depend on its operands alone, so that it may be moved, merged or dropped.
template <detail::PtxText Code, class Output, class... Operands>
Output pure_ptx(Operands... operands) {
    return detail::run_ptx<Code, detail::PtxEffect::pure, Output>(operands...);
}

/// As `ptx`, for code that changes registers in place, such as a tensor core's sums.
/// `%0`, `%1`, ... name the elements of `values`, a `std::array` or `Vec`, and then the operands.
template <detail::PtxText Code, class Values, class... Operands>
void update_with_ptx(Values& values, Operands... operands) {
    constexpr std::size_t count = sizeof(Values) / sizeof(values[0]);
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        detail::emit_ptx<Code, detail::PtxEffect::updates, count>(values[I]..., operands...);
    }(std::make_index_sequence<count>{});
}

/// The address of an element of shared memory, as PTX's `.shared` instructions take it.
inline std::uint32_t shared_address(const void* element) { return detail::lanewise_shared_address(element); }

}  // namespace lanewise
