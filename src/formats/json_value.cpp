#include "formats/json_value.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::formats {

std::optional<double> JsonValue::number() const {
    if (const auto* whole = as<std::int64_t>()) return static_cast<double>(*whole);
    if (const auto* real = as<double>()) return *real;
    return std::nullopt;
}

const JsonValue* JsonValue::find(std::string_view key) const {
    const auto* object = as<Object>();
    if (object == nullptr) return nullptr;
    const auto found = std::ranges::find(*object, key, &Object::value_type::first);
    return found == object->end() ? nullptr : &found->second;
}

const JsonValue& JsonValue::operator[](std::string_view key) const {
    static const JsonValue null;
    const JsonValue* member = find(key);
    return member != nullptr ? *member : null;
}

void JsonValue::set(std::string_view key, JsonValue member) {
    Object& object = as<Object>() != nullptr ? *as<Object>() : value_.emplace<Object>();
    const auto found = std::ranges::find(object, key, &Object::value_type::first);
    (found != object.end() ? *found : object.emplace_back(key, nullptr)).second = std::move(member);
}

std::string JsonValue::dump() const {
    std::string out;
    write(out);
    return out;
}

void JsonValue::write(std::string& out) const {
    if (const auto* flag = as<bool>()) {
        out += *flag ? "true" : "false";
    } else if (const auto* whole = as<std::int64_t>()) {
        out += std::to_string(*whole);
    } else if (const auto* real = as<double>(); real != nullptr && std::isfinite(*real)) {
        const std::string digits = text("{}", *real);
        out.append(digits).append(digits.contains('.') || digits.contains('e') ? "" : ".0");
    } else if (const auto* string = as<std::string>()) {
        out += json_string(*string);
    } else if (const auto* array = as<Array>()) {
        out += '[';
        for (const JsonValue& element : *array) element.write(out.append(&element == array->data() ? "" : ","));
        out += ']';
    } else if (const auto* object = as<Object>()) {
        out += '{';
        for (const auto& [key, member] : *object) {
            member.write(out.append(&key == &object->front().first ? "" : ",").append(json_string(key)).append(":"));
        }
        out += '}';
    } else {
        out += "null";
    }
}

bool JsonValue::operator==(const JsonValue&) const = default;

}  // namespace lanewise::formats
