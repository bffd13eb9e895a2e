#pragma once
// Reads JSON with errors that name the file and the key. It keeps simdjson's large header out of every other file.

#include <lanewise/result.hpp>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::formats {

/// A value that keeps its document alive.
class Json {
public:
    static constexpr std::size_t max_bytes = 32 << 20;
    static constexpr std::size_t max_nesting = 64;
    static constexpr std::size_t max_children = 1 << 18;

    struct Limits {
        std::size_t bytes;
        std::size_t children;
    };

    /// The document must be an object. A UTF-8 byte order mark is skipped.
    static Result<Json> parse(std::string_view source, std::string_view file,
                              Limits limits = {max_bytes, max_children});
    static Result<Json> read(const std::filesystem::path& path);

    [[nodiscard]] const std::string& file() const;
    /// Its key in the object that holds it.
    [[nodiscard]] std::string_view key() const;
    /// "config.json: 'rope_scaling.factor'", to begin a message with.
    [[nodiscard]] std::string place() const;
    /// "config.json: 'rope_scaling.factor' is -1", to begin a message with.
    [[nodiscard]] std::string statement() const;

    /// Absent where the member is missing or null, or this is no object. Of repeated keys the last counts.
    [[nodiscard]] std::optional<Json> find(std::string_view key) const;
    /// True also for a member that is null.
    [[nodiscard]] bool has(std::string_view key) const;
    [[nodiscard]] Result<Json> at(std::string_view key) const;
    [[nodiscard]] bool is_array() const;
    [[nodiscard]] bool is_object() const;
    [[nodiscard]] Result<std::vector<Json>> elements() const;
    [[nodiscard]] Result<std::vector<Json>> members() const;

    /// T is bool, double, std::uint32_t, std::uint64_t or std::string_view.
    template <class T>
    [[nodiscard]] Result<T> as() const;

    template <class T>
    [[nodiscard]] Result<T> get(std::string_view key) const {
        return LW_TRY(at(key)).as<T>();
    }
    template <class T>
    [[nodiscard]] Result<T> get_or(std::string_view key, T fallback) const {
        const auto member = find(key);
        return member ? member->as<T>() : fallback;
    }

    /// Its statement, and then ", but should be " and `expected`.
    [[nodiscard]] std::unexpected<Error> mismatch(std::string_view expected) const;

private:
    struct Node;
    explicit Json(Node node);

    std::shared_ptr<const Node> node_;
};

}  // namespace lanewise::formats
