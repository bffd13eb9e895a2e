#pragma once
// The format strings of `print`. The host's compiler checks one, and the runtime fills it in, with the same scanner.

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lanewise::detail {

/// How a printed value is held. A call's kinds make a string.
enum class PrintKind : char {
    boolean = 'b',
    character = 'c',
    int32 = 'i',
    uint32 = 'u',
    int64 = 'I',
    uint64 = 'U',
    float32 = 'f',
    float64 = 'd',
    text = 's',
};

constexpr bool is_wide(PrintKind kind) {
    return kind == PrintKind::int64 || kind == PrintKind::uint64 || kind == PrintKind::float64;
}

/// A width or a precision has this many digits at most.
inline constexpr std::size_t max_width_digits = 4;

/// Removes the digits at the start of `rest`, and returns them.
constexpr std::string_view take_digits(std::string_view& rest) {
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    rest.remove_prefix(digits.size());
    return digits;
}

/// Whether std::format takes `spec`, what follows a field's colon, for a value of that kind.
constexpr bool suits(std::string_view spec, PrintKind kind) {
    const auto take = [&](std::string_view letters) {
        const bool found = !spec.empty() && letters.find(spec.front()) != std::string_view::npos;
        if (found) spec.remove_prefix(1);
        return found;
    };
    if (spec.size() > 1 && (spec[1] == '<' || spec[1] == '>' || spec[1] == '^')) spec.remove_prefix(1);
    take("<>^");
    bool needs_number = take("+- ");
    needs_number |= take("#");
    needs_number |= take("0");
    if (spec.starts_with('0') || take_digits(spec).size() > max_width_digits) return false;

    const bool is_float = kind == PrintKind::float32 || kind == PrintKind::float64;
    if (take(".")) {
        const std::size_t digits = take_digits(spec).size();
        if (digits == 0 || digits > max_width_digits || !(is_float || kind == PrintKind::text)) return false;
    }
    bool is_number = true;
    if (is_float) {
        take("aAeEfFgG");
    } else if (kind == PrintKind::text) {
        is_number = false;
        take("s");
    } else if (!take("bBdoxX") && (kind == PrintKind::boolean || kind == PrintKind::character)) {
        is_number = false;
        take(kind == PrintKind::boolean ? "s" : "c");
    }
    return spec.empty() && (is_number || !needs_number);
}

/// Calls `letter(char)` and `field(number, spec)` in order. False if the braces do not make fields.
template <class Letter, class Field>
constexpr bool scan_format(std::string_view format, Letter letter, Field field) {
    std::size_t automatic = 0;
    bool is_numbered = false;
    while (!format.empty()) {
        const char first = format.front();
        const bool is_escape = format.starts_with("{{") || format.starts_with("}}");
        if (is_escape || (first != '{' && first != '}')) {
            letter(first);
            format.remove_prefix(is_escape ? 2 : 1);
            continue;
        }
        const std::size_t end = format.find_first_of("{}", 1);
        if (first == '}' || end == std::string_view::npos || format[end] == '{') return false;
        std::string_view inside = format.substr(1, end - 1);
        format.remove_prefix(end + 1);

        const std::string_view digits = take_digits(inside);
        std::size_t number = digits.empty() ? automatic++ : 0;
        for (const char digit : digits) number = number * 10 + static_cast<std::size_t>(digit - '0');
        is_numbered = is_numbered || !digits.empty();
        if ((is_numbered && automatic > 0) || (!inside.empty() && inside.front() != ':')) return false;
        field(number, inside.substr(inside.empty() ? 0 : 1));
    }
    return true;
}

enum class FormatFlaw : std::uint8_t { none, braces, no_value, spec };

constexpr FormatFlaw flaw_of(std::string_view format, std::string_view kinds) {
    FormatFlaw flaw = FormatFlaw::none;
    const auto check = [&](std::size_t number, std::string_view spec) {
        if (number >= kinds.size()) {
            flaw = FormatFlaw::no_value;
        } else if (!suits(spec, PrintKind{kinds[number]})) {
            flaw = FormatFlaw::spec;
        }
    };
    return scan_format(format, [](char) {}, check) ? flaw : FormatFlaw::braces;
}

}  // namespace lanewise::detail
