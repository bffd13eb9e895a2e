#pragma once
// Python's operators, and the sandbox's rules for attributes and items.

#include "llm/jinja/value.hpp"

#include <compare>

namespace lanewise::llm::jinja {

enum class Operator : std::uint8_t {
    add,
    subtract,
    multiply,
    divide,
    floor_divide,
    modulo,
    power,
    concatenate,
    equal,
    not_equal,
    less,
    less_equal,
    greater,
    greater_equal,
    in,
    not_in,
};

/// Needs: an operator from `add` to `concatenate`.
Value calculate(Operator operation, const Value& left, const Value& right);
Value negate(const Value& value);
/// Needs: `whole` has no fraction.
std::int64_t to_integer(double whole);

/// Needs: an operator from `equal` to `not_in`.
bool compare(Operator operation, const Value& left, const Value& right);
bool equal(const Value& left, const Value& right);
std::partial_ordering order(const Value& left, const Value& right);

/// `value.name`, which prefers a method to an item.
Value attribute_of(const Value& value, const Value& name);
/// `value[key]`, which prefers an item to a method.
Value item_of(const Value& value, const Value& key);
/// `value[start:stop:step]`, each of which may be none.
Value slice_of(const Value& value, const Value& start, const Value& stop, const Value& step);
std::size_t length_of(const Value& value);

}  // namespace lanewise::llm::jinja
