#pragma once
// Python's two ways to fill a pattern. The pattern's text and the strings put into it keep their trust.

#include "llm/jinja/builtins.hpp"

namespace lanewise::llm::jinja {

/// `pattern % values`
Text format_with_percent(const Value& pattern, const Value& values);
/// `pattern.format(arguments)`
Text format_with_braces(const Text& pattern, const Arguments& arguments);

/// As by C's "%.*f", where `type` is one of "eEfFgG".
std::string spell_with_precision(double number, char type, std::int64_t precision);

}  // namespace lanewise::llm::jinja
