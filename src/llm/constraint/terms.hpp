#pragma once
// Multiplies out $ref, allOf, anyOf and oneOf at one value, into alternatives that have none of them.

#include "llm/constraint/schema.hpp"

namespace lanewise::llm::schemas {

/// The branch of a oneOf that a term took. Its values must match no other.
struct Pick {
    const Choice* choice;
    std::size_t branch;

    bool operator==(const Pick&) const = default;
};

/// The values of these types that keep the details of all the parts.
struct Term {
    Types types = all_types;
    Schemas parts;  ///< In the order in which their properties are written.
    std::vector<Pick> picks;
};

using Terms = std::vector<Term>;

class TermExpander {
public:
    explicit TermExpander(Budget& budget) : budget_(budget) {}

    /// The values that are valid under all of `schemas`, with oneOf read as anyOf.
    Result<Terms> expand(const Schemas& schemas);

private:
    Result<const Terms*> terms_of(const Schema& schema, std::size_t depth);
    Result<Terms> terms_of(const Choice& choice, std::size_t depth);
    Result<Terms> product(const Terms& left, const Terms& right);
    Result<void> append(Terms& terms, Term term);

    Budget& budget_;
    /// Absent while it is being expanded.
    std::map<const Schema*, std::optional<Terms>> known_;
};

}  // namespace lanewise::llm::schemas
