#pragma once
// Arithmetic element by element. Types and strides are read at run time, so a few kernels serve every combination.

#include "native/strided.hpp"

#include <span>

namespace lanewise::python {

// clang-format off
#define LW_OPERATIONS(X) \
    X(copy) X(negative) X(absolute) X(invert) X(sqrt) X(exp) X(log) X(sin) X(cos) X(tanh) X(floor) \
    X(add) X(subtract) X(multiply) X(divide) X(floor_divide) X(remainder) X(power) X(minimum) X(maximum) \
    X(bitwise_and) X(bitwise_or) X(bitwise_xor) X(left_shift) X(right_shift) \
    X(equal) X(not_equal) X(less) X(less_equal) X(where)
// clang-format on

enum class Operation : std::uint8_t {
#define LW_NAME(name) name,
    LW_OPERATIONS(LW_NAME)
#undef LW_NAME
};

/// An array with the output's shape, or a number.
struct Operand {
    const Layout* layout = nullptr;
    Bytes bytes;  ///< Those within the layout's bounds.
    std::complex<double> number;
    std::uint64_t integer = 0;
};

/// `arithmetic` is int64, uint64, float32, float64 or complex64. Only the last two can reach an array of their own
/// type, so that the others run where there is no `double`. There are one to three inputs.
Result<void> map_elements(const Stream& stream, Operation operation, DType arithmetic, const Operand& output,
                          std::span<const Operand> inputs);

}  // namespace lanewise::python
