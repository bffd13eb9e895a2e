#pragma once
// Proves that what one branch of a oneOf writes is invalid under another.

#include "llm/constraint/grammar.hpp"

#include <map>

namespace lanewise::llm::schemas {

/// Needs: the grammar's depths are known. Guarantees: true is a proof. False may only mean that none was found.
class Exclusion {
public:
    Exclusion(const Grammar& grammar, Budget& budget) : grammar_(grammar), budget_(budget) {}

    /// Whether no value that is written for the shape is valid under the rule.
    Result<bool> shape_avoids(ShapeIndex written, RuleIndex rule, std::uint32_t depth = 0);

private:
    Result<bool> rule_avoids(RuleIndex written, RuleIndex rule, std::uint32_t depth);
    Result<bool> are_apart(const Shape& written, const Shape& other, std::uint32_t depth);
    Result<bool> are_apart(const LiteralShape& literals, const Shape& other);
    Result<bool> are_apart(const ArrayShape& written, const ArrayShape& other, std::uint32_t depth);
    Result<bool> are_apart(const ObjectShape& written, const ObjectShape& other, std::uint32_t depth);

    const Grammar& grammar_;
    Budget& budget_;
    std::map<std::pair<RuleIndex, RuleIndex>, bool> known_;
};

}  // namespace lanewise::llm::schemas
