#include "formats/json_text.hpp"

#include "message/message.hpp"

#include <cstdint>
#include <optional>

namespace lanewise::formats {
namespace {

struct Character {
    std::optional<std::uint32_t> code;  ///< Absent for an ill-formed sequence.
    std::size_t length;
};

/// An ill-formed sequence extends as far as it could have begun a character, which is Unicode's recommended practice.
Character first_character(std::string_view bytes) {
    const std::uint32_t lead = static_cast<std::uint8_t>(bytes[0]);
    if (lead < 0x80) return {lead, 1};
    if (lead < 0xC2 || lead > 0xF4) return {std::nullopt, 1};
    const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    // The second byte's range rules out overlong forms, surrogates and codes beyond U+10FFFF.
    std::uint32_t lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    std::uint32_t highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    std::uint32_t code = lead & (0x7FU >> length);
    for (std::size_t index = 1; index < length; ++index) {
        const std::uint32_t next = index < bytes.size() ? static_cast<std::uint8_t>(bytes[index]) : 0;
        if (next < lowest || next > highest) return {std::nullopt, index};
        code = code << 6 | (next & 0x3F);
        lowest = 0x80;
        highest = 0xBF;
    }
    return {code, length};
}

/// Control characters, line and paragraph separators, and the marks that reorder text.
bool steers_terminal(std::uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

std::string escape(std::string_view bytes) {
    std::string escaped;
    while (!bytes.empty()) {
        const auto [code, length] = first_character(bytes);
        if (!code) {
            escaped += "\uFFFD";
        } else if (*code == '"' || *code == '\\') {
            escaped += {'\\', bytes[0]};
        } else if (*code == '\n') {
            escaped += "\\n";
        } else if (*code == '\t') {
            escaped += "\\t";
        } else if (steers_terminal(*code)) {
            escaped += text("\\u{:04x}", *code);
        } else {
            escaped += bytes.substr(0, length);
        }
        bytes.remove_prefix(length);
    }
    return escaped;
}

}  // namespace

std::string json_string(std::string_view bytes) { return '"' + escape(bytes) + '"'; }

std::string printable(std::string_view bytes) {
    constexpr std::size_t longest = 200;
    return bytes.size() <= longest ? escape(bytes) : escape(bytes.substr(0, longest)) + "...";
}

std::size_t valid_utf8_length(std::string_view bytes) {
    std::size_t valid = 0;
    while (valid < bytes.size()) {
        const auto [code, length] = first_character(bytes.substr(valid));
        if (!code) break;
        valid += length;
    }
    return valid;
}

}  // namespace lanewise::formats
