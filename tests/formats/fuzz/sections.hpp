#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise::test {

/// Cuts an input at its lines of "====", for a target that reads several things. Those that it lacks are empty.
template <std::size_t Count>
std::array<std::string_view, Count> sections(const std::uint8_t* data, std::size_t size) {
    constexpr std::string_view separator = "\n====\n";
    std::string_view rest(reinterpret_cast<const char*>(data), size);
    std::array<std::string_view, Count> parts;
    for (std::string_view& part : parts) {
        part = rest.substr(0, rest.find(separator));
        rest.remove_prefix(std::min(rest.size(), part.size() + separator.size()));
    }
    return parts;
}

}  // namespace lanewise::test
