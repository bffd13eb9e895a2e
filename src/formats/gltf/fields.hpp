#pragma once
// Reads the kinds of member that glTF's objects have. An absent member leaves its default in place.

#include <lanewise/maths.hpp>

#include "formats/json.hpp"

#include <initializer_list>
#include <span>

namespace lanewise::formats::gltf {

/// The elements of an array, or none if it is absent.
Result<std::vector<Json>> list_at(const Json& parent, std::string_view key);
/// The same, for an array of objects.
Result<std::vector<Json>> objects_at(const Json& parent, std::string_view key);
std::optional<Json> extension_of(const Json& parent, std::string_view name);

/// An index into `count` things, which `plural` names for the error.
Result<std::uint32_t> as_index(const Json& value, std::size_t count, std::string_view plural);
Result<std::optional<std::uint32_t>> index_at(const Json& parent, std::string_view key, std::size_t count,
                                              std::string_view plural);
Result<std::vector<std::uint32_t>> indices_at(const Json& parent, std::string_view key, std::size_t count,
                                              std::string_view plural);

/// Where a string stands among `names`.
Result<std::size_t> as_choice(const Json& value, std::initializer_list<std::string_view> names);

/// Refuses a number beyond the range of a float.
Result<float> as_float(const Json& value);

Result<void> read_field(const Json& parent, std::string_view key, bool& value);
Result<void> read_field(const Json& parent, std::string_view key, float& value);
Result<void> read_field(const Json& parent, std::string_view key, std::string& value);
Result<void> read_field(const Json& parent, std::string_view key, std::vector<float>& values);
/// The array must be as long as `values`.
Result<void> read_field(const Json& parent, std::string_view key, std::span<float> values);

template <glm::length_t Length>
Result<void> read_field(const Json& parent, std::string_view key, glm::vec<Length, float>& value) {
    return read_field(parent, key, std::span<float>(&value.x, Length));
}

}  // namespace lanewise::formats::gltf
