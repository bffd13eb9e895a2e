#pragma once
// JSON as a value that can be built, changed and written. To read a large file, use Json.

#include <lanewise/result.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace lanewise::formats {

class JsonValue {
public:
    using Array = std::vector<JsonValue>;
    /// In the order of the text. Keys are distinct.
    using Object = std::vector<std::pair<std::string, JsonValue>>;

    // NOLINTBEGIN(google-explicit-constructor): values are written as literals.
    JsonValue() = default;
    JsonValue(std::nullptr_t) {}
    JsonValue(bool value) : value_(value) {}
    JsonValue(std::integral auto value) : value_(static_cast<std::int64_t>(value)) {}
    JsonValue(double value) : value_(value) {}
    JsonValue(const char* value) : value_(std::string(value)) {}
    JsonValue(std::string_view value) : value_(std::string(value)) {}
    JsonValue(std::string value) : value_(std::move(value)) {}
    JsonValue(Array value) : value_(std::move(value)) {}
    JsonValue(Object value) : value_(std::move(value)) {}
    // NOLINTEND(google-explicit-constructor)

    /// Any JSON value, within Json's limits of size and nesting. Of repeated keys the last counts. An integer from 2^63
    /// up to 2^64 becomes a double. `name` is what errors begin with.
    static Result<JsonValue> parse(std::string_view source, std::string_view name);

    /// Null unless it holds a T: bool, std::int64_t, double, std::string, Array or Object.
    template <class T>
    [[nodiscard]] const T* as() const {
        return std::get_if<T>(&value_);
    }
    template <class T>
    [[nodiscard]] T* as() {
        return std::get_if<T>(&value_);
    }
    [[nodiscard]] bool is_null() const { return value_.index() == 0; }
    /// An integer or a double.
    [[nodiscard]] std::optional<double> number() const;

    /// Null where this is no object or lacks the key. A member that is JSON's null is found.
    [[nodiscard]] const JsonValue* find(std::string_view key) const;
    /// The member, or JSON's null.
    [[nodiscard]] const JsonValue& operator[](std::string_view key) const;
    /// Adds or replaces a member. Anything but an object first becomes an empty one.
    void set(std::string_view key, JsonValue member);

    /// With no white space. Strings are escaped as by `json_string`, and a number that is not finite is null.
    [[nodiscard]] std::string dump() const;

    bool operator==(const JsonValue&) const;

private:
    void write(std::string& out) const;

    std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Object> value_;
};

}  // namespace lanewise::formats
