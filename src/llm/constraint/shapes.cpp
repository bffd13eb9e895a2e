#include "llm/constraint/shapes.hpp"

#include "formats/json_text.hpp"

namespace lanewise::llm::schemas {
namespace {

Interval interval_of(const Term& term) {
    Interval interval;
    for (const Schema* part : term.parts) interval.intersect(part->interval);
    return interval;
}

/// An error about a term is placed at its first part.
template <class T>
Result<T> placed_at(const Term& term, Result<T> result) {
    return term.parts.empty() ? std::move(result) : term.parts[0]->placed(std::move(result));
}

/// Listing properties, with no word on others, means that no others are wanted.
bool writes_other_keys(const Term& term) {
    return std::ranges::any_of(term.parts, &Schema::additional_properties) ||
           std::ranges::none_of(term.parts, &Schema::lists_properties);
}

bool forbids_other_keys(const Schema* part) {
    return part->additional_properties != nullptr && part->additional_properties->types == 0 &&
           !part->additional_properties->nullable;
}

LiteralShape literal_shape(const Scalars& scalars, Types types) {
    LiteralShape shape;
    for (const auto& [spelling, value] : scalars) {
        if ((type_of(*value) & types) == 0) continue;
        shape.spellings.push_back(spelling);
        shape.values.push_back(*value);
    }
    return shape;
}

}  // namespace

RuleIndex RuleNumbers::number_of(const Schemas& schemas) {
    const auto [number, is_new] = numbers_.try_emplace(schemas, schemas_.size());
    if (is_new) schemas_.push_back(&number->first);
    return number->second;
}

Result<std::vector<Shape>> ShapeBuilder::shapes_of(const Term& term) {
    static const JsonValue null, yes = true, no = false;
    static const Scalars words{{"false", &no}, {"null", &null}, {"true", &yes}};

    std::vector<Shape> shapes;
    const std::optional<Scalars> listed = LW_TRY(listed_scalars(term));
    LiteralShape literals = literal_shape(listed ? *listed : words, term.types);
    if (!literals.values.empty()) shapes.push_back({std::move(literals)});
    if (listed) return shapes;

    if ((term.types & numbers) != 0) {
        const bool only_integers = (term.types & fractions) == 0;
        const NumberShape number = LW_TRY(placed_at(term, NumberShape::make(interval_of(term), only_integers)));
        if (!number.is_empty()) shapes.push_back({number});
    }
    if ((term.types & strings) != 0) {
        StringShape string = LW_TRY(string_shape(term));
        if (!string.is_empty()) shapes.push_back({std::move(string)});
    }
    if ((term.types & arrays) != 0) {
        ArrayShape array = LW_TRY(array_shape(term));
        if (array.least <= array.most) shapes.push_back({std::move(array)});
    }
    if ((term.types & objects) != 0) shapes.push_back({LW_TRY(object_shape(term))});
    return shapes;
}

Result<StringShape> ShapeBuilder::string_shape(const Term& term) {
    std::shared_ptr<const Automaton> automaton = any_text_;
    std::uint32_t least = 0, most = unbounded;
    for (const Schema* part : term.parts) {
        least = std::max(least, part->least_length);
        most = std::min(most, part->most_length);
        for (const std::shared_ptr<const Automaton>& pattern : part->patterns) {
            automaton = automaton == any_text_ ? pattern
                                               : std::make_shared<const Automaton>(
                                                     LW_TRY(part->placed(intersection(*automaton, *pattern, budget_))));
        }
    }
    return placed_at(term, StringShape::make(std::move(automaton), least, most, budget_));
}

/// What is left of enum and const by all the other keywords. Absent where there is neither.
Result<std::optional<Scalars>> ShapeBuilder::listed_scalars(const Term& term) {
    const auto first = std::ranges::find_if(term.parts, [](const Schema* part) { return part->scalars.has_value(); });
    if (first == term.parts.end()) return std::nullopt;
    const StringShape string = LW_TRY(string_shape(term));
    const Interval interval = interval_of(term);
    Scalars kept;
    for (const auto& [spelling, value] : *(*first)->scalars) {
        LW_TRY(budget_.spend((32 + spelling.size()) * term.parts.size()));
        const Types type = type_of(*value) & term.types;
        const auto lists_it = [&](const Schema* part) { return !part->scalars || part->scalars->contains(spelling); };
        if (type == 0 || !std::ranges::all_of(term.parts, lists_it)) continue;
        if (type == strings && !string.admits(*value->as<std::string>())) continue;
        if ((type & numbers) == 0 || interval.holds(real_of(*value))) kept.emplace(spelling, value);
    }
    return kept;
}

Result<ArrayShape> ShapeBuilder::array_shape(const Term& term) {
    ArrayShape shape;
    std::size_t prefix_length = 0;
    for (const Schema* part : term.parts) {
        shape.least = std::max(shape.least, part->least_items);
        shape.most = std::min(shape.most, part->most_items);
        prefix_length = std::max(prefix_length, part->prefix_items.size());
    }
    for (std::size_t index = 0; index <= prefix_length; ++index) {
        LW_TRY(budget_.spend(48 + 2 * term.parts.size()));
        Schemas schemas;
        for (const Schema* part : term.parts) {
            const Schema* item = index < part->prefix_items.size() ? part->prefix_items[index] : part->items;
            if (item != nullptr) schemas.push_back(item);
        }
        shape.items.push_back(rules_.number_of(schemas));
    }
    return shape;
}

Result<ShapeBuilder::Keys> ShapeBuilder::admitted_keys(const Term& term) {
    Schemas schemas;
    for (const Schema* part : term.parts) {
        if (part->property_names != nullptr) schemas.push_back(part->property_names);
    }
    Terms terms = LW_TRY(expander_.expand(schemas));
    std::erase_if(terms, [](const Term& each) { return (each.types & strings) == 0; });
    if (terms.empty()) return Keys{.listed{std::in_place}};
    if (terms.size() > 1 || !terms[0].picks.empty()) {
        return schemas[0]->fault(ErrorKind::unsupported, "'propertyNames' is not supported with 'anyOf' or 'oneOf'");
    }
    terms[0].types = strings;
    const std::optional<Scalars> scalars = LW_TRY(listed_scalars(terms[0]));
    if (!scalars) return Keys{.shape = LW_TRY(string_shape(terms[0]))};
    std::vector<std::string_view> listed;
    for (const auto& [spelling, value] : *scalars) listed.push_back(*value->as<std::string>());
    std::ranges::sort(listed);
    return Keys{std::move(listed)};
}

/// With no name, the rule for the keys that no part names.
Result<RuleIndex> ShapeBuilder::member_rule(const Term& term, std::optional<std::string_view> name) {
    LW_TRY(budget_.spend((64 + name.value_or("").size()) * (1 + term.parts.size())));
    Schemas schemas;
    for (const Schema* part : term.parts) {
        const auto found = name ? part->properties.find(*name) : part->properties.end();
        const Schema* member = found != part->properties.end() ? found->second : part->additional_properties;
        if (member != nullptr) schemas.push_back(member);
    }
    return rules_.number_of(schemas);
}

Result<ObjectShape> ShapeBuilder::object_shape(const Term& term) {
    const Keys keys = LW_TRY(admitted_keys(term));
    const bool writes_others = writes_other_keys(term) && std::ranges::none_of(term.parts, forbids_other_keys);

    std::vector<std::string_view> names;
    std::map<std::string, std::uint32_t> indices;
    const auto index_of = [&](std::string_view name) -> Result<std::uint32_t> {
        LW_TRY(budget_.spend(32 + 4 * name.size()));
        const auto [index, is_new] = indices.try_emplace(formats::json_string(name), names.size());
        if (is_new) names.push_back(name);
        return index->second;
    };
    for (const Schema* part : term.parts) {
        for (const std::string_view name : part->property_order) std::ignore = LW_TRY(index_of(name));
    }
    std::vector<std::uint32_t> required;
    for (const Schema* part : term.parts) {
        for (const std::string_view name : part->required) required.push_back(LW_TRY(index_of(name)));
    }
    if (writes_others && keys.listed) {
        for (const std::string_view name : *keys.listed) std::ignore = LW_TRY(index_of(name));
    }
    required.push_back(names.size());
    std::ranges::sort(required);

    ObjectShape shape;
    for (const std::string_view name : names) {
        const bool is_admitted =
            keys.listed ? std::ranges::binary_search(*keys.listed, name) : keys.shape->admits(name);
        shape.properties.push_back({is_admitted ? LW_TRY(member_rule(term, name)) : rules_.number_of({&nothing_}),
                                    *std::ranges::lower_bound(required, shape.properties.size())});
    }
    for (const auto& [key, index] : indices) {
        shape.keys.push_back(key);
        shape.property_of_key.push_back(index);
    }
    shape.others = LW_TRY(member_rule(term, std::nullopt));
    if (writes_others && keys.shape) {
        auto unnamed = std::make_shared<const Automaton>(LW_TRY(any_text_but(names, budget_)));
        StringShape other_keys = LW_TRY(StringShape::make(std::move(unnamed), 0, unbounded, budget_));
        if (std::ranges::any_of(term.parts, &Schema::property_names)) {
            other_keys = LW_TRY(placed_at(term, other_keys.common_with(*keys.shape, budget_)));
        }
        if (!other_keys.is_empty()) shape.other_keys = std::move(other_keys);
    }
    return shape;
}

}  // namespace lanewise::llm::schemas
