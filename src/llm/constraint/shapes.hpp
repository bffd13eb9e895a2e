#pragma once
// Merges the parts of a term into one shape for each of its types.

#include "llm/constraint/grammar.hpp"
#include "llm/constraint/terms.hpp"

namespace lanewise::llm::schemas {

/// Numbers the rules as they are asked for. Each is the values that are valid under all of some schemas.
class RuleNumbers {
public:
    RuleIndex number_of(const Schemas& schemas);

    [[nodiscard]] std::size_t count() const { return schemas_.size(); }
    [[nodiscard]] const Schemas& schemas_of(RuleIndex rule) const { return *schemas_[rule]; }

private:
    std::map<Schemas, RuleIndex> numbers_;
    std::vector<const Schemas*> schemas_;
};

class ShapeBuilder {
public:
    ShapeBuilder(RuleNumbers& rules, TermExpander& expander, Budget& budget)
        : rules_(rules), expander_(expander), budget_(budget) {}

    /// Leaves out the shapes that are plainly empty. Their depths are not yet known.
    Result<std::vector<Shape>> shapes_of(const Term& term);

private:
    /// The keys that propertyNames admits: those listed, or else those of the shape.
    struct Keys {
        std::optional<std::vector<std::string_view>> listed;
        std::optional<StringShape> shape;
    };

    Result<StringShape> string_shape(const Term& term);
    Result<std::optional<Scalars>> listed_scalars(const Term& term);
    Result<ArrayShape> array_shape(const Term& term);
    Result<Keys> admitted_keys(const Term& term);
    Result<ObjectShape> object_shape(const Term& term);
    Result<RuleIndex> member_rule(const Term& term, std::optional<std::string_view> name);

    RuleNumbers& rules_;
    TermExpander& expander_;
    Budget& budget_;
    const Schema nothing_{.types = 0};
    const std::shared_ptr<const Automaton> any_text_ = std::make_shared<const Automaton>(any_text());
};

}  // namespace lanewise::llm::schemas
