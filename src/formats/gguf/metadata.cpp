#include "formats/gguf/metadata.hpp"

#include "formats/byte_reader.hpp"
#include "formats/json_text.hpp"

#include <array>
#include <limits>
#include <utility>

namespace lanewise::formats {
namespace {

struct TypeFacts {
    std::string_view name;
    std::uint64_t least_bytes;  ///< Exact, except for strings and arrays.
};

const TypeFacts& facts_of(GgufType type) {
    static constexpr auto facts = std::to_array<TypeFacts>({{"uint8", 1},
                                                            {"int8", 1},
                                                            {"uint16", 2},
                                                            {"int16", 2},
                                                            {"uint32", 4},
                                                            {"int32", 4},
                                                            {"float32", 4},
                                                            {"bool", 1},
                                                            {"string", 8},
                                                            {"array", 12},
                                                            {"uint64", 8},
                                                            {"int64", 8},
                                                            {"float64", 8}});
    return facts[std::to_underlying(type)];
}

bool is_string(GgufType type) { return type == GgufType::string; }
bool is_boolean(GgufType type) { return type == GgufType::boolean; }
bool is_number(GgufType type) { return !is_string(type) && !is_boolean(type) && type != GgufType::array; }
bool is_integer(GgufType type) { return is_number(type) && type != GgufType::f32 && type != GgufType::f64; }

/// Exact for every integer that a getter lets through.
double number_at(GgufType type, std::span<const std::byte> elements, std::size_t index) {
    const std::byte* at = &elements[index * facts_of(type).least_bytes];
    switch (type) {
        case GgufType::i8: return load<std::int8_t>(at);
        case GgufType::u16: return load<std::uint16_t>(at);
        case GgufType::i16: return load<std::int16_t>(at);
        case GgufType::u32: return load<std::uint32_t>(at);
        case GgufType::i32: return load<std::int32_t>(at);
        case GgufType::f32: return load<float>(at);
        case GgufType::u64: return static_cast<double>(load<std::uint64_t>(at));
        case GgufType::i64: return static_cast<double>(load<std::int64_t>(at));
        case GgufType::f64: return load<double>(at);
        default: return load<std::uint8_t>(at);
    }
}

template <class Integer>
Result<Integer> narrow(double value, std::string_view file, std::string_view key) {
    if (value < std::numeric_limits<Integer>::min() || value > std::numeric_limits<Integer>::max()) {
        return failure(ErrorKind::bad_data, "{}: '{}' holds {:.0f}, which is out of range", file, printable(key),
                       value);
    }
    return static_cast<Integer>(value);
}

Result<GgufType> read_type(ByteReader& reader, std::string_view what) {
    const auto type = LW_TRY(reader.read<std::uint32_t>(what));
    if (type > std::to_underlying(GgufType::f64)) {
        return failure(ErrorKind::bad_data, "{}: corrupt: {} has the unknown type {}", reader.file(), what, type);
    }
    return static_cast<GgufType>(type);
}

Result<void> skip_elements(ByteReader& reader, GgufType type, std::uint64_t count, int depth, std::string_view what) {
    const std::uint64_t size = facts_of(type).least_bytes;
    if (count > 1 && count > reader.remaining() / size) {
        return failure(ErrorKind::bad_data,
                       "{}: truncated or corrupt: {} claims {} elements, but only {} bytes are left", reader.file(),
                       what, count, reader.remaining());
    }
    if (type == GgufType::string) {
        for (; count > 0; --count) LW_TRY(read_gguf_string(reader, what));
    } else if (type == GgufType::array) {
        if (depth >= GgufMetadata::max_nesting) {
            return failure(ErrorKind::bad_data, "{}: {} nests arrays more than {} deep", reader.file(), what, depth);
        }
        for (; count > 0; --count) {
            const GgufType inner = LW_TRY(read_type(reader, what));
            const auto inner_count = LW_TRY(reader.read<std::uint64_t>(what));
            LW_TRY(skip_elements(reader, inner, inner_count, depth + 1, what));
        }
    } else {
        LW_TRY(reader.take(count * size, what));
    }
    return {};
}

Result<GgufArray> read_array(ByteReader& reader, GgufType type, std::uint64_t count);

template <class T>
Result<T> read_element(ByteReader& reader) {
    constexpr std::string_view what = "a value";
    if constexpr (std::is_same_v<T, std::string>) {
        return std::string(LW_TRY(read_gguf_string(reader, what)));
    } else if constexpr (std::is_same_v<T, GgufArray>) {
        const GgufType type = LW_TRY(read_type(reader, what));
        const auto count = LW_TRY(reader.read<std::uint64_t>(what));
        return read_array(reader, type, count);
    } else if constexpr (std::is_same_v<T, bool>) {
        return LW_TRY(reader.read<std::uint8_t>(what)) != 0;
    } else {
        return reader.read<T>(what);
    }
}

template <class T>
Result<GgufArray> read_elements(ByteReader& reader, std::uint64_t count) {
    std::vector<T> elements(count);
    for (std::size_t index = 0; index < count; ++index) elements[index] = LW_TRY(read_element<T>(reader));
    return GgufArray{std::move(elements)};
}

template <class... T>
constexpr auto readers_of(std::type_identity<std::variant<T...>> /*types*/) {
    return std::array{&read_elements<T>...};
}

/// Needs: `skip_elements` has accepted these bytes.
Result<GgufArray> read_array(ByteReader& reader, GgufType type, std::uint64_t count) {
    return readers_of(std::type_identity<GgufValue>())[std::to_underlying(type)](reader, count);
}

GgufValue first_element(const GgufArray& array) {
    return std::visit([]<class T>(const std::vector<T>& all) { return GgufValue(std::in_place_type<T>, all.front()); },
                      array.elements);
}

}  // namespace

bool GgufArray::operator==(const GgufArray&) const = default;

Result<std::string_view> read_gguf_string(ByteReader& reader, std::string_view what) {
    const auto size = LW_TRY(reader.read<std::uint64_t>(what));
    return std::string_view(reinterpret_cast<const char*>(LW_TRY(reader.take(size, what)).data()), size);
}

Result<GgufMetadata> GgufMetadata::read(ByteReader& reader, std::uint64_t count) {
    if (count > max_keys) {
        return failure(ErrorKind::bad_data, "{}: corrupt: the header claims {} metadata keys; the limit is {}",
                       reader.file(), count, max_keys);
    }
    GgufMetadata metadata;
    metadata.file_ = reader.file();
    for (; count > 0; --count) {
        const std::string_view key = LW_TRY(read_gguf_string(reader, "a metadata key"));
        const std::string what = text("the value of '{}'", printable(key));
        Value value{.type = LW_TRY(read_type(reader, what)), .is_array = false, .count = 1};
        if (value.type == GgufType::array) {
            value.is_array = true;
            value.type = LW_TRY(read_type(reader, what));
            value.count = LW_TRY(reader.read<std::uint64_t>(what));
        }
        const std::size_t start = reader.position();
        LW_TRY(skip_elements(reader, value.type, value.count, 1, what));
        value.elements = reader.since(start);
        if (!metadata.values_.emplace(key, value).second) {
            return failure(ErrorKind::bad_data, "{}: corrupt: the key '{}' appears twice", reader.file(),
                           printable(key));
        }
    }
    return metadata;
}

std::vector<std::string_view> GgufMetadata::keys() const {
    std::vector<std::string_view> keys;
    keys.reserve(values_.size());
    for (const auto& entry : values_) keys.push_back(entry.first);
    return keys;
}

Result<GgufValues> GgufMetadata::values() const {
    GgufValues copies;
    for (const auto& [key, value] : values_) {
        ByteReader reader(value.elements, file_);
        GgufArray array = LW_TRY(read_array(reader, value.type, value.count));
        copies.emplace(key, value.is_array ? GgufValue(std::move(array)) : first_element(array));
    }
    return copies;
}

bool GgufMetadata::is_array(std::string_view key) const {
    const auto found = values_.find(key);
    return found != values_.end() && found->second.is_array;
}

Result<GgufMetadata::Value> GgufMetadata::find(std::string_view key, bool array, bool (*accepts)(GgufType),
                                               std::string_view expected) const {
    const auto found = values_.find(key);
    if (found == values_.end()) return failure(ErrorKind::bad_data, "{}: '{}' is missing", file_, printable(key));
    const Value& value = found->second;
    if (value.is_array != array || !accepts(value.type)) {
        return failure(ErrorKind::bad_data, "{}: '{}' should be {}, but its type is {}{}", file_, printable(key),
                       expected, value.is_array ? "array of " : "", facts_of(value.type).name);
    }
    if (value.count > max_elements) {
        return failure(ErrorKind::bad_data, "{}: '{}' has {} elements; the limit is {}", file_, printable(key),
                       value.count, max_elements);
    }
    return value;
}

Result<std::string_view> GgufMetadata::string(std::string_view key) const {
    ByteReader reader(LW_TRY(find(key, false, is_string, "a string")).elements, file_);
    return read_gguf_string(reader, "a string");
}

Result<bool> GgufMetadata::boolean(std::string_view key) const {
    return LW_TRY(find(key, false, is_boolean, "true or false")).elements[0] != std::byte{0};
}

Result<std::uint32_t> GgufMetadata::unsigned_integer(std::string_view key) const {
    const Value value = LW_TRY(find(key, false, is_integer, "an integer"));
    return narrow<std::uint32_t>(number_at(value.type, value.elements, 0), file_, key);
}

Result<double> GgufMetadata::number(std::string_view key) const {
    const Value value = LW_TRY(find(key, false, is_number, "a number"));
    return number_at(value.type, value.elements, 0);
}

Result<std::vector<std::string_view>> GgufMetadata::strings(std::string_view key) const {
    const Value value = LW_TRY(find(key, true, is_string, "an array of strings"));
    ByteReader reader(value.elements, file_);
    std::vector<std::string_view> strings(value.count);
    for (std::string_view& string : strings) string = LW_TRY(read_gguf_string(reader, "a string"));
    return strings;
}

Result<std::vector<float>> GgufMetadata::floats(std::string_view key) const {
    const Value value = LW_TRY(find(key, true, is_number, "an array of numbers"));
    std::vector<float> floats(value.count);
    for (std::size_t index = 0; index < floats.size(); ++index) {
        floats[index] = static_cast<float>(number_at(value.type, value.elements, index));
    }
    return floats;
}

Result<std::vector<bool>> GgufMetadata::booleans(std::string_view key) const {
    const Value value = LW_TRY(find(key, true, is_boolean, "an array of booleans"));
    std::vector<bool> flags;
    for (const std::byte flag : value.elements) flags.push_back(flag != std::byte{0});
    return flags;
}

Result<std::vector<std::int32_t>> GgufMetadata::integers(std::string_view key) const {
    const Value value = LW_TRY(find(key, true, is_integer, "an array of integers"));
    std::vector<std::int32_t> integers(value.count);
    for (std::size_t index = 0; index < integers.size(); ++index) {
        integers[index] = LW_TRY(narrow<std::int32_t>(number_at(value.type, value.elements, index), file_, key));
    }
    return integers;
}

}  // namespace lanewise::formats
