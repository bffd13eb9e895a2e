#pragma once
// A schema in the form that is matched. A rule is what a value may be: any of its shapes, each of one JSON type.

#include "formats/json_value.hpp"
#include "llm/constraint/number_shape.hpp"
#include "llm/constraint/string_shape.hpp"

#include <algorithm>
#include <variant>

namespace lanewise::llm::schemas {

using RuleIndex = std::uint32_t;
using ShapeIndex = std::uint32_t;

/// In ascending order of their bytes.
using Spellings = std::vector<std::string>;

/// null, true, false and the scalars of enum and const.
struct LiteralShape {
    Spellings spellings;
    std::vector<formats::JsonValue> values;  ///< One a spelling.
};

struct ArrayShape {
    std::vector<RuleIndex> items;  ///< The last is also for all later ones.
    std::uint32_t least = 0;
    std::uint32_t most = unbounded;

    [[nodiscard]] RuleIndex item(std::size_t index) const { return items[std::min(index, items.size() - 1)]; }
};

struct ObjectShape {
    struct Property {
        RuleIndex rule;
        std::uint32_t next_required;  ///< This property or a later one, or else the number of properties.
    };

    std::vector<Property> properties;  ///< In the order in which they are written.
    Spellings keys;
    std::vector<std::uint32_t> property_of_key;
    /// What the schema admits under any other key, whether or not such keys are written.
    RuleIndex others = 0;
    /// The other keys that may be written, after the properties.
    std::optional<StringShape> other_keys;

    // An index that is the number of properties stands for the others.
    [[nodiscard]] RuleIndex member(std::size_t index) const {
        return index < properties.size() ? properties[index].rule : others;
    }
    [[nodiscard]] std::size_t next_required(std::size_t index) const {
        return index < properties.size() ? properties[index].next_required : properties.size();
    }
    [[nodiscard]] bool is_required(std::size_t index) const {
        return index < properties.size() && properties[index].next_required == index;
    }
};

struct Shape {
    std::variant<LiteralShape, NumberShape, StringShape, ArrayShape, ObjectShape> form;
    /// The nesting of its shallowest value, or `unbounded` where no document has room for one.
    std::uint32_t depth = unbounded;

    template <class T>
    [[nodiscard]] const T* as() const {
        return std::get_if<T>(&form);
    }
};

struct Rule {
    std::vector<ShapeIndex> shapes;   ///< Ascending.
    std::uint32_t depth = unbounded;  ///< The least of its shapes'.
};

struct Grammar {
    std::vector<Rule> rules;  ///< The first is the document's.
    std::vector<Shape> shapes;
};

/// Guarantees: the first rule has a value.
Result<Grammar> compile_grammar(const formats::JsonValue& schema);

}  // namespace lanewise::llm::schemas
