#include "llm/jinja/formatting.hpp"
#include "llm/jinja/operators.hpp"
#include "llm/jinja/printing.hpp"
#include "llm/jinja/strings.hpp"

#include <cmath>
#include <limits>

namespace lanewise::llm::jinja {
namespace {

[[noreturn]] void refuse_large_integer() { refuse({"an integer of more than 64 bits"}); }

std::int64_t narrowed(__int128 wide) {
    using Limits = std::numeric_limits<std::int64_t>;
    if (wide < Limits::min() || wide > Limits::max()) refuse_large_integer();
    return static_cast<std::int64_t>(wide);
}

std::int64_t integer_power(__int128 base, __int128 exponent) {
    std::int64_t product = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2 != 0) product = narrowed(product * base);
        if (exponent > 1) base = narrowed(base * base);
    }
    return product;
}

std::int64_t calculate_integers(Operator operation, __int128 left, __int128 right) {
    switch (operation) {
        case Operator::add: return narrowed(left + right);
        case Operator::subtract: return narrowed(left - right);
        case Operator::multiply: return narrowed(left * right);
        case Operator::power: return integer_power(left, right);
        default: break;
    }
    if (right == 0) reject({"division by zero"});
    const __int128 remainder = (left % right + right) % right;
    return narrowed(operation == Operator::modulo ? remainder : (left - remainder) / right);
}

double real_power(double base, double exponent) {
    const double result = std::pow(base, exponent);
    if (std::isfinite(base) && std::isfinite(exponent)) {
        if (std::isnan(result)) refuse({"a complex number"});
        if (std::isinf(result)) reject({"the power is out of range"});
    }
    return result;
}

double calculate_reals(Operator operation, double left, double right) {
    switch (operation) {
        case Operator::add: return left + right;
        case Operator::subtract: return left - right;
        case Operator::multiply: return left * right;
        case Operator::power: return real_power(left, right);
        default: break;
    }
    if (right == 0) reject({"division by zero"});
    if (operation == Operator::divide) return left / right;
    const double truncated = std::fmod(left, right);
    const bool wraps = truncated != 0 && (truncated < 0) != (right < 0);
    if (operation == Operator::modulo) return std::copysign(wraps ? truncated + right : truncated, right);
    return std::copysign(std::round((left - truncated) / right) - (wraps ? 1 : 0), left / right);
}

bool is_repeatable(const Value& value) {
    return value.is(Kind::string) || value.is(Kind::list) || value.is(Kind::tuple);
}

Value repeat(const Value& value, std::int64_t count) {
    if (value.is(Kind::string)) {
        Text result;
        for (Text doubled = value.text(); count > 0; count /= 2) {
            if (count % 2 != 0) result.append(doubled);
            if (count > 1) doubled.append(Text(doubled));
        }
        return {result, value.is_markup()};
    }
    Values items;
    if (count > 0 && value.truth()) {
        const std::size_t times = std::min<std::size_t>(count, max_memory);
        items.reserve(std::min(times * value.items().size(), max_memory));
        for (; count > 0; --count) items.insert(items.end(), value.items().begin(), value.items().end());
    }
    return Value::sequence(std::move(items), value.kind());
}

Value add_sequences(const Value& left, const Value& right) {
    if (left.kind() != right.kind()) right.mismatch(left.type_name());
    if (left.is(Kind::string)) {
        const bool markup = left.is_markup() || right.is_markup();
        Text sum = markup && !left.is_markup() ? escape_html(left.text()) : left.text();
        sum.append(markup && !right.is_markup() ? escape_html(right.text()) : right.text());
        return {std::move(sum), markup};
    }
    Values items;
    items.reserve(left.items().size() + right.items().size());
    for (const Value* side : {&left, &right}) items.insert(items.end(), side->items().begin(), side->items().end());
    return Value::sequence(std::move(items), left.kind());
}

}  // namespace

Value calculate(Operator operation, const Value& left, const Value& right) {
    if (operation == Operator::concatenate) {
        Text joined = to_text(left);
        joined.append(to_text(right));
        return joined;
    }
    if (operation == Operator::add && is_repeatable(left)) return add_sequences(left, right);
    if (operation == Operator::multiply && is_repeatable(left)) return repeat(left, right.integer());
    if (operation == Operator::multiply && is_repeatable(right)) return repeat(right, left.integer());
    if (operation == Operator::modulo && left.is(Kind::string)) return format_with_percent(left, right);
    if (operation == Operator::subtract && (left.is(Kind::view) || right.is(Kind::view))) refuse({"a set"});
    if (left.is_integral() && right.is_integral() && operation != Operator::divide &&
        (operation != Operator::power || right.integer() >= 0)) {
        return calculate_integers(operation, left.integer(), right.integer());
    }
    const double first = left.real();
    return calculate_reals(operation, first, right.real());
}

Value negate(const Value& value) {
    return value.is_integral() ? Value(narrowed(-static_cast<__int128>(value.integer()))) : Value(-value.real());
}

std::int64_t to_integer(double whole) {
    if (!std::isfinite(whole)) reject({"the number is not finite"});
    if (whole < -0x1p63 || whole >= 0x1p63) refuse_large_integer();
    return static_cast<std::int64_t>(whole);
}

}  // namespace lanewise::llm::jinja
