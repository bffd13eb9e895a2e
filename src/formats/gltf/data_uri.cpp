#include "formats/gltf/data_uri.hpp"

#include "formats/scene/linked_files.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <array>

namespace lanewise::formats::gltf {
namespace {

constexpr std::uint8_t base64_blank = 64;
constexpr std::uint8_t base64_invalid = 65;

constexpr std::array<std::uint8_t, 256> base64_digits = [] {
    std::array<std::uint8_t, 256> digits{};
    digits.fill(base64_invalid);
    std::uint8_t value = 0;
    for (const char digit : std::string_view("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")) {
        digits[digit] = value++;
    }
    digits['-'] = digits['+'];
    digits['_'] = digits['/'];
    for (const char blank : {' ', '\t', '\r', '\n'}) digits[blank] = base64_blank;
    return digits;
}();

bool equal_but_for_case(std::string_view text, std::string_view lower) {
    return std::ranges::equal(text, lower, {}, [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; });
}

Result<std::vector<std::byte>> decode_base64(std::string_view digits, const Json& uri) {
    digits = digits.substr(0, digits.find_last_not_of("= \t\r\n") + 1);
    std::vector<std::byte> bytes(digits.size() / 4 * 3 + 2);
    std::byte* to = bytes.data();
    std::uint32_t bits = 0;
    int held = 0;
    for (std::size_t at = 0; at < digits.size(); ++at) {
        const std::uint8_t digit = base64_digits[static_cast<std::uint8_t>(digits[at])];
        if (digit == base64_blank) continue;
        if (digit == base64_invalid) {
            return failure(ErrorKind::bad_data, "{} is not valid base64, at character {} of its data", uri.place(),
                           at + 1);
        }
        bits = bits << 6 | digit;
        held += 6;
        if (held < 8) continue;
        held -= 8;
        *to++ = static_cast<std::byte>(bits >> held);
    }
    bytes.resize(to - bytes.data());
    return bytes;
}

}  // namespace

bool is_data_uri(std::string_view uri) { return equal_but_for_case(uri.substr(0, 5), "data:"); }

Result<std::vector<std::byte>> decode_data_uri(const Json& uri) {
    const auto whole = LW_TRY(uri.as<std::string_view>());
    const std::size_t comma = whole.find(',');
    if (comma == whole.npos) return uri.mismatch("a data URI, with a comma before its data");
    std::string_view data = whole.substr(comma + 1);
    std::string unescaped;
    if (data.contains('%')) data = unescaped = percent_decoded(data);

    constexpr std::string_view mark = ";base64";
    if (comma >= mark.size() && equal_but_for_case(whole.substr(comma - mark.size(), mark.size()), mark)) {
        return decode_base64(data, uri);
    }
    return std::vector<std::byte>(std::from_range, std::as_bytes(std::span(data)));
}

}  // namespace lanewise::formats::gltf
