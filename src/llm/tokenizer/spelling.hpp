#pragma once
// The ways in which vocabularies spell spaces and raw bytes as printable characters.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise::llm {

/// U+2581, SentencePiece's stand-in for a space.
inline constexpr std::string_view space_marker = "\xE2\x96\x81";

/// Needs: `from` is not empty.
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The byte that a token such as "<0x0A>" stands for.
std::optional<std::uint8_t> byte_of_token(std::string_view spelling);

/// GPT-2's alphabet of 256 characters, one a byte.
std::string to_byte_alphabet(std::string_view bytes);
/// Nothing if `spelling` has a character outside that alphabet.
std::optional<std::string> from_byte_alphabet(std::string_view spelling);

}  // namespace lanewise::llm
