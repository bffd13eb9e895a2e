#include "llm/constraint/exclusion.hpp"

#include "llm/constraint/schema.hpp"

namespace lanewise::llm::schemas {
namespace {

/// The number of properties where the key is none of theirs.
std::size_t property_with(const ObjectShape& object, const std::string& key) {
    const auto found = std::ranges::lower_bound(object.keys, key);
    if (found == object.keys.end() || *found != key) return object.properties.size();
    return object.property_of_key[found - object.keys.begin()];
}

}  // namespace

Result<bool> Exclusion::shape_avoids(ShapeIndex written, RuleIndex rule, std::uint32_t depth) {
    LW_TRY(budget_.spend(1 + grammar_.rules[rule].shapes.size()));
    const Shape& shape = grammar_.shapes[written];
    if (shape.depth == unbounded) return true;
    for (const ShapeIndex index : grammar_.rules[rule].shapes) {
        const Shape& other = grammar_.shapes[index];
        if (other.depth != unbounded && !LW_TRY(are_apart(shape, other, depth))) return false;
    }
    return true;
}

Result<bool> Exclusion::rule_avoids(RuleIndex written, RuleIndex rule, std::uint32_t depth) {
    LW_TRY(budget_.spend(16));
    if (depth > max_document_nesting) return false;
    // A pair that is met again inside itself counts as not proved.
    const auto [known, is_new] = known_.try_emplace({written, rule}, false);
    if (!is_new) return known->second;
    for (const ShapeIndex shape : grammar_.rules[written].shapes) {
        if (!LW_TRY(shape_avoids(shape, rule, depth))) return false;
    }
    return known->second = true;
}

Result<bool> Exclusion::are_apart(const Shape& written, const Shape& other, std::uint32_t depth) {
    if (const auto* literals = written.as<LiteralShape>()) return are_apart(*literals, other);
    if (const auto* literals = other.as<LiteralShape>()) return are_apart(*literals, written);
    if (written.form.index() != other.form.index()) return true;
    if (const auto* number = written.as<NumberShape>()) return !number->overlaps(*other.as<NumberShape>());
    if (const auto* string = written.as<StringShape>()) {
        return LW_TRY(string->common_with(*other.as<StringShape>(), budget_)).is_empty();
    }
    if (const auto* array = written.as<ArrayShape>()) return are_apart(*array, *other.as<ArrayShape>(), depth + 1);
    return are_apart(*written.as<ObjectShape>(), *other.as<ObjectShape>(), depth + 1);
}

Result<bool> Exclusion::are_apart(const LiteralShape& literals, const Shape& other) {
    for (std::size_t index = 0; index < literals.values.size(); ++index) {
        const JsonValue& value = literals.values[index];
        LW_TRY(budget_.spend(4 + literals.spellings[index].size() / 2));
        if (const auto* others = other.as<LiteralShape>()) {
            if (std::ranges::binary_search(others->spellings, literals.spellings[index])) return false;
        } else if (const auto* number = other.as<NumberShape>()) {
            if (value.number() && number->admits(real_of(value))) return false;
        } else if (const auto* string = other.as<StringShape>()) {
            if (type_of(value) == strings && string->admits(*value.as<std::string>())) return false;
        }
    }
    return true;
}

Result<bool> Exclusion::are_apart(const ArrayShape& written, const ArrayShape& other, std::uint32_t depth) {
    const std::size_t least = std::max(written.least, other.least);
    if (least > std::min(written.most, other.most)) return true;
    for (std::size_t index = 0; index < std::min(least, std::max(written.items.size(), other.items.size())); ++index) {
        if (LW_TRY(rule_avoids(written.item(index), other.item(index), depth))) return true;
    }
    return false;
}

/// A key that either requires must be in a value of both, so one such key whose rules are apart is enough.
Result<bool> Exclusion::are_apart(const ObjectShape& written, const ObjectShape& other, std::uint32_t depth) {
    for (const ObjectShape* object : {&written, &other}) {
        for (std::size_t index = 0; index < object->keys.size(); ++index) {
            const std::string& key = object->keys[index];
            LW_TRY(budget_.spend(1 + key.size() / 4));
            if (!object->is_required(object->property_of_key[index])) continue;
            const std::size_t property = property_with(written, key);
            if (property == written.properties.size() && !written.other_keys) return true;
            if (LW_TRY(rule_avoids(written.member(property), other.member(property_with(other, key)), depth)))
                return true;
        }
    }
    return false;
}

}  // namespace lanewise::llm::schemas
