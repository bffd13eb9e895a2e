#pragma once

#include <charconv>
#include <string_view>

namespace lanewise::formats {

/// As std::from_chars, by way of strtod, in any locale.
std::from_chars_result read_decimal_with_strtod(std::string_view text, double& value);

/// std::from_chars for a double, which libc++ lacks before release 20, and on Apple's older systems.
inline std::from_chars_result read_decimal(std::string_view text, double& value) {
#if defined(__cpp_lib_to_chars)
    return std::from_chars(text.data(), text.data() + text.size(), value);
#else
    return read_decimal_with_strtod(text, value);
#endif
}

}  // namespace lanewise::formats
