#include "formats/decimal.hpp"
#include "llm/jinja/builtins.hpp"
#include "llm/jinja/formatting.hpp"
#include "llm/jinja/operators.hpp"
#include "llm/jinja/strings.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace lanewise::llm::jinja {
namespace {

struct Numeral {
    bool negative = false;
    std::string digits;  ///< In lower case, without underscores. Empty where they are misplaced.
};

Numeral read_numeral(std::string_view text) {
    spend(text.size());
    text = strip(Text::borrowed(text), Side::both).view();
    Numeral numeral{.negative = text.starts_with('-')};
    if (numeral.negative || text.starts_with('+')) text.remove_prefix(1);
    if (text.find_first_of("+-_") == 0 || text.ends_with('_') || text.contains("__") || text.contains('(')) return {};
    for (const char byte : text) {
        if (byte != '_') numeral.digits += byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte;
    }
    return numeral;
}

std::optional<double> real_from(const Value& value) {
    if (value.is(Kind::string)) return parse_real(value.text().view());
    return value.is_number() || value.is(Kind::undefined) ? std::optional(value.real()) : std::nullopt;
}

Value filter_int(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"default", "base"});
    if (subject.is_integral()) return subject.integer();
    if (subject.is(Kind::string)) {
        if (const auto whole = parse_integer(subject.text().view(), given.integer(1, 10))) return *whole;
    }
    const std::optional<double> number = real_from(subject);
    if (number && (std::isfinite(*number) || (subject.is(Kind::real) && std::isinf(*number)))) {
        return to_integer(std::trunc(*number));
    }
    return given.has(0) ? given[0] : Value(std::int64_t{0});
}

Value filter_float(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"default"});
    if (const std::optional<double> number = real_from(subject)) return *number;
    return given.has(0) ? given[0] : Value(0.0);
}

Value filter_abs(const Value& subject, const Arguments& arguments) {
    arguments.bind({});
    if (!subject.is_integral()) return std::abs(subject.real());
    return subject.integer() < 0 ? negate(subject) : Value(subject.integer());
}

Value filter_round(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"precision", "method"});
    const std::int64_t places = given.integer(0, 0);
    const std::string_view method = given.has(1) ? given[1].text().view() : "common";
    const double scale = std::pow(10.0, static_cast<double>(places));
    if (method == "ceil" || method == "floor") {
        const double scaled = subject.real() * scale;
        return calculate(Operator::divide, to_integer(method == "ceil" ? std::ceil(scaled) : std::floor(scaled)),
                         scale);
    }
    if (method != "common") reject({"the method must be common, ceil or floor"});
    if (places >= 0) {
        if (subject.is_integral()) return subject.integer();
        return *parse_real(spell_with_precision(subject.real(), 'f', std::min<std::int64_t>(places, 400)));
    }
    const double unit = std::pow(10.0, -static_cast<double>(std::max<std::int64_t>(places, -308)));
    const double rounded = std::nearbyint(subject.real() / unit) * unit;
    return subject.is_integral() ? Value(to_integer(rounded)) : Value(rounded);
}

constexpr NamedFilter number_table[] = {
    {"abs", filter_abs},
    {"float", filter_float},
    {"int", filter_int},
    {"round", filter_round},
};

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text, std::int64_t base) {
    auto [negative, digits] = read_numeral(text);
    const int announced = digits.starts_with("0x")   ? 16
                          : digits.starts_with("0o") ? 8
                          : digits.starts_with("0b") ? 2
                                                     : 0;
    if (announced != 0 && (base == 0 || base == announced)) {
        base = announced;
        digits.erase(0, 2);
    } else if (base == 0) {
        if (digits.starts_with('0') && digits.find_first_not_of('0') != std::string::npos) return std::nullopt;
        base = 10;
    }
    if (base < 2 || base > 36 || digits.empty() || digits.starts_with('-')) return std::nullopt;
    if (negative) digits.insert(0, 1, '-');
    std::int64_t number = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), number, static_cast<int>(base));
    if (end != digits.data() + digits.size()) return std::nullopt;
    if (error != std::errc()) refuse({"an integer of more than 64 bits"});
    return number;
}

std::optional<double> parse_real(std::string_view text) {
    const auto [negative, digits] = read_numeral(text);
    double number = 0;
    const auto [end, error] = formats::read_decimal(digits, number);
    if (digits.empty() || end != digits.data() + digits.size()) return std::nullopt;
    if (error != std::errc()) {
        const bool is_tiny = digits.contains("e-") || (!digits.contains('e') && digits.starts_with("0."));
        number = is_tiny ? 0 : std::numeric_limits<double>::infinity();
    }
    return negative ? -number : number;
}

std::span<const NamedFilter> number_filters() { return number_table; }

}  // namespace lanewise::llm::jinja
