#pragma once
// Complex arithmetic for kernels. Unlike std::complex, a value moves in one access, its product makes no checks for
// infinities, and its parts may be vectors.

#include <lanewise/detail/algo/unit_circle.hpp>
#include <lanewise/ptx.hpp>
#include <lanewise/target.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace lanewise::algo::fourier {

using detail::Angle;

template <class T>
struct alignas(2 * sizeof(T)) ComplexOf {
    T real;
    T imaginary;

    friend ComplexOf operator+(const ComplexOf& a, const ComplexOf& b) {
        return {a.real + b.real, a.imaginary + b.imaginary};
    }
    friend ComplexOf operator-(const ComplexOf& a, const ComplexOf& b) {
        return {a.real - b.real, a.imaginary - b.imaginary};
    }
    friend ComplexOf operator*(const ComplexOf& a, float factor) { return {a.real * factor, a.imaginary * factor}; }
    friend ComplexOf operator*(const ComplexOf& a, const ComplexOf<float>& b) {
        return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
    }

    [[nodiscard]] ComplexOf conjugate() const { return {real, -imaginary}; }
    [[nodiscard]] ComplexOf times_minus_i() const { return {imaginary, -real}; }
};

using Complex = ComplexOf<float>;

/// exp(-i angle).
inline Complex twiddle(Angle angle) {
    const detail::CirclePoint point = detail::on_unit_circle(angle);
    return {point.cosine, -point.sine};
}

/// One of the equal parts of a turn, to 64 bits, so that its multiples are right to the last bit of an Angle.
class TurnPart {
public:
    /// No angle at all.
    constexpr TurnPart() = default;
    constexpr explicit TurnPart(std::uint64_t parts) : fraction_(UINT64_MAX / parts + 1) {}

    [[nodiscard]] constexpr Angle times(std::uint32_t count) const {
        return static_cast<Angle>(fraction_ * count >> 32);
    }
    [[nodiscard]] constexpr bool is_zero() const { return fraction_ == 0; }

private:
    std::uint64_t fraction_ = 0;
};

/// `value`, such that what is derived from it is computed here. Hoisted out of a loop, or kept from an earlier use, the
/// addresses of a butterfly's points would take the registers that the points need.
inline std::uint32_t afresh(std::uint32_t value) {
    return target::has(target::Feature::ptx) ? ptx<"mov.b32 %0, %1;", std::uint32_t>(value) : value;
}

/// The same within a loop, whose `counter` is below 2^31. ptxas sees through a move, but not through this sum.
inline std::uint32_t afresh(std::uint32_t value, std::uint32_t counter) {
    return target::has(target::Feature::ptx) ? value + (afresh(counter) >> 31) : value;
}

template <std::uint32_t Value>
using Number = std::integral_constant<std::uint32_t, Value>;

/// Calls `visit(Number<0>{})` and so on below `Count`, so that the index can choose a register or a constant.
template <std::uint32_t Count, class Visit>
void unrolled(Visit visit) {
    [&]<std::uint32_t... Index>(std::integer_sequence<std::uint32_t, Index...>) {
        (visit(Number<Index>{}), ...);
    }(std::make_integer_sequence<std::uint32_t, Count>{});
}

}  // namespace lanewise::algo::fourier
