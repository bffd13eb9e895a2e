#pragma once
// The algorithms of Python's str. Each byte keeps its trust, and padding is untrusted.

#include "llm/jinja/value.hpp"

namespace lanewise::llm::jinja {

enum class Side : std::uint8_t { left, right, both };

/// In linear time.
std::size_t find_bytes(std::string_view bytes, std::string_view wanted, std::size_t from = 0);
std::size_t find_last_bytes(std::string_view bytes, std::string_view wanted);

/// `characters` is a string, or none for white space.
Text strip(const Text& text, Side side, const Value& characters = Value::none());
/// `separator` is a string, or none for runs of white space. A negative `most` sets no limit.
Values split(const Text& text, const Value& separator, std::int64_t most, Side from);
Values split_lines(const Text& text, bool keep_ends);
Text replace(const Text& text, const Text& old, const Text& replacement, std::int64_t most);
/// `side` is where the fill goes.
Text pad(const Text& text, std::int64_t width, Side side, std::string_view fill = " ");
Text escape_html(const Text& text);

}  // namespace lanewise::llm::jinja
