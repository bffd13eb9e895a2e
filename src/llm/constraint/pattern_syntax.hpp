#pragma once
// Parses the regular expressions of ECMA-262, over code points and with no flags.

#include "llm/constraint/code_set.hpp"
#include "llm/constraint/limits.hpp"

namespace lanewise::llm::schemas {

struct Expression {
    enum class Kind : std::uint8_t { codes, sequence, either, repeat, start, end, ahead, not_ahead };

    Kind kind;
    CodeSet codes;
    std::vector<Expression> parts;
    std::uint32_t least = 0;  ///< Of a repeat.
    std::uint32_t most = 0;
};

/// Needs: well-formed UTF-8. Guarantees: the depth is within a small multiple of `max_pattern_nesting`.
Result<Expression> parse_pattern(std::string_view pattern, Budget& budget);

}  // namespace lanewise::llm::schemas
