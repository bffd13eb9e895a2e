#include "formats/gltf/fields.hpp"

#include "message/message.hpp"

#include <algorithm>

namespace lanewise::formats::gltf {

Result<std::vector<Json>> list_at(const Json& parent, std::string_view key) {
    const std::optional<Json> member = parent.find(key);
    return member ? member->elements() : std::vector<Json>();
}

Result<std::vector<Json>> objects_at(const Json& parent, std::string_view key) {
    std::vector<Json> objects = LW_TRY(list_at(parent, key));
    for (const Json& object : objects) {
        if (!object.is_object()) return object.mismatch("an object");
    }
    return objects;
}

std::optional<Json> extension_of(const Json& parent, std::string_view name) {
    const std::optional<Json> extensions = parent.find("extensions");
    return extensions ? extensions->find(name) : std::nullopt;
}

Result<std::uint32_t> as_index(const Json& value, std::size_t count, std::string_view plural) {
    const auto index = LW_TRY(value.as<std::uint32_t>());
    if (index < count) return index;
    return failure(ErrorKind::bad_data, "{}, which is out of range: the number of {} is {}", value.statement(), plural,
                   count);
}

Result<std::optional<std::uint32_t>> index_at(const Json& parent, std::string_view key, std::size_t count,
                                              std::string_view plural) {
    const std::optional<Json> member = parent.find(key);
    if (!member) return std::nullopt;
    return LW_TRY(as_index(*member, count, plural));
}

Result<std::vector<std::uint32_t>> indices_at(const Json& parent, std::string_view key, std::size_t count,
                                              std::string_view plural) {
    const std::vector<Json> elements = LW_TRY(list_at(parent, key));
    std::vector<std::uint32_t> indices;
    indices.reserve(elements.size());
    for (const Json& element : elements) indices.push_back(LW_TRY(as_index(element, count, plural)));
    return indices;
}

Result<std::size_t> as_choice(const Json& value, std::initializer_list<std::string_view> names) {
    const auto* found = std::ranges::find(names, LW_TRY(value.as<std::string_view>()));
    if (found != names.end()) return found - names.begin();
    std::string choices;
    for (const std::string_view name : names) choices += text("{}{}", choices.empty() ? "one of " : ", ", name);
    return value.mismatch(choices);
}

Result<float> as_float(const Json& value) {
    const auto number = LW_TRY(value.as<double>());
    // The largest float, printed to a few digits as "no limit", reads back a little above itself.
    constexpr double largest = std::numeric_limits<float>::max();
    if (std::abs(number) > largest * 1.001) return value.mismatch("within the range of a 32-bit float");
    return static_cast<float>(std::clamp(number, -largest, largest));
}

Result<void> read_field(const Json& parent, std::string_view key, bool& value) {
    value = LW_TRY(parent.get_or(key, value));
    return {};
}

Result<void> read_field(const Json& parent, std::string_view key, float& value) {
    if (const std::optional<Json> member = parent.find(key)) value = LW_TRY(as_float(*member));
    return {};
}

Result<void> read_field(const Json& parent, std::string_view key, std::string& value) {
    if (const std::optional<Json> member = parent.find(key)) value = LW_TRY(member->as<std::string_view>());
    return {};
}

Result<void> read_field(const Json& parent, std::string_view key, std::vector<float>& values) {
    const std::vector<Json> elements = LW_TRY(list_at(parent, key));
    for (const Json& element : elements) values.push_back(LW_TRY(as_float(element)));
    return {};
}

Result<void> read_field(const Json& parent, std::string_view key, std::span<float> values) {
    const std::optional<Json> member = parent.find(key);
    if (!member) return {};
    const std::vector<Json> elements = LW_TRY(member->elements());
    if (elements.size() != values.size()) {
        return failure(ErrorKind::bad_data, "{} has {} elements, but should have {}", member->place(), elements.size(),
                       values.size());
    }
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = LW_TRY(as_float(elements[i]));
    return {};
}

}  // namespace lanewise::formats::gltf
