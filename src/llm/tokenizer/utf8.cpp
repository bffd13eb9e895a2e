#include "llm/tokenizer/utf8.hpp"

#include <utf8proc.h>

#include <array>

namespace lanewise::llm {
namespace {

bool is_space(Character character) {
    if (!character.valid) return false;
    if ((character.code >= '\t' && character.code <= '\r') || character.code == 0x85) return true;
    const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(character.code));
    return category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

}  // namespace

Character first_character(std::string_view text) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    if (bytes[0] < 0x80) return {.code = bytes[0], .valid = true};
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(bytes, static_cast<utf8proc_ssize_t>(text.size()), &code);
    if (length <= 0) return {};
    return {.code = static_cast<char32_t>(code), .length = static_cast<std::size_t>(length), .valid = true};
}

std::string to_utf8(char32_t code) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    return {bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data())};
}

Run first_run(std::string_view text) {
    const bool valid = first_character(text).valid;
    std::size_t end = 0;
    while (end < text.size()) {
        const Character character = first_character(text.substr(end));
        if (character.valid != valid) break;
        end += character.length;
    }
    return {text.substr(0, end), valid};
}

std::string_view without_leading_space(std::string_view text) {
    while (!text.empty() && is_space(first_character(text))) text.remove_prefix(first_character(text).length);
    return text;
}

std::string_view without_trailing_space(std::string_view text) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text.size();) {
        const Character character = first_character(text.substr(at));
        at += character.length;
        if (!is_space(character)) kept = at;
    }
    return text.substr(0, kept);
}

}  // namespace lanewise::llm
