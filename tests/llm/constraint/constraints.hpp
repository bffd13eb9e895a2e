#pragma once

#include "formats/json_value.hpp"
#include "llm/constraint/constraint.hpp"
#include "support/outcome.hpp"

namespace lanewise::test {

using formats::JsonValue;
using llm::Constraint;

inline Result<Constraint> constraint_of(std::string_view schema) {
    return Constraint::from_schema(must(JsonValue::parse(schema, "schema")));
}

inline bool accepts(Constraint constraint, std::string_view document) {
    if (!constraint.allows(document)) return false;
    constraint.advance(document);
    return constraint.may_end();
}

inline std::string repeated(std::string_view part, std::size_t count) {
    std::string whole;
    while (count-- > 0) whole += part;
    return whole;
}

}  // namespace lanewise::test
