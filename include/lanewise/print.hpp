#pragma once
// Output and assertions in kernels. A plain `printf` or `assert` works there too.

#include <lanewise/detail/placeholders.hpp>
#include <lanewise/detail/print_format.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/view.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

namespace lanewise {

namespace detail {

template <class T>
consteval PrintKind print_kind() {
    if constexpr (std::same_as<T, bool>) {
        return PrintKind::boolean;
    } else if constexpr (std::same_as<T, char>) {
        return PrintKind::character;
    } else if constexpr (std::is_enum_v<T>) {
        return print_kind<decltype(+std::underlying_type_t<T>{})>();
    } else if constexpr (std::integral<T> && sizeof(T) <= 4) {
        return std::is_signed_v<T> ? PrintKind::int32 : PrintKind::uint32;
    } else if constexpr (std::integral<T> && sizeof(T) == 8) {
        return std::is_signed_v<T> ? PrintKind::int64 : PrintKind::uint64;
    } else if constexpr (std::same_as<T, Index>) {
        return PrintKind::uint32;
    } else if constexpr (std::same_as<T, float> || std::same_as<T, half> || std::same_as<T, bfloat16>) {
        return PrintKind::float32;
    } else if constexpr (std::same_as<T, double>) {
        return PrintKind::float64;
    } else {
        static_assert(std::convertible_to<const T&, std::string_view>,
                      "print takes numbers of up to 64 bits, enums, bool, char, Index and strings; "
                      "print a struct's members one by one");
        return PrintKind::text;
    }
}

template <class T>
PrintValue print_value(const T& value) {
    constexpr PrintKind kind = print_kind<T>();
    if constexpr (kind == PrintKind::float32) {
        return {std::bit_cast<std::uint32_t>(static_cast<float>(value)), nullptr};
    } else if constexpr (kind == PrintKind::float64) {
        return {std::bit_cast<std::uint64_t>(value), nullptr};
    } else if constexpr (kind != PrintKind::text) {
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): the sign is to be kept.
        return {static_cast<std::uint64_t>(value), nullptr};
    } else if constexpr (std::is_bounded_array_v<T>) {
        return {sizeof value, value};
    } else if constexpr (std::is_pointer_v<T>) {
        return {max_printed_text_bytes, value};
    } else {
        const std::string_view text = value;
        return {text.size(), text.data()};
    }
}

/// Not constexpr, so that a call stops the compilation.
inline void the_format_does_not_fit_its_values() {}

template <class... Values>
struct PrintFormat {
    static constexpr char kinds[] = {std::to_underlying(print_kind<Values>())..., '\0'};

#ifdef __clang__
    // In a lambda, a consteval call that fails is reported far from its cause.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
    consteval PrintFormat(const char* format)
        __attribute__((diagnose_if(flaw_of(format, kinds) == FormatFlaw::braces,
                                   "print: the format's braces do not make fields such as {}, {0} or {:>8.3f}",
                                   "error"),
                       diagnose_if(flaw_of(format, kinds) == FormatFlaw::no_value,
                                   "print: the format has a field with no value", "error"),
                       diagnose_if(flaw_of(format, kinds) == FormatFlaw::spec,
                                   "print: a field of the format does not suit its value's type", "error")))
        : text(format) {}
#pragma clang diagnostic pop
#else
    consteval PrintFormat(const char* format) : text(format) {
        if (flaw_of(format, kinds) != FormatFlaw::none) the_format_does_not_fit_its_values();
    }
#endif

    const char* text;
};

}  // namespace detail

/// Prints one line, with fields as in std::format: `print("x = {:.3f} at {}", x, i)`. A newline is added unless the
/// format ends in one. A kernel's lines reach standard output by the next wait on its stream.
template <class... Values>
void print(detail::PrintFormat<std::type_identity_t<Values>...> format, const Values&... values) {
    const detail::PrintValue held[] = {detail::print_value(values)..., {}};
    detail::lanewise_print(format.text, detail::PrintFormat<Values...>::kinds, held);
}

}  // namespace lanewise

/// An assertion that NDEBUG leaves in. In a kernel it is a fault with the condition's text, and the thread carries on.
#define LW_ASSERT(...) \
    ::lanewise::detail::lanewise_require(static_cast<bool>(__VA_ARGS__), "an assertion failed: " #__VA_ARGS__)
