#pragma once
// A key's digits. Keys are never changed, so a -0 or a NaN's payload comes out as it went in.

#include <lanewise/detail/algo/parallel/sort.hpp>

#include <cstdint>
#include <limits>

namespace lanewise::algo::detail::parallel {

using Word = std::uint32_t;

inline constexpr std::uint32_t digit_bits = 8;
inline constexpr std::uint32_t radix = 1U << digit_bits;

template <class Bits>
inline constexpr Bits sign_bit = Bits{1} << (std::numeric_limits<Bits>::digits - 1);

/// Ascends from 0 for minus infinity, through one number for both zeros, to all ones for any NaN.
template <class Bits>
Bits float_ordinal(Bits key, Bits infinity) {
    const Bits magnitude = key & (sign_bit<Bits> - 1);
    if (magnitude > infinity) return std::numeric_limits<Bits>::max();
    return (key & sign_bit<Bits>) != 0 ? infinity - magnitude : infinity + magnitude;
}

/// The digit that one pass sorts by.
template <class Bits>
class Digit {
public:
    Digit(KeyOrder<Bits> order, std::uint32_t pass)
        : infinity_(order.infinity), shift_(pass * digit_bits), flip_(order.flip >> shift_ & (radix - 1)) {
        const Bits lowest_float = sign_bit<Bits> | infinity_;
        const Bits not_a_number = sign_bit<Bits> - 1;
        last_key_ = infinity_ == 0 ? static_cast<Bits>(~order.flip) : order.flip == 0 ? not_a_number : lowest_float;
    }

    /// A key whose digit is the greatest.
    [[nodiscard]] Bits last_key() const { return last_key_; }

    /// Calls `body(digit_of)` with a function from a key to its digit, so that a loop there tests the key's type once.
    template <class Body>
    void with_reader(const Body& body) const {
        if (sizeof(Bits) > 1 && infinity_ != 0) {
            body([this](Bits key) { return of(float_ordinal(key, infinity_)); });
        } else {
            body([this](Bits key) { return of(key); });
        }
    }

private:
    [[nodiscard]] std::uint32_t of(Bits ordinal) const {
        return (static_cast<std::uint32_t>(ordinal >> shift_) ^ flip_) & (radix - 1);
    }

    Bits infinity_;
    Bits last_key_;
    std::uint32_t shift_;
    std::uint32_t flip_;
};

}  // namespace lanewise::algo::detail::parallel
