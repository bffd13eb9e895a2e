#pragma once
// Reads the members of a request. A member that is absent or null leaves its default. The first fault is kept, and
// reading goes on, so that a caller checks once.

#include "cli/server/fault.hpp"
#include "formats/json_value.hpp"
#include "message/message.hpp"

#include <cmath>
#include <optional>

namespace lanewise::cli::server {

class Fields {
public:
    explicit Fields(const formats::JsonValue& body) : body_(body) {}

    /// `path` may go through objects, as in "stream_options.include_usage".
    const formats::JsonValue& operator[](std::string_view path) const {
        const formats::JsonValue* value = &body_;
        for (std::size_t dot = 0; (dot = path.find('.')) != std::string_view::npos; path.remove_prefix(dot + 1))
            value = &(*value)[path.substr(0, dot)];
        return (*value)[path];
    }

    void refuse(std::string_view path, std::string_view complaint) {
        if (!fault_) fault_ = Fault{400, text("'{}' {}", path, complaint), std::string(path)};
    }
    [[nodiscard]] const std::optional<Fault>& fault() const { return fault_; }

    /// Null where it is absent or is no T.
    template <class T>
    const T* get(std::string_view path, std::string_view kind) {
        const formats::JsonValue& value = (*this)[path];
        if (!value.is_null() && value.as<T>() == nullptr) refuse(path, text("must be {}", kind));
        return value.as<T>();
    }

    bool flag(std::string_view path) {
        const auto* value = get<bool>(path, "true or false");
        return value != nullptr && *value;
    }

    std::optional<float> number(std::string_view path, double least, double most) {
        if ((*this)[path].is_null()) return std::nullopt;
        const double value = (*this)[path].number().value_or(NAN);
        if (value >= least && value <= most) return static_cast<float>(value);
        refuse(path, text("must be a number from {} to {}", least, most));
        return std::nullopt;
    }

    std::optional<std::uint32_t> count(std::string_view path, std::uint32_t least = 0,
                                       std::uint32_t most = UINT32_MAX) {
        if ((*this)[path].is_null()) return std::nullopt;
        const double value = (*this)[path].number().value_or(NAN);
        if (value >= least && value <= most && value == std::floor(value)) return static_cast<std::uint32_t>(value);
        refuse(path, text("must be a whole number from {} to {}", least, most));
        return std::nullopt;
    }

private:
    const formats::JsonValue& body_;
    std::optional<Fault> fault_;
};

}  // namespace lanewise::cli::server
