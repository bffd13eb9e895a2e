#include "llm/jinja/builtins.hpp"
#include "llm/jinja/formatting.hpp"
#include "llm/jinja/operators.hpp"
#include "llm/jinja/strings.hpp"
#include "llm/jinja/unicode.hpp"

#include <algorithm>

namespace lanewise::llm::jinja {
namespace {

template <Side side>
Value method_strip(const Value& self, const Arguments& arguments) {
    return strip(self.text(), side, arguments.bind({""})[0]);
}

template <Side from>
Value method_split(const Value& self, const Arguments& arguments) {
    const Bound given = arguments.bind({"sep", "maxsplit"});
    return Value::sequence(split(self.text(), given[0], given.integer(1, -1), from));
}

Value method_splitlines(const Value& self, const Arguments& arguments) {
    return Value::sequence(split_lines(self.text(), arguments.bind({"keepends"})[0].truth()));
}

template <Side from>
Value method_partition(const Value& self, const Arguments& arguments) {
    const Text& text = self.text();
    const Values parts = split(text, arguments.bind({""}, 1)[0].text(), 1, from);
    if (parts.size() == 1)
        return Value::sequence({from == Side::left ? text : Text(), Text(), from == Side::left ? Text() : text},
                               Kind::tuple);
    return Value::sequence(
        {parts[0], text.slice(parts[0].text().size(), text.size() - parts[1].text().size()), parts[1]}, Kind::tuple);
}

template <LetterCase wanted>
Value method_case(const Value& self, const Arguments&) {
    return change_case(self.text(), wanted);
}

template <LetterCase wanted>
Value method_has_case(const Value& self, const Arguments&) {
    return has_only_case(self.text().view(), wanted);
}

template <bool (*holds)(char32_t)>
Value method_all(const Value& self, const Arguments&) {
    for (std::size_t at = 0; at < self.text().size(); spend()) {
        const auto [code, end] = code_point_at(self.text().view(), at);
        if (!holds(code)) return false;
        at = end;
    }
    return self.truth();
}

Value method_isascii(const Value& self, const Arguments&) {
    spend_on_bytes(self.text().size());
    return std::ranges::all_of(self.text().view(), [](char byte) { return (byte & 0x80) == 0; });
}

/// What the optional second and third arguments select. Nothing where they cross.
std::optional<std::string_view> window_of(const Value& self, const Bound& given) {
    if (!given.has(1)) return self.text().view();
    const auto length = static_cast<std::int64_t>(length_of(self));
    const auto position = [&](const Value& index) {
        return std::max<std::int64_t>(index.integer() + (index.integer() < 0 ? length : 0), 0);
    };
    const std::int64_t end = given[2].is(Kind::none) ? length : std::min(position(given[2]), length);
    if (!given[1].is(Kind::none) && position(given[1]) > end) return std::nullopt;
    return slice_of(self, given[1], given[2], Value::none()).text().view();
}

template <Side side>
bool has_affix(std::string_view bytes, const Value& affix) {
    spend_on_bytes(affix.text().size());
    return side == Side::left ? bytes.starts_with(affix.text().view()) : bytes.ends_with(affix.text().view());
}

template <Side side>
Value method_has_affix(const Value& self, const Arguments& arguments) {
    const Bound given = arguments.bind({"", "", ""}, 1);
    const std::optional<std::string_view> window = window_of(self, given);
    for (const Value& affix : given[0].is(Kind::tuple) ? given[0].items() : std::span(&given[0], 1)) {
        if (has_affix<side>(window.value_or(""), affix)) return window.has_value();
    }
    return false;
}

template <Side side>
Value method_remove_affix(const Value& self, const Arguments& arguments) {
    const Value& affix = arguments.bind({""}, 1)[0];
    const std::size_t size = has_affix<side>(self.text().view(), affix) ? affix.text().size() : 0;
    return side == Side::left ? self.text().slice(size) : self.text().slice(0, self.text().size() - size);
}

template <Side from, bool required>
Value method_find(const Value& self, const Arguments& arguments) {
    const Bound given = arguments.bind({"", "", ""}, 1);
    const std::string_view wanted = given[0].text().view();
    if (const std::optional<std::string_view> window = window_of(self, given)) {
        const std::size_t at = from == Side::left ? find_bytes(*window, wanted) : find_last_bytes(*window, wanted);
        if (at != std::string_view::npos) return count_characters({self.text().view().begin(), window->begin() + at});
    }
    if (required) reject({"the substring is not found"});
    return std::int64_t{-1};
}

Value method_count(const Value& self, const Arguments& arguments) {
    const Bound given = arguments.bind({"", "", ""}, 1);
    const std::string_view wanted = given[0].text().view();
    const std::optional<std::string_view> window = window_of(self, given);
    if (window && wanted.empty()) return count_characters(*window) + 1;
    std::size_t count = 0;
    for (std::size_t at = 0; window && (at = find_bytes(*window, wanted, at)) != std::string_view::npos;
         at += wanted.size())
        ++count;
    return count;
}

Value method_replace(const Value& self, const Arguments& arguments) {
    const Bound given = arguments.bind({"", "", ""}, 2);
    return replace(self.text(), given[0].text(), given[1].text(), given.integer(2, -1));
}

Value method_join(const Value& self, const Arguments& arguments) {
    const Value all = iterate(arguments.bind({""}, 1)[0]);
    spend(all.items().size());
    Text result;
    for (const Value& item : all.items()) {
        if (&item != all.items().data()) result.append(self.text());
        result.append(item.text());
    }
    return result;
}

template <Side side>
Value method_pad(const Value& self, const Arguments& arguments) {
    const Bound given = arguments.bind({"", ""}, 1);
    return pad(self.text(), given[0].integer(), side, given.has(1) ? given[1].text().view() : " ");
}

Value method_zfill(const Value& self, const Arguments& arguments) {
    const std::int64_t width = std::max<std::int64_t>(arguments.bind({""}, 1)[0].integer(), 0);
    const std::int64_t sign = self.text().view().starts_with('-') || self.text().view().starts_with('+') ? 1 : 0;
    Text result = self.text().slice(0, sign);
    result.append(pad(self.text().slice(sign), width - sign, Side::left, "0"));
    return result;
}

Value method_format(const Value& self, const Arguments& arguments) {
    return format_with_braces(self.text(), arguments);
}

constexpr NamedFilter string_methods[] = {
    {"strip", method_strip<Side::both>},
    {"lstrip", method_strip<Side::left>},
    {"rstrip", method_strip<Side::right>},
    {"split", method_split<Side::left>},
    {"rsplit", method_split<Side::right>},
    {"splitlines", method_splitlines},
    {"partition", method_partition<Side::left>},
    {"rpartition", method_partition<Side::right>},
    {"startswith", method_has_affix<Side::left>},
    {"endswith", method_has_affix<Side::right>},
    {"removeprefix", method_remove_affix<Side::left>},
    {"removesuffix", method_remove_affix<Side::right>},
    {"find", method_find<Side::left, false>},
    {"rfind", method_find<Side::right, false>},
    {"index", method_find<Side::left, true>},
    {"rindex", method_find<Side::right, true>},
    {"count", method_count},
    {"replace", method_replace},
    {"join", method_join},
    {"format", method_format},
    {"lower", method_case<LetterCase::lower>},
    {"upper", method_case<LetterCase::upper>},
    {"capitalize", method_case<LetterCase::capitalized>},
    {"title", method_case<LetterCase::title>},
    {"swapcase", method_case<LetterCase::swapped>},
    {"islower", method_has_case<LetterCase::lower>},
    {"isupper", method_has_case<LetterCase::upper>},
    {"isspace", method_all<is_space>},
    {"isalpha", method_all<is_letter>},
    {"isalnum", method_all<is_alphanumeric>},
    {"isdigit", method_all<is_digit>},
    {"isdecimal", method_all<is_decimal>},
    {"isnumeric", method_all<is_numeric>},
    {"isascii", method_isascii},
    {"center", method_pad<Side::both>},
    {"ljust", method_pad<Side::right>},
    {"rjust", method_pad<Side::left>},
    {"zfill", method_zfill},
};

}  // namespace

bool has_string_method(std::string_view name) {
    return find_in(string_methods, name) != nullptr ||
           is_among(name, {"casefold", "encode", "expandtabs", "format_map", "isidentifier", "isprintable", "istitle",
                           "maketrans", "translate"});
}

Value call_string_method(const Value& self, std::string_view name, const Arguments& arguments) {
    const Filter method = find_in(string_methods, name);
    if (method == nullptr) refuse({"the method '", name, "'"});
    Value result = method(self, arguments);
    if (!self.is_markup() || result.is_number()) return result;
    if (!result.is(Kind::string) || is_among(name, {"replace", "join", "format"}))
        refuse({"'", name, "' of a safe string"});
    return {result.text(), true};
}

}  // namespace lanewise::llm::jinja
