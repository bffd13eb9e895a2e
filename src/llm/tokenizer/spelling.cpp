#include "llm/tokenizer/spelling.hpp"

#include "llm/tokenizer/utf8.hpp"

#include <array>
#include <charconv>

namespace lanewise::llm {
namespace {

struct ByteAlphabet {
    std::array<char32_t, 256> character_of{};
    std::array<std::optional<std::uint8_t>, 512> byte_of{};
};

/// A byte that is visible in Latin-1 stands for itself. The others take the characters from U+0100 on, in order.
constexpr ByteAlphabet alphabet = [] {
    ByteAlphabet table;
    char32_t spare = 0x100;
    for (char32_t byte = 0; byte < 256; ++byte) {
        const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
        table.character_of[byte] = visible ? byte : spare++;
        table.byte_of[table.character_of[byte]] = static_cast<std::uint8_t>(byte);
    }
    return table;
}();

}  // namespace

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string replaced;
    for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        replaced.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    replaced += text;
    return replaced;
}

std::optional<std::uint8_t> byte_of_token(std::string_view spelling) {
    if (spelling.size() != 6 || !spelling.starts_with("<0x") || !spelling.ends_with('>')) return std::nullopt;
    std::uint8_t byte = 0;
    if (std::from_chars(&spelling[3], &spelling[5], byte, 16).ptr != &spelling[5]) return std::nullopt;
    return byte;
}

std::string to_byte_alphabet(std::string_view bytes) {
    std::string spelling;
    for (const char byte : bytes) spelling += to_utf8(alphabet.character_of[static_cast<unsigned char>(byte)]);
    return spelling;
}

std::optional<std::string> from_byte_alphabet(std::string_view spelling) {
    std::string bytes;
    while (!spelling.empty()) {
        const Character character = first_character(spelling);
        if (!character.valid || character.code >= alphabet.byte_of.size()) return std::nullopt;
        const std::optional<std::uint8_t> byte = alphabet.byte_of[character.code];
        if (!byte) return std::nullopt;
        bytes += static_cast<char>(*byte);
        spelling.remove_prefix(character.length);
    }
    return bytes;
}

}  // namespace lanewise::llm
