#include "llm/jinja/formatting.hpp"

#include "llm/jinja/operators.hpp"
#include "llm/jinja/printing.hpp"
#include "llm/jinja/strings.hpp"
#include "llm/jinja/unicode.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace lanewise::llm::jinja {
namespace {

struct Field {
    std::string_view fill = " ";
    char align = 0;  ///< One of "<>^=", or 0 for the type's own.
    char sign = 0;
    char grouping = 0;
    char type = 0;
    std::int64_t width = 0;
    std::int64_t precision = -1;
};

/// Takes the first byte of `rest` if it is one of `choices`, or else gives 0.
char take_one_of(std::string_view& rest, std::string_view choices) {
    if (rest.empty() || !choices.contains(rest.front())) return 0;
    return std::exchange(rest, rest.substr(1)).front();
}

std::int64_t take_count(std::string_view& rest) {
    std::int64_t count = 0;
    while (const char digit = take_one_of(rest, "0123456789")) {
        count = std::min<std::int64_t>(count * 10 + (digit - '0'), max_text_bytes + 1);
    }
    return count;
}

Text aligned(const Text& text, const Field& field, char align) {
    if (align != '^') return pad(text, field.width, align == '<' ? Side::right : Side::left, field.fill);
    const auto length = static_cast<std::int64_t>(count_characters(text.view()));
    return pad(pad(text, (field.width + length) / 2, Side::left, field.fill), field.width, Side::right, field.fill);
}

Text format_string_field(Text text, const Field& field) {
    if (field.precision >= 0) text = text.slice(0, skip_characters(text.view(), field.precision));
    return field.width == 0 ? text : aligned(text, field, field.align != 0 ? field.align : '<');
}

std::string number_digits(const Value& number, const Field& field) {
    const std::int64_t precision = field.precision < 0 ? 6 : field.precision;
    if (field.type == '%') return spell_with_precision(number.real() * 100, 'f', precision) + "%";
    if (std::string_view("eEfFgG").contains(field.type))
        return spell_with_precision(number.real(), field.type, precision);
    if (field.precision >= 0) refuse({"a precision in this format"});
    if (field.type == 0 && number.is(Kind::real)) return std::string(to_text(number).view());
    if (field.type != 0 && !std::string_view("dxXob").contains(field.type)) reject({"unknown format for a number"});
    const int base = field.type == 'b' ? 2 : field.type == 'o' ? 8 : field.type == 'x' || field.type == 'X' ? 16 : 10;
    std::array<char, 72> digits{};
    const Text spelling =
        Text::untrusted({digits.data(), std::to_chars(digits.data(), &digits.back(), number.integer(), base).ptr});
    return std::string((field.type == 'X' ? change_case(spelling, LetterCase::upper) : spelling).view());
}

Text format_number_field(const Value& number, const Field& field) {
    if (field.type == 'c' || field.type == 'n') refuse({"the format '", {&field.type, 1}, "'"});
    std::string digits = number_digits(number, field);
    std::string sign = field.sign == '+' || field.sign == ' ' ? std::string(1, field.sign) : "";
    if (digits.starts_with('-')) {
        sign = "-";
        digits.erase(0, 1);
    }
    if (field.grouping != 0) {
        if (field.align == '=' || std::string_view("xXob").contains(field.type)) refuse({"grouping in this format"});
        for (std::size_t at = std::min(digits.find_first_not_of("0123456789"), digits.size()); at > 3; at -= 3) {
            digits.insert(at - 3, 1, field.grouping);
        }
    }
    if (field.align != '=') return aligned(Text::untrusted(sign + digits), field, field.align != 0 ? field.align : '>');
    Text result = Text::untrusted(sign);
    result.append(pad(Text::untrusted(digits), field.width - std::ssize(sign), Side::left, field.fill));
    return result;
}

Field take_percent_field(std::string_view& rest) {
    Field field{.align = '>'};
    while (const char flag = take_one_of(rest, "-+ 0")) {
        if (flag == '-' || (flag == '0' && field.align != '<')) field.align = flag == '-' ? '<' : '=';
        if (flag == '+' || (flag == ' ' && field.sign == 0)) field.sign = flag;
    }
    field.width = take_count(rest);
    if (take_one_of(rest, ".") != 0) field.precision = take_count(rest);
    if (take_one_of(rest, "#*ahlL") != 0) refuse({"this % format"});
    field.type = take_one_of(rest, "srdiuxXoeEfFgGc");
    if (field.type == 0) reject({"unknown % format"});
    if (field.type == 'i' || field.type == 'u') field.type = 'd';
    if (field.align == '=' && field.type != 's' && field.type != 'r') field.fill = "0";
    return field;
}

Text format_brace_field(const Value& value, std::string_view rest) {
    if (rest.empty()) return to_text(value);
    Field field;
    const std::size_t second = code_point_at(rest, 0).end;
    const bool has_fill = second < rest.size() && std::string_view("<>^=").contains(rest[second]);
    if (has_fill) field.fill = std::exchange(rest, rest.substr(second)).substr(0, second);
    field.align = take_one_of(rest, "<>^=");
    field.sign = take_one_of(rest, "+- ");
    if (take_one_of(rest, "#z") != 0) refuse({"this format"});
    if (take_one_of(rest, "0") != 0) {
        if (!has_fill) field.fill = "0";
        if (field.align == 0 && value.is_number()) field.align = '=';
    }
    field.width = take_count(rest);
    field.grouping = take_one_of(rest, ",_");
    if (take_one_of(rest, ".") != 0) field.precision = take_count(rest);
    field.type = take_one_of(rest, "sdxXobeEfFgGcn%");
    if (!rest.empty()) reject({"unknown format"});
    if (value.is_number()) return format_number_field(value, field);
    if (field.sign != 0 || field.grouping != 0 || field.align == '=' || (field.type != 0 && field.type != 's')) {
        value.mismatch("a number");
    }
    return format_string_field(value.text(), field);
}

Value key_named(const Text& name) {
    std::string_view rest = name.view();
    const std::int64_t number = take_count(rest);
    return rest.empty() ? Value(number) : Value(name);
}

/// `path` is such as "", "0", "name", "0.role" or "name[1]". `next` counts empty names, and is -1 after a number.
Value field_value(const Text& path, const Arguments& arguments, std::int64_t& next) {
    std::size_t at = std::min(path.view().find_first_of(".["), path.size());
    const Value key = at == 0 ? Value(next++) : key_named(path.slice(0, at));
    if (key.is_integral() && at != 0) {
        if (next > 0) reject({"a format must number all of its fields or none"});
        next = -1;
    }
    const Value* found = key.is_integral() ? nullptr : arguments.named.find(key);
    if (key.is_integral() && key.integer() >= 0 && key.integer() < std::ssize(arguments.positional)) {
        found = &arguments.positional[key.integer()];
    }
    if (found == nullptr) reject({"the format lacks an argument"});
    Value value = *found;
    while (at < path.size()) {
        const bool is_item = path.view()[at] == '[';
        const std::size_t end = std::min(path.view().find_first_of(is_item ? "]" : ".[", at + 1), path.size());
        const Text name = path.slice(at + 1, end);
        value = is_item ? item_of(value, key_named(name)) : attribute_of(value, name);
        at = end + (is_item ? 1 : 0);
    }
    return value;
}

}  // namespace

std::string spell_with_precision(double number, char type, std::int64_t precision) {
    if (precision > 400) refuse({"a precision above 400"});
    const bool capital = type < 'a';
    const char letter = static_cast<char>(type | 0x20);
    const auto style = letter == 'f'   ? std::chars_format::fixed
                       : letter == 'e' ? std::chars_format::scientific
                                       : std::chars_format::general;
    std::array<char, 720> digits{};
    if (std::isnan(number)) number = std::abs(number);
    std::string spelling(digits.data(),
                         std::to_chars(digits.data(), &digits.back(), number, style, static_cast<int>(precision)).ptr);
    spend(spelling.size());
    return capital ? std::string(change_case(Text::borrowed(spelling), LetterCase::upper).view()) : spelling;
}

Text format_with_percent(const Value& pattern, const Value& values) {
    if (pattern.is_markup()) refuse({"formatting a safe string"});
    const Text& text = pattern.text();
    spend(text.size() / 4);
    std::span<const Value> unused = values.is(Kind::tuple) ? values.items() : std::span(&values, 1);
    Text result;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = text.view().find('%', done)) < text.size();) {
        std::string_view rest = text.view().substr(at + 1);
        const bool escaped = take_one_of(rest, "%") != 0;
        result.append(text.slice(done, escaped ? at + 1 : at));
        if (!escaped) {
            if (const std::size_t close = rest.starts_with('(') ? rest.find(')') : rest.size(); close < rest.size()) {
                if (!values.is(Kind::dictionary)) values.mismatch("a dict");
                const Value* found = values.as<Dictionary>().find(Text::borrowed(rest.substr(1, close - 1)));
                unused = {found, found != nullptr ? 1U : 0U};
                rest.remove_prefix(close + 1);
            }
            const Field field = take_percent_field(rest);
            if (unused.empty()) reject({"the format lacks an argument"});
            Value value = std::exchange(unused, unused.subspan(1)).front();
            if (field.type == 'd' && value.is(Kind::real)) value = to_integer(std::trunc(value.real()));
            result.append(field.type == 's'   ? format_string_field(to_text(value), field)
                          : field.type == 'r' ? format_string_field(to_repr(value), field)
                                              : format_number_field(value, field));
        }
        done = text.size() - rest.size();
    }
    // Python lets anything but a string or a tuple that can be subscripted go unused.
    const bool may_remain =
        values.is(Kind::dictionary) || values.is(Kind::list) || values.is(Kind::range) || values.is(Kind::undefined);
    if (!unused.empty() && !may_remain) reject({"the format has too many arguments"});
    result.append(text.slice(done));
    return result;
}

Text format_with_braces(const Text& pattern, const Arguments& arguments) {
    const std::string_view bytes = pattern.view();
    spend(bytes.size() / 4);
    Text result;
    std::int64_t next = 0;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = bytes.find_first_of("{}", done)) < bytes.size();) {
        if (at + 1 < bytes.size() && bytes[at + 1] == bytes[at]) {
            result.append(pattern.slice(done, at + 1));
            done = at + 2;
            continue;
        }
        const std::size_t close = bytes.find('}', at);
        if (close == at || close > bytes.size()) reject({"the format's braces do not match"});
        const Text field = pattern.slice(at + 1, close);
        if (field.view().contains('{')) refuse({"a field within a format's field"});
        const std::size_t colon = std::min(field.view().find(':'), field.size());
        const std::size_t mark = std::min(field.view().find('!'), colon);
        Value value = field_value(field.slice(0, mark), arguments, next);
        if (const std::string_view conversion = field.view().substr(mark, colon - mark); !conversion.empty()) {
            if (conversion != "!s" && conversion != "!r") refuse({"this conversion in a format"});
            value = conversion == "!s" ? to_text(value) : to_repr(value);
        }
        result.append(pattern.slice(done, at));
        result.append(format_brace_field(value, field.view().substr(std::min(colon + 1, field.size()))));
        done = close + 1;
    }
    result.append(pattern.slice(done));
    return result;
}

}  // namespace lanewise::llm::jinja
