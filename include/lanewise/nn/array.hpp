#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/result.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lanewise::nn {

/// The slowest dimension comes first. A tensor has up to 6 dimensions, each at least 1, and fewer than 2^32 elements.
using Shape = std::vector<std::int64_t>;

/// Arithmetic is in `float` for all, so it is exact on integers below 2^24.
enum class Type : std::uint8_t { f32, bf16, u32, u8 };

template <class T>
concept Element = std::same_as<T, float> || std::same_as<T, bfloat16> || std::same_as<T, std::uint32_t> ||
                  std::same_as<T, std::uint8_t>;

template <Element T>
inline constexpr Type type_of = std::same_as<T, float>           ? Type::f32
                                : std::same_as<T, bfloat16>      ? Type::bf16
                                : std::same_as<T, std::uint32_t> ? Type::u32
                                                                 : Type::u8;

/// A tensor's elements on a device, with no gaps.
struct Array {
    Shape shape;
    Type type = Type::f32;
    BufferSlice<std::byte> bytes;

    /// An error for another type.
    template <Element T = float>
    [[nodiscard]] Result<BufferSlice<T>> as() const {
        LW_TRY(check_type(type_of<T>));
        return bytes.as<T>();
    }
    /// The elements as floats, whatever their type. It waits for them.
    [[nodiscard]] Result<std::vector<float>> read() const;

private:
    [[nodiscard]] Result<void> check_type(Type wanted) const;
};

}  // namespace lanewise::nn
