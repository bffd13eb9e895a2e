#pragma once
// A JSON number within bounds, a byte at a time. It keeps its bounds both as an exact decimal and once it has been
// rounded to a double. An exponent may follow only digits that are within the bounds themselves, so that a model
// that writes too large a number is stopped at once.

#include <lanewise/result.hpp>

#include <compare>
#include <cstdint>
#include <limits>

namespace lanewise::llm::schemas {

/// Holds every int64 and every double exactly.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

struct Interval {
    Real lowest = -std::numeric_limits<Real>::infinity();
    Real highest = std::numeric_limits<Real>::infinity();
    bool lacks_lowest = false;
    bool lacks_highest = false;

    void intersect(const Interval& other);
    [[nodiscard]] bool is_empty() const;
    [[nodiscard]] bool holds(Real value) const;
    /// Closed, from its first integer to its last.
    [[nodiscard]] Interval integers() const;
};

/// A number in units of its last possible digit.
using Fixed = __int128;

struct NumberCursor {
    enum class After : std::uint8_t { nothing, minus, whole, point, fraction, letter, exponent_sign, exponent };

    Fixed magnitude = 0;
    After after = After::nothing;
    bool negative = false;
    bool negative_exponent = false;
    std::uint8_t digits = 0;  ///< Of the part being read.
    std::uint8_t exponent = 0;

    auto operator<=>(const NumberCursor&) const = default;
};

class NumberShape {
public:
    /// Fails where the interval holds only numbers that need too many digits.
    static Result<NumberShape> make(const Interval& interval, bool only_integers);

    [[nodiscard]] bool is_empty() const { return interval_.is_empty(); }
    [[nodiscard]] bool admits(Real value) const;
    [[nodiscard]] bool overlaps(const NumberShape& other) const;

    /// False, with the cursor spoilt, where the byte may not follow.
    bool step(NumberCursor& cursor, std::uint8_t byte) const;
    [[nodiscard]] bool is_whole(const NumberCursor& cursor) const;

private:
    [[nodiscard]] bool reaches(const NumberCursor& cursor, Fixed first, Fixed count) const;
    bool step_digit(NumberCursor& cursor, int digit) const;
    [[nodiscard]] bool exponent_fits(const NumberCursor& cursor) const;

    Interval interval_;
    int whole_digits_ = 0;
    int fraction_digits_ = 0;
    Fixed lowest_ = 0;
    Fixed highest_ = 0;
};

}  // namespace lanewise::llm::schemas
