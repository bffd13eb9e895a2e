#pragma once
// Turns `pattern` and `format` into automata.

#include "llm/constraint/automaton.hpp"

namespace lanewise::llm::schemas {

/// Accepts the texts in which the pattern matches anywhere. Needs: well-formed UTF-8.
Result<Automaton> compile_pattern(std::string_view pattern, Budget& budget);

/// Absent for a format that is only an annotation.
std::optional<std::string> pattern_of_format(std::string_view format);

}  // namespace lanewise::llm::schemas
