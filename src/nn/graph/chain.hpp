#pragma once
// Element-wise work as data, so that it can be fused with no compiler at hand. A chain starts with its first operand's
// element, and each link then changes that value, by itself or with a constant or the next operand's element.

#include "nn/graph/shape.hpp"

#include <cstdint>
#include <vector>

namespace lanewise::nn::detail {

inline constexpr std::size_t max_operands = 4;
inline constexpr std::size_t max_links = 8;

/// With `v` the value, and `w` the operand or the constant.
enum class Function : std::uint8_t {
    add,
    multiply,
    subtract,
    subtract_from,
    divide,
    divide_into,
    equal,        ///< 1 or 0.
    minus_label,  ///< v - 1 where the element's index, modulo the constant, is the operand.
    exp,
    log,
    sqrt,
    relu,
    sigmoid,
    tanh,
    silu,
    gelu,
    relu_slope,  ///< v times the derivative at w, and likewise for the rest.
    sigmoid_slope,
    tanh_slope,
    silu_slope,
    gelu_slope,
};

struct Link {
    Function function;
    bool takes_operand = false;
    float constant = 0;
};

struct Chain {
    std::vector<Reading> operands;
    std::vector<Link> links;
};

/// A batch of matrix products, with no gaps.
struct Product {
    std::uint32_t batches;
    std::uint32_t rows;
    std::uint32_t columns;
    std::uint32_t inner;
    bool transposes_a = false;
    bool transposes_b = false;
};

}  // namespace lanewise::nn::detail
