#pragma once
// Builds the error half of a Result. Kept out of the public headers because <format> is slow to parse.

#include <lanewise/result.hpp>

#include <format>

namespace lanewise {

/// `return failure(ErrorKind::bad_data, "{}: the header is cut short", name);`
template <class... Values>
[[nodiscard]] std::unexpected<Error> failure(ErrorKind kind, std::format_string<Values...> text, Values&&... values) {
    return std::unexpected(Error(kind, std::format(text, std::forward<Values>(values)...)));
}

}  // namespace lanewise
