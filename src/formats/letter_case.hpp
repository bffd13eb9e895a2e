#pragma once

#include <string>
#include <string_view>

namespace lanewise::formats {

/// Changes ASCII letters alone, whatever the locale.
inline std::string lower_case(std::string_view name) {
    std::string lower(name);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return lower;
}

}  // namespace lanewise::formats
