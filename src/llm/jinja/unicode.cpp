#include "llm/jinja/unicode.hpp"

#include "llm/jinja/budget.hpp"

#include <utf8proc.h>

#include <array>

namespace lanewise::llm::jinja {
namespace {

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

std::size_t character_end(std::string_view bytes, std::size_t at) {
    std::size_t end = at + 1;
    while (end < bytes.size() && end < at + 4 && is_continuation(bytes[end])) ++end;
    return end;
}

bool in_categories(char32_t code, utf8proc_category_t first, utf8proc_category_t last) {
    const utf8proc_category_t category = utf8proc_category(static_cast<std::int32_t>(code));
    return category >= first && category <= last;
}

bool is_cased(char32_t code) { return in_categories(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LT); }
bool is_capital(char32_t code) { return in_categories(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LU); }

std::string lowered(char32_t code, bool ends_word) {
    if (code == U'İ') return "i\u0307";
    if (code == U'Σ' && ends_word) return "ς";
    return encode_utf8(utf8proc_tolower(static_cast<std::int32_t>(code)));
}

/// A letter such as ß, whose capital is several letters, is known by its folding into several.
std::string raised(char32_t code, bool as_title) {
    const auto letter = static_cast<std::int32_t>(code);
    std::array<std::int32_t, 4> parts{letter};
    std::ptrdiff_t count = 1;
    if (code >= 0x80 && !is_capital(code)) {
        count = utf8proc_decompose_char(letter, parts.data(), parts.size(), UTF8PROC_CASEFOLD, nullptr);
    }
    if (count < 2 || count > 4) return encode_utf8(as_title ? utf8proc_totitle(letter) : utf8proc_toupper(letter));
    std::string letters;
    for (std::ptrdiff_t index = 0; index < count; ++index) {
        letters += encode_utf8(as_title && index > 0 ? parts[index] : utf8proc_toupper(parts[index]));
    }
    return letters;
}

}  // namespace

CodePoint code_point_at(std::string_view bytes, std::size_t at) {
    const std::size_t end = character_end(bytes, at);
    const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data() + at);
    const auto length = static_cast<std::ptrdiff_t>(end - at);
    if (length == 1 && *first < 0x80) return {*first, end};
    std::int32_t code = 0;
    return {utf8proc_iterate(first, length, &code) == length ? static_cast<char32_t>(code) : U'\uFFFD', end};
}

std::size_t previous_character(std::string_view bytes, std::size_t at) {
    std::size_t begin = at - 1;
    while (begin > 0 && begin + 4 > at && is_continuation(bytes[begin])) --begin;
    return begin;
}

std::size_t count_characters(std::string_view bytes) {
    spend(1 + bytes.size() / 16);
    std::size_t count = 0;
    for (std::size_t at = 0; at < bytes.size(); at = character_end(bytes, at)) ++count;
    return count;
}

std::size_t skip_characters(std::string_view bytes, std::size_t count) {
    std::size_t at = 0;
    for (; count > 0 && at < bytes.size(); --count) at = character_end(bytes, at);
    spend(1 + at / 16);
    return at;
}

std::string encode_utf8(char32_t code) {
    std::array<std::uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(static_cast<std::int32_t>(code), bytes.data());
    return {reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(size)};
}

std::string hexadecimal(std::uint32_t number, int digits) {
    std::string spelling;
    while (digits-- > 0) spelling += "0123456789abcdef"[(number >> (4 * digits)) & 15];
    return spelling;
}

std::string escape_code_point(char32_t code) {
    if (code < 0x100) return "\\x" + hexadecimal(code, 2);
    return code < 0x10000 ? "\\u" + hexadecimal(code, 4) : "\\U" + hexadecimal(code, 8);
}

bool is_space(char32_t code) {
    if (code < 0x80) return (code >= 9 && code <= 13) || (code >= 0x1C && code <= 0x20);
    return code == 0x85 || in_categories(code, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_ZP);
}

bool is_line_break(char32_t code) {
    return (code >= 10 && code <= 13) || (code >= 0x1C && code <= 0x1E) || code == 0x85 || code == 0x2028 ||
           code == 0x2029;
}

bool is_printable(char32_t code) {
    return code == ' ' || in_categories(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_SO);
}

bool is_letter(char32_t code) { return in_categories(code, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_LO); }
bool is_decimal(char32_t code) { return in_categories(code, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_ND); }
bool is_digit(char32_t code) { return is_decimal(code) || std::u32string_view(U"⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉").contains(code); }
bool is_numeric(char32_t code) { return in_categories(code, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO); }
bool is_alphanumeric(char32_t code) { return is_letter(code) || is_numeric(code); }

Text change_case(const Text& text, LetterCase wanted) {
    Text result;
    bool after_letter = false;
    for (std::size_t at = 0; at < text.size();) {
        const auto [code, end] = code_point_at(text.view(), at);
        const bool as_title =
            (wanted == LetterCase::capitalized && at == 0) || (wanted == LetterCase::title && !after_letter);
        if (code == U'\uFFFD') {
            result.append(text.slice(at, end));
        } else if (as_title || wanted == LetterCase::upper || (wanted == LetterCase::swapped && !is_capital(code))) {
            result.append_respelled(raised(code, as_title), text.slice(at, end));
        } else {
            const bool ends_word =
                after_letter && (end == text.size() || !is_cased(code_point_at(text.view(), end).code));
            result.append_respelled(lowered(code, ends_word), text.slice(at, end));
        }
        after_letter = is_cased(code);
        at = end;
    }
    return result;
}

bool has_only_case(std::string_view bytes, LetterCase wanted) {
    spend(bytes.size() / 4);
    bool found = false;
    for (std::size_t at = 0; at < bytes.size();) {
        const auto [code, end] = code_point_at(bytes, at);
        if (is_cased(code) && is_capital(code) != (wanted == LetterCase::upper)) return false;
        found = found || is_cased(code);
        at = end;
    }
    return found;
}

}  // namespace lanewise::llm::jinja
