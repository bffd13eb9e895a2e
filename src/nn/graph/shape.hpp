#pragma once

#include <lanewise/nn/array.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace lanewise::nn::detail {

inline constexpr std::size_t max_rank = 6;

/// How an operand's elements lie along each dimension of a result. 0 repeats one.
struct Reading {
    std::array<std::uint32_t, max_rank> strides{};
    std::uint32_t offset = 0;

    bool operator==(const Reading&) const = default;
};

/// Needs: `check_shape`.
std::uint32_t count_of(const Shape& shape);
Result<void> check_shape(std::string_view operation, const Shape& shape);
/// "[100, 784]".
std::string text_of(const Shape& shape);

constexpr std::size_t bytes_of(Type type) { return type == Type::u8 ? 1 : type == Type::bf16 ? 2 : 4; }
constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::bf16; }
std::string_view name_of(Type type);

/// "matmul: a is [2, 3] and b is [4, 5], but " and the rule.
std::unexpected<Error> mismatch(std::string_view operation, std::string_view first_name, const Shape& first,
                                std::string_view second_name, const Shape& second, std::string_view rule);

/// From the first, for an axis that may count from the last.
Result<std::size_t> axis_of(std::string_view operation, const Shape& shape, int axis);
Result<Shape> joint_shape(std::string_view operation, const Shape& a, const Shape& b);

/// Of a `from` with no gaps, broadcast to `to`.
Reading reading_of(const Shape& from, const Shape& to);
/// Whether it reads element `i` for element `i` of `shape`.
bool is_plain(const Reading& reading, const Shape& shape);

}  // namespace lanewise::nn::detail
