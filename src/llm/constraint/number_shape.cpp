#include "llm/constraint/number_shape.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace lanewise::llm::schemas {
namespace {

using After = NumberCursor::After;

// A Fixed holds 38 digits.
constexpr int integer_digits = 19;
constexpr int number_whole_digits = 18;
constexpr int number_fraction_digits = 20;
constexpr int exponent_digits = 2;
constexpr Real beyond_every_exponent = 1e118L;

constexpr auto powers_of_ten = [] {
    std::array<Fixed, 39> powers{1};
    for (std::size_t index = 1; index < powers.size(); ++index) powers[index] = 10 * powers[index - 1];
    return powers;
}();

/// The first Fixed that keeps a lower bound of a number with a fraction, however it is read.
Fixed first_fixed(Real bound, bool exclusive) {
    constexpr Fixed beyond = powers_of_ten[number_whole_digits + number_fraction_digits];
    if (std::abs(bound) >= static_cast<Real>(powers_of_ten[number_whole_digits]))
        return bound > 0 ? beyond : 1 - beyond;
    auto first = static_cast<double>(bound);
    if (first < bound || (first == bound && exclusive)) first = std::nextafter(first, HUGE_VAL);
    if (first == std::floor(first)) return static_cast<Fixed>(first) * powers_of_ten[number_fraction_digits];

    // The shortest decimal is what the schema's author wrote, and it reads back as the same double.
    std::array<char, 400> buffer{};
    const char* end =
        std::to_chars(buffer.data(), buffer.data() + buffer.size(), std::abs(first), std::chars_format::fixed).ptr;
    const std::string_view decimal(buffer.data(), end);
    const std::size_t kept = decimal.find('.') + 1 + number_fraction_digits;
    Fixed magnitude = 0;
    for (std::size_t index = 0; index < kept; ++index) {
        const char digit = index < decimal.size() ? decimal[index] : '0';
        if (digit != '.') magnitude = 10 * magnitude + (digit - '0');
    }
    return first < 0 ? -magnitude : magnitude + (decimal.size() > kept ? 1 : 0);
}

Fixed first_integer(Real bound) {
    constexpr auto beyond = static_cast<Real>(powers_of_ten[integer_digits]);
    return static_cast<Fixed>(std::clamp(bound, 1 - beyond, beyond));
}

}  // namespace

void Interval::intersect(const Interval& other) {
    if (other.lowest >= lowest) lacks_lowest = other.lacks_lowest || (other.lowest == lowest && lacks_lowest);
    if (other.highest <= highest) lacks_highest = other.lacks_highest || (other.highest == highest && lacks_highest);
    lowest = std::max(lowest, other.lowest);
    highest = std::min(highest, other.highest);
}

bool Interval::is_empty() const { return lowest > highest || (lowest == highest && (lacks_lowest || lacks_highest)); }

bool Interval::holds(Real value) const {
    return (lacks_lowest ? value > lowest : value >= lowest) && (lacks_highest ? value < highest : value <= highest);
}

Interval Interval::integers() const {
    Interval closed{std::ceil(lowest), std::floor(highest)};
    if (lacks_lowest && closed.lowest == lowest) closed.lowest += 1;
    if (lacks_highest && closed.highest == highest) closed.highest -= 1;
    // Beyond 2^64, adding one changes nothing.
    closed.lacks_lowest = lacks_lowest && closed.lowest == lowest;
    closed.lacks_highest = lacks_highest && closed.highest == highest;
    return closed;
}

Result<NumberShape> NumberShape::make(const Interval& interval, bool only_integers) {
    NumberShape shape;
    if (only_integers) {
        shape.interval_ = interval.integers();
        shape.whole_digits_ = integer_digits;
        shape.lowest_ = first_integer(shape.interval_.lowest);
        shape.highest_ = -first_integer(-shape.interval_.highest);
    } else {
        shape.interval_ = interval;
        shape.whole_digits_ = number_whole_digits;
        shape.fraction_digits_ = number_fraction_digits;
        shape.lowest_ = first_fixed(interval.lowest, interval.lacks_lowest);
        shape.highest_ = -first_fixed(-interval.highest, interval.lacks_highest);
    }
    if (shape.is_empty() || shape.lowest_ <= shape.highest_) return shape;
    return failure(ErrorKind::unsupported,
                   "'minimum' and 'maximum' leave no number within the limit of {} digits and {} decimals",
                   shape.whole_digits_, shape.fraction_digits_);
}

bool NumberShape::admits(Real value) const {
    return interval_.holds(value) && (fraction_digits_ > 0 || value == std::floor(value));
}

bool NumberShape::overlaps(const NumberShape& other) const {
    Interval common = interval_;
    common.intersect(other.interval_);
    return !(fraction_digits_ == 0 || other.fraction_digits_ == 0 ? common.integers() : common).is_empty();
}

/// Whether one of `count` magnitudes from `first` on is within the bounds.
bool NumberShape::reaches(const NumberCursor& cursor, Fixed first, Fixed count) const {
    const Fixed last = first + (count - 1);
    return cursor.negative ? -last <= highest_ && -first >= lowest_ : first <= highest_ && last >= lowest_;
}

bool NumberShape::is_whole(const NumberCursor& cursor) const {
    return (cursor.after == After::whole || cursor.after == After::fraction || cursor.after == After::exponent) &&
           reaches(cursor, cursor.magnitude, 1);
}

bool NumberShape::step(NumberCursor& cursor, std::uint8_t byte) const {
    if (byte >= '0' && byte <= '9') return step_digit(cursor, byte - '0');
    if (byte == '-' && cursor.after == After::nothing) {
        cursor = {.after = After::minus, .negative = true};
        return lowest_ < 0;
    }
    if (fraction_digits_ == 0) return false;
    if (byte == '.' && cursor.after == After::whole) {
        cursor = {cursor.magnitude, After::point, cursor.negative};
        return reaches(cursor, cursor.magnitude, powers_of_ten[fraction_digits_]);
    }
    if ((byte == 'e' || byte == 'E') && cursor.after != After::exponent && is_whole(cursor)) {
        cursor = {cursor.magnitude, After::letter, cursor.negative};
        return true;
    }
    if ((byte == '+' || byte == '-') && cursor.after == After::letter) {
        cursor = {cursor.magnitude, After::exponent_sign, cursor.negative, byte == '-'};
        return true;
    }
    return false;
}

bool NumberShape::step_digit(NumberCursor& cursor, int digit) const {
    ++cursor.digits;
    if (cursor.after >= After::letter) {
        cursor.after = After::exponent;
        cursor.exponent = 10 * cursor.exponent + digit;
        return cursor.digits <= exponent_digits && exponent_fits(cursor);
    }
    if (cursor.after >= After::point) {
        if (cursor.digits > fraction_digits_) return false;
        const Fixed place = powers_of_ten[fraction_digits_ - cursor.digits];
        cursor.after = After::fraction;
        cursor.magnitude += digit * place;
        return reaches(cursor, cursor.magnitude, place);
    }
    if (cursor.digits > whole_digits_ || (cursor.after == After::whole && cursor.magnitude == 0)) return false;
    cursor.after = After::whole;
    cursor.magnitude = 10 * cursor.magnitude + digit * powers_of_ten[fraction_digits_];
    const int most_to_come = cursor.magnitude == 0 ? 0 : whole_digits_ - cursor.digits;
    for (int to_come = 0; to_come <= most_to_come; ++to_come) {
        const Fixed first = cursor.magnitude * powers_of_ten[to_come];
        if (reaches(cursor, first, powers_of_ten[to_come + fraction_digits_])) return true;
    }
    return false;
}

/// The digits before it are within the bounds, so only the bound that the exponent moves towards can be passed.
bool NumberShape::exponent_fits(const NumberCursor& cursor) const {
    const auto reduced = [&](Fixed value) {
        return cursor.exponent < powers_of_ten.size() ? value / powers_of_ten[cursor.exponent] : 0;
    };
    if (cursor.negative_exponent) return reduced(cursor.magnitude) >= (cursor.negative ? -highest_ : lowest_);
    return (cursor.negative ? -interval_.lowest : interval_.highest) >= beyond_every_exponent ||
           cursor.magnitude <= reduced(cursor.negative ? -lowest_ : highest_);
}

}  // namespace lanewise::llm::schemas
