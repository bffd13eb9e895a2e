#pragma once
// The key-value pairs of a GGUF file, as views of its bytes.

#include <lanewise/result.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace lanewise::formats {

class ByteReader;

/// Numbered as in the file.
enum class GgufType : std::uint32_t { u8, i8, u16, i16, u32, i32, f32, boolean, string, array, u64, i64, f64 };

struct GgufArray;

/// An alternative's index is its GgufType.
template <template <class> class Of>
using GgufVariant = std::variant<Of<std::uint8_t>, Of<std::int8_t>, Of<std::uint16_t>, Of<std::int16_t>,
                                 Of<std::uint32_t>, Of<std::int32_t>, Of<float>, Of<bool>, Of<std::string>,
                                 Of<GgufArray>, Of<std::uint64_t>, Of<std::int64_t>, Of<double>>;

/// `GgufArray{std::vector<float>{1, 2}}`
struct GgufArray {
    template <class T>
    using Elements = std::vector<T>;

    GgufVariant<Elements> elements;

    bool operator==(const GgufArray&) const;
};

using GgufValue = GgufVariant<std::type_identity_t>;
using GgufValues = std::map<std::string, GgufValue>;

/// A length and its bytes.
Result<std::string_view> read_gguf_string(ByteReader& reader, std::string_view what);

/// Each getter's error names the file and the key: `bad_data` if the key is absent or its value is of another kind.
/// Strings point into the file, and need not be UTF-8.
class GgufMetadata {
public:
    static constexpr std::uint64_t max_keys = 1 << 16;
    static constexpr int max_nesting = 8;
    /// Of an array that a getter copies out. Longer ones may lie in the file.
    static constexpr std::uint64_t max_elements = 1 << 22;

    /// Guarantees: every value lies within the reader's bytes.
    static Result<GgufMetadata> read(ByteReader& reader, std::uint64_t count);

    [[nodiscard]] bool has(std::string_view key) const { return values_.contains(key); }
    [[nodiscard]] std::vector<std::string_view> keys() const;
    /// A copy of every pair, each of the type that it has in the file.
    [[nodiscard]] Result<GgufValues> values() const;

    [[nodiscard]] Result<std::string_view> string(std::string_view key) const;
    [[nodiscard]] Result<bool> boolean(std::string_view key) const;
    /// An integer of any width whose value fits.
    [[nodiscard]] Result<std::uint32_t> unsigned_integer(std::string_view key) const;
    /// A float or an integer.
    [[nodiscard]] Result<double> number(std::string_view key) const;

    [[nodiscard]] bool is_array(std::string_view key) const;
    [[nodiscard]] Result<std::vector<std::string_view>> strings(std::string_view key) const;
    [[nodiscard]] Result<std::vector<float>> floats(std::string_view key) const;
    [[nodiscard]] Result<std::vector<bool>> booleans(std::string_view key) const;
    /// Integers of any width whose values fit.
    [[nodiscard]] Result<std::vector<std::int32_t>> integers(std::string_view key) const;

private:
    /// A scalar is one element.
    struct Value {
        GgufType type;
        bool is_array;
        std::uint64_t count;
        std::span<const std::byte> elements;
    };

    [[nodiscard]] Result<Value> find(std::string_view key, bool array, bool (*accepts)(GgufType),
                                     std::string_view expected) const;

    std::string file_;
    std::map<std::string_view, Value> values_;
};

}  // namespace lanewise::formats
