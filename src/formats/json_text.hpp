#pragma once
// Makes arbitrary bytes safe to print.

#include <string>
#include <string_view>

namespace lanewise::formats {

/// A JSON string, with its quotes. Invalid UTF-8 becomes U+FFFD, and whatever steers a terminal is escaped.
std::string json_string(std::string_view bytes);

/// A name from a file, for a message or a table: escaped as in JSON, with no quotes, and cut short after 200 bytes.
std::string printable(std::string_view bytes);

/// How many of the first bytes are well-formed UTF-8.
std::size_t valid_utf8_length(std::string_view bytes);

}  // namespace lanewise::formats
