#include "formats/decimal.hpp"

#include "formats/letter_case.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>

namespace lanewise::formats {
namespace {

bool skip_word(std::string_view& rest, std::string_view word) {
    if (lower_case(rest.substr(0, word.size())) != word) return false;
    rest.remove_prefix(word.size());
    return true;
}

std::string_view take_digits(std::string_view& rest) {
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    rest.remove_prefix(digits.size());
    return digits;
}

/// Zero, taking nothing, if there is no whole exponent.
std::int64_t take_exponent(std::string_view& rest) {
    std::string_view ahead = rest;
    if (!skip_word(ahead, "e")) return 0;
    const bool negative = ahead.starts_with('-');
    if (negative || ahead.starts_with('+')) ahead.remove_prefix(1);
    const std::string_view digits = take_digits(ahead);
    if (digits.empty()) return 0;
    rest = ahead;
    std::int64_t exponent = 0;
    for (const char digit : digits) exponent = std::min<std::int64_t>(10 * exponent + (digit - '0'), 1LL << 40);
    return negative ? -exponent : exponent;
}

std::optional<double> take_infinity_or_nan(std::string_view& rest) {
    if (skip_word(rest, "infinity") || skip_word(rest, "inf")) return HUGE_VAL;
    if (!skip_word(rest, "nan")) return std::nullopt;
    if (const std::size_t end = rest.find(')'); rest.starts_with('(') && end != rest.npos) rest.remove_prefix(end + 1);
    return NAN;
}

}  // namespace

std::from_chars_result read_decimal_with_strtod(std::string_view text, double& value) {
    std::string_view rest = text;
    const bool negative = skip_word(rest, "-");
    std::optional<double> magnitude = take_infinity_or_nan(rest);
    if (!magnitude) {
        // Written again with no point, which is all that the locale decides.
        std::string digits(take_digits(rest));
        const std::string_view fraction = skip_word(rest, ".") ? take_digits(rest) : "";
        digits += fraction;
        if (digits.empty()) return {std::to_address(text.begin()), std::errc::invalid_argument};
        const bool is_zero = digits.find_first_not_of('0') == digits.npos;
        digits += 'e' + std::to_string(take_exponent(rest) - std::ssize(fraction));
        magnitude = std::strtod(digits.c_str(), nullptr);
        if (std::isinf(*magnitude) || (*magnitude == 0 && !is_zero))
            return {std::to_address(rest.begin()), std::errc::result_out_of_range};
    }
    value = negative ? -*magnitude : *magnitude;
    return {std::to_address(rest.begin()), std::errc()};
}

}  // namespace lanewise::formats
