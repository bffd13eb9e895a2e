#pragma once
// Formats messages and errors. Unlike std::format, the formatter itself is compiled once, not in every file.

#include <lanewise/result.hpp>

#include <format>

namespace lanewise {

std::string format_arguments(std::string_view pattern, std::format_args arguments);

template <class... Values>
[[nodiscard]] std::string text(std::format_string<const Values&...> pattern, const Values&... values) {
    return format_arguments(pattern.get(), std::make_format_args(values...));
}

/// `return failure(ErrorKind::bad_data, "{}: the header is cut short", name);`
template <class... Values>
[[nodiscard]] std::unexpected<Error> failure(ErrorKind kind, std::format_string<const Values&...> pattern,
                                             const Values&... values) {
    return std::unexpected(Error(kind, text(pattern, values...)));
}

}  // namespace lanewise
