#include "llm/jinja/variables.hpp"

#include <algorithm>

namespace lanewise::llm::jinja {
namespace {

using formats::JsonValue;

/// What is left of each trusted path that leads here, with a slash after every part. An empty one has arrived.
using Paths = std::vector<std::string_view>;

Paths paths_below(const Paths& paths, std::string_view key) {
    Paths below;
    for (const std::string_view path : paths) {
        const std::string_view part = path.substr(0, path.find('/'));
        if (!path.empty() && (part == "*" || part == key)) below.push_back(path.substr(part.size() + 1));
    }
    return below;
}

void allow_for(std::size_t values, std::size_t bytes) {
    budget->step_limit =
        std::min(max_steps, budget->step_limit + values * steps_per_input_value + bytes * steps_per_input_byte);
    budget->memory_limit = std::min(max_memory, budget->memory_limit + (values * 16 + bytes) * memory_per_input_byte);
}

Value import_value(const JsonValue& json, const Paths& paths) {
    const Nesting nesting(max_value_depth);
    allow_for(1, 0);
    if (const auto* boolean = json.as<bool>()) return *boolean;
    if (const auto* integer = json.as<std::int64_t>()) return *integer;
    if (const auto* real = json.as<double>()) return *real;
    if (const auto* string = json.as<std::string>()) {
        allow_for(0, string->size());
        return std::ranges::any_of(paths, &std::string_view::empty) ? Text::literal(*string) : Text::borrowed(*string);
    }
    if (const auto* array = json.as<JsonValue::Array>()) {
        Values items;
        for (const JsonValue& item : *array)
            items.push_back(import_value(item, paths_below(paths, std::to_string(items.size()))));
        return Value::sequence(std::move(items));
    }
    if (const auto* object = json.as<JsonValue::Object>()) {
        auto dictionary = make_object<Dictionary>();
        for (const auto& [key, member] : *object) {
            allow_for(0, key.size());
            dictionary->set(Text::borrowed(key), import_value(member, paths_below(paths, key)));
        }
        return {Kind::dictionary, std::move(dictionary)};
    }
    return Value::none();
}

}  // namespace

Value import_variables(const JsonValue& variables, std::span<const std::string_view> trusted_paths) {
    if (variables.as<JsonValue::Object>() == nullptr) reject({"the variables must be an object"});
    std::vector<std::string> terminated;
    for (const std::string_view path : trusted_paths) terminated.push_back(std::string(path) + '/');
    return import_value(variables, Paths(terminated.begin(), terminated.end()));
}

}  // namespace lanewise::llm::jinja
