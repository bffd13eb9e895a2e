// The keywords of JSON Schema 2020-12, with the older spellings of drafts 4 to 7 and OpenAPI 3.0.

#include "formats/json_text.hpp"
#include "llm/constraint/pattern.hpp"
#include "llm/constraint/schema.hpp"

#include <algorithm>

namespace lanewise::llm::schemas {
namespace {

constexpr std::pair<std::string_view, Types> type_names[] = {
    {"null", nulls},     {"boolean", booleans}, {"integer", integers}, {"number", numbers},
    {"string", strings}, {"array", arrays},     {"object", objects},
};

/// The validating keywords that are refused unless they ask for nothing, and the types that they apply to.
constexpr std::pair<std::string_view, Types> refused_keywords[] = {
    {"$dynamicRef", all_types},
    {"$recursiveRef", all_types},
    {"if", all_types},
    {"not", all_types},
    {"multipleOf", numbers},
    {"contains", arrays},
    {"uniqueItems", arrays},
    {"unevaluatedItems", arrays},
    {"dependencies", objects},
    {"dependentRequired", objects},
    {"dependentSchemas", objects},
    {"maxProperties", objects},
    {"minProperties", objects},
    {"patternProperties", objects},
    {"unevaluatedProperties", objects},
};

std::string pointer_step(std::string_view key) {
    std::string step = "/";
    for (const char byte : formats::printable(key)) step += byte == '~' ? "~0" : byte == '/' ? "~1" : std::string{byte};
    return step;
}

/// Its errors lack the place, which `read_keywords` adds.
class KeywordReader {
public:
    KeywordReader(Source source, Schema& schema, SchemaSet& set)
        : json_(*source.json), resource_(*source.resource), schema_(schema), set_(set) {}

    Result<void> read(std::string_view key, const JsonValue& value) {
        if (key == "type") return read_type(value);
        if (key == "nullable") {
            schema_.nullable = *LW_TRY(expect<bool>(value, "true or false"));
        } else if (key == "$ref") {
            const auto* reference = LW_TRY(expect<std::string>(value, "a string"));
            schema_.all_of.push_back(LW_TRY(set_.referred(*reference, resource_)));
        } else if (key == "const") {
            schema_.all_of.push_back(set_.one_of_values({&value, 1}, schema_));
        } else if (key == "enum") {
            schema_.all_of.push_back(set_.one_of_values(*LW_TRY(expect<JsonValue::Array>(value, "an array")), schema_));
        } else if (key == "allOf" || key == "anyOf" || key == "oneOf") {
            const Schemas branches = LW_TRY(children(key, value));
            if (branches.empty()) return should_be("an array that is not empty");
            if (key == "allOf") schema_.all_of.append_range(branches);
            if (key != "allOf") schema_.choices.push_back({&schema_, branches, key == "oneOf"});
        } else if (key == "not" && admits_all(value)) {
            schema_.types = 0;
        } else if (key == "multipleOf" && value.number() == 1) {
            schema_.types &= ~fractions;
        } else if (LW_TRY(read_number_keyword(key, value)) || LW_TRY(read_string_keyword(key, value)) ||
                   LW_TRY(read_array_keyword(key, value)) || LW_TRY(read_object_keyword(key, value))) {
            schema_.has_details = true;
        }
        return {};
    }

    /// Needs: every keyword has been read.
    [[nodiscard]] bool must_refuse(std::string_view key, const JsonValue& value) const {
        const auto* found = std::ranges::find(refused_keywords, key, &std::pair<std::string_view, Types>::first);
        if (found == std::end(refused_keywords) || (found->second & schema_.types) == 0) return false;
        if (key == "if") return json_.find("then") != nullptr || json_.find("else") != nullptr;
        if (key == "not") return value != false;
        if (key == "multipleOf") return value.number() != 1;
        if (key == "uniqueItems") return value != false && schema_.most_items > 1;
        if (key == "minProperties") return value.number() != 0;
        if (key.starts_with("unevaluated")) return !admits_all(value);
        if (key.starts_with("dependen") || key == "patternProperties") return value != JsonValue::Object();
        return true;
    }

private:
    static bool admits_all(const JsonValue& schema) { return schema == true || schema == JsonValue::Object(); }

    static std::unexpected<Error> should_be(std::string_view what) {
        return failure(ErrorKind::invalid_argument, "should be {}", what);
    }

    template <class T>
    static Result<const T*> expect(const JsonValue& value, std::string_view what) {
        if (value.as<T>() == nullptr) return should_be(what);
        return value.as<T>();
    }

    /// No document reaches a count that is cut down here.
    static Result<std::uint32_t> count(const JsonValue& value) {
        if (type_of(value) != integers || real_of(value) < 0) return should_be("an integer that is not negative");
        return static_cast<std::uint32_t>(std::min<Real>(real_of(value), unbounded));
    }

    static Result<std::uint32_t> least_count(const JsonValue& value) {
        const std::uint32_t least = LW_TRY(count(value));
        if (least <= max_least_count) return least;
        return failure(ErrorKind::unsupported, "is too large; the limit is {}", max_least_count);
    }

    const Schema* child(const JsonValue& value, std::string step) {
        return set_.subschema({&value, &resource_}, &schema_, std::move(step));
    }

    Result<Schemas> children(std::string_view key, const JsonValue& value) {
        Schemas schemas;
        for (const JsonValue& element : *LW_TRY(expect<JsonValue::Array>(value, "an array of schemas"))) {
            schemas.push_back(child(element, text("/{}/{}", key, schemas.size())));
        }
        return schemas;
    }

    Result<void> read_type(const JsonValue& value) {
        const auto* list = value.as<JsonValue::Array>();
        Types types = 0;
        for (const JsonValue& name : list != nullptr ? std::span(*list) : std::span(&value, 1)) {
            const auto* found = std::ranges::find(type_names, *LW_TRY(expect<std::string>(name, "the name of a type")),
                                                  &std::pair<std::string_view, Types>::first);
            if (found == std::end(type_names))
                return should_be("null, boolean, integer, number, string, array or object");
            types |= found->second;
        }
        schema_.types &= types;
        return {};
    }

    // Each of these says whether the keyword is one of its own.

    Result<bool> read_number_keyword(std::string_view key, const JsonValue& value) {
        const bool is_lower = key == "minimum" || key == "exclusiveMinimum";
        if (!is_lower && key != "maximum" && key != "exclusiveMaximum") return false;
        // In draft 4 an exclusive keyword is a flag on the plain one.
        const bool is_exclusive = key.starts_with("exclusive");
        if (is_exclusive && value.as<bool>() != nullptr) return true;
        if (!value.number()) return should_be("a number");
        Interval bound;
        (is_lower ? bound.lowest : bound.highest) = real_of(value);
        (is_lower ? bound.lacks_lowest : bound.lacks_highest) =
            is_exclusive || json_[is_lower ? "exclusiveMinimum" : "exclusiveMaximum"] == true;
        schema_.interval.intersect(bound);
        return true;
    }

    Result<bool> read_string_keyword(std::string_view key, const JsonValue& value) {
        if (key == "minLength") {
            schema_.least_length = LW_TRY(least_count(value));
        } else if (key == "maxLength") {
            schema_.most_length = LW_TRY(count(value));
        } else if (key == "pattern" || key == "format") {
            const std::string& given = *LW_TRY(expect<std::string>(value, "a string"));
            const std::optional<std::string> pattern = key == "pattern" ? given : pattern_of_format(given);
            if (!pattern) return false;
            schema_.patterns.push_back(LW_TRY(set_.automaton(*pattern)));
        } else {
            return false;
        }
        return true;
    }

    Result<bool> read_array_keyword(std::string_view key, const JsonValue& value) {
        // Up to draft 2019-09 an array of items is a prefix, and additionalItems is the rest.
        const auto items_are_prefix = [&] { return type_of(json_["items"]) == arrays; };
        if (key == "minItems") {
            schema_.least_items = LW_TRY(least_count(value));
        } else if (key == "maxItems") {
            schema_.most_items = LW_TRY(count(value));
        } else if (key == "prefixItems" && items_are_prefix()) {
            return failure(ErrorKind::invalid_argument, "cannot stand beside an array of 'items'");
        } else if (key == "prefixItems" || (key == "items" && items_are_prefix())) {
            schema_.prefix_items = LW_TRY(children(key, value));
        } else if (key == "items" || (key == "additionalItems" && items_are_prefix())) {
            schema_.items = child(value, pointer_step(key));
        } else {
            return false;
        }
        return true;
    }

    Result<bool> read_object_keyword(std::string_view key, const JsonValue& value) {
        if (key == "properties") {
            schema_.lists_properties = true;
            for (const auto& [name, member] : *LW_TRY(expect<JsonValue::Object>(value, "an object"))) {
                schema_.property_order.push_back(name);
                schema_.properties.emplace(name, child(member, "/properties" + pointer_step(name)));
            }
        } else if (key == "required") {
            for (const JsonValue& name : *LW_TRY(expect<JsonValue::Array>(value, "an array of strings"))) {
                schema_.required.push_back(*LW_TRY(expect<std::string>(name, "an array of strings")));
            }
        } else if (key == "additionalProperties") {
            schema_.additional_properties = child(value, pointer_step(key));
        } else if (key == "propertyNames") {
            schema_.property_names = child(value, pointer_step(key));
        } else {
            return false;
        }
        return true;
    }

    const JsonValue& json_;
    const JsonValue& resource_;
    Schema& schema_;
    SchemaSet& set_;
};

}  // namespace

Result<void> read_keywords(Source source, Schema& schema, SchemaSet& set) {
    if (const bool* admits = source.json->as<bool>()) {
        schema.types = *admits ? all_types : 0;
        return {};
    }
    const auto* keywords = source.json->as<JsonValue::Object>();
    if (keywords == nullptr) return schema.fault(ErrorKind::invalid_argument, "should be an object, true or false");
    KeywordReader reader(source, schema, set);
    for (const auto& [key, value] : *keywords) {
        const Result<void> read = reader.read(key, value);
        if (!read) return schema.fault(read.error().kind(), text("'{}': {}", key, read.error().message()));
    }
    for (const auto& [key, value] : *keywords) {
        if (reader.must_refuse(key, value))
            return schema.fault(ErrorKind::unsupported, text("'{}' is not supported", key));
    }
    return {};
}

}  // namespace lanewise::llm::schemas
