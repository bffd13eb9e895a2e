#include "llm/constraint/schema.hpp"

#include "formats/json_text.hpp"
#include "llm/constraint/pattern.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lanewise::llm::schemas {
namespace {

/// Checks what a JsonValue that was built, and not parsed, could get wrong, and the limits of size.
class SizeCheck {
public:
    Result<void> check(const JsonValue& value, std::size_t depth) {
        if (depth > max_schema_nesting) return beyond("nests too deep", max_schema_nesting);
        if (++values_ > max_schema_values) return beyond("has too many values", max_schema_values);
        if (!std::isfinite(value.number().value_or(0))) {
            return failure(ErrorKind::invalid_argument, "the schema has a number that is not finite");
        }
        if (const auto* string = value.as<std::string>()) return check_text(*string);
        if (const auto* array = value.as<JsonValue::Array>()) {
            for (const JsonValue& element : *array) LW_TRY(check(element, depth + 1));
        } else if (const auto* object = value.as<JsonValue::Object>()) {
            for (const auto& [key, member] : *object) {
                LW_TRY(check_text(key));
                LW_TRY(check(member, depth + 1));
            }
        }
        return {};
    }

private:
    static Result<void> beyond(std::string_view what, std::size_t limit) {
        return failure(ErrorKind::unsupported, "the schema {}; the limit is {}", what, limit);
    }

    Result<void> check_text(std::string_view bytes) {
        bytes_ += bytes.size();
        if (bytes_ > max_schema_bytes) return beyond("has too many bytes of text", max_schema_bytes);
        if (formats::valid_utf8_length(bytes) == bytes.size()) return {};
        return failure(ErrorKind::invalid_argument, "the schema has text that is not UTF-8");
    }

    std::size_t values_ = 0;
    std::size_t bytes_ = 0;
};

/// The keys of a JSON Pointer in a URI's fragment (RFC 6901). Needs: it is empty or begins with a slash.
std::vector<std::string> pointer_keys(std::string_view fragment) {
    std::vector<std::string> keys;
    bool after_tilde = false;
    for (std::size_t index = 0; index < fragment.size(); ++index) {
        char byte = fragment[index];
        if (byte == '%' && index + 2 < fragment.size()) {
            const auto high = hexadecimal_digit(fragment[index + 1]), low = hexadecimal_digit(fragment[index + 2]);
            if (high && low) {
                byte = static_cast<char>(*high << 4 | *low);
                index += 2;
            }
        }
        if (byte == '/') {
            keys.emplace_back();
        } else if (after_tilde && (byte == '0' || byte == '1')) {
            keys.back().back() = byte == '0' ? '~' : '/';
        } else {
            keys.back() += byte;
        }
        after_tilde = byte == '~';
    }
    return keys;
}

const JsonValue* child_of(const JsonValue& value, const std::string& key) {
    const auto* array = value.as<JsonValue::Array>();
    if (array == nullptr) return value.find(key);
    std::size_t index = 0;
    std::from_chars(key.data(), key.data() + key.size(), index);
    return std::to_string(index) == key && index < array->size() ? &(*array)[index] : nullptr;
}

/// A schema with an $id of its own is where the references inside it start.
Source entered(Source source) {
    const auto* name = (*source.json)["$id"].as<std::string>();
    return name != nullptr && !name->empty() && !name->starts_with('#') ? Source{source.json, source.json} : source;
}

void add_scalar(Scalars& scalars, const JsonValue& value) {
    scalars.emplace(value.dump(), &value);
    const double* real = value.as<double>();
    if (real != nullptr && type_of(value) == integers && *real >= -0x1p63 && *real < 0x1p63) {
        scalars.emplace(std::to_string(static_cast<std::int64_t>(*real)), &value);
    }
}

}  // namespace

Types type_of(const JsonValue& value) {
    if (const std::optional<double> number = value.number())
        return *number == std::floor(*number) ? integers : fractions;
    if (value.as<bool>() != nullptr) return booleans;
    if (value.as<std::string>() != nullptr) return strings;
    if (value.as<JsonValue::Array>() != nullptr) return arrays;
    return value.is_null() ? nulls : objects;
}

Real real_of(const JsonValue& number) {
    const auto* whole = number.as<std::int64_t>();
    return whole != nullptr ? static_cast<Real>(*whole) : *number.as<double>();
}

std::string Schema::path() const { return parent != nullptr ? parent->path() + step : step; }

std::unexpected<Error> Schema::fault(ErrorKind kind, std::string_view message) const {
    return failure(kind, "schema at {}: {}", path(), message);
}

Result<const Schema*> SchemaSet::read(const JsonValue& root) {
    LW_TRY(SizeCheck().check(root, 0));
    const Schema* first = subschema({&root, &root}, nullptr, "#");
    for (std::size_t index = 0; index < unread_.size(); ++index) {
        const auto [source, schema] = unread_[index];
        LW_TRY(read_keywords(entered(source), *schema, *this));
    }
    return first;
}

Schema& SchemaSet::add(const Schema* parent, std::string step) {
    return schemas_.emplace_back(parent, std::move(step));
}

const Schema* SchemaSet::subschema(Source source, const Schema* parent, std::string step) {
    const Schema*& known = known_[source.json];
    if (known == nullptr) known = unread_.emplace_back(source, &add(parent, std::move(step))).second;
    return known;
}

Result<const Schema*> SchemaSet::referred(std::string_view reference, const JsonValue& resource) {
    const std::string name = formats::printable(reference);
    if (reference != "#" && !reference.starts_with("#/")) {
        return failure(ErrorKind::unsupported, "'{}' is not supported; use a local pointer such as #/$defs/name", name);
    }
    Source source{&resource, &resource};
    for (const std::string& key : pointer_keys(reference.substr(1))) {
        if (const auto* object = source.json->as<JsonValue::Object>()) LW_TRY(budget_.spend(2 * object->size()));
        source = entered(source);
        source.json = child_of(*source.json, key);
        if (source.json == nullptr) return failure(ErrorKind::invalid_argument, "there is nothing at '{}'", name);
    }
    return subschema(source, nullptr, name);
}

const Schema* SchemaSet::one_of_values(std::span<const JsonValue> values, const Schema& parent) {
    Schemas branches;
    Schema* scalars = nullptr;
    for (const JsonValue& value : values) {
        const bool is_scalar = (type_of(value) & (arrays | objects)) == 0;
        Schema& branch = is_scalar && scalars != nullptr ? *scalars : add(&parent, {});
        if (&branch != scalars) {
            branches.push_back(&branch);
            branch.has_details = true;
            branch.types = 0;
        }
        branch.types |= type_of(value);
        if (is_scalar) {
            scalars = &branch;
            add_scalar(branch.scalars ? *branch.scalars : branch.scalars.emplace(), value);
        } else if (const auto* array = value.as<JsonValue::Array>()) {
            branch.least_items = branch.most_items = array->size();
            for (const JsonValue& element : *array) branch.prefix_items.push_back(one_of_values({&element, 1}, parent));
        } else {
            for (const auto& [key, member] : *value.as<JsonValue::Object>()) {
                branch.required.push_back(key);
                branch.properties.emplace(key, one_of_values({&member, 1}, parent));
            }
            branch.property_order = branch.required;
            branch.additional_properties = one_of_values({}, parent);
        }
    }
    if (branches.size() == 1) return branches[0];
    Schema& any = add(&parent, {});
    any.choices.push_back({&any, std::move(branches)});
    return &any;
}

Result<std::shared_ptr<const Automaton>> SchemaSet::automaton(const std::string& pattern) {
    std::shared_ptr<const Automaton>& known = automata_[pattern];
    if (!known) known = std::make_shared<const Automaton>(LW_TRY(compile_pattern(pattern, budget_)));
    return known;
}

}  // namespace lanewise::llm::schemas
