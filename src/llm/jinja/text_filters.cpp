#include "llm/jinja/builtins.hpp"
#include "llm/jinja/formatting.hpp"
#include "llm/jinja/operators.hpp"
#include "llm/jinja/printing.hpp"
#include "llm/jinja/strings.hpp"
#include "llm/jinja/unicode.hpp"

namespace lanewise::llm::jinja {
namespace {

Value filter_string(const Value& subject, const Arguments& arguments) {
    arguments.bind({});
    return {to_text(subject), subject.is_markup()};
}

Value filter_safe(const Value& subject, const Arguments& arguments) {
    return {filter_string(subject, arguments).text(), true};
}

template <bool forced>
Value filter_escape(const Value& subject, const Arguments& arguments) {
    arguments.bind({});
    return subject.is_markup() && !forced ? subject : Value(escape_html(to_text(subject)), true);
}

template <LetterCase wanted>
Value filter_case(const Value& subject, const Arguments& arguments) {
    arguments.bind({});
    return {change_case(to_text(subject), wanted), subject.is_markup()};
}

/// Unlike the method, it starts a word only after white space, a hyphen or an opening bracket.
Value filter_title(const Value& subject, const Arguments& arguments) {
    const Text text = filter_string(subject, arguments).text();
    Text result;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t second = code_point_at(text.view(), at).end;
        std::size_t end = at;
        for (bool ended = false; !ended && end < text.size();) {
            const CodePoint character = code_point_at(text.view(), end);
            ended = is_space(character.code) || std::u32string_view(U"-({[<").contains(character.code);
            end = character.end;
        }
        result.append(change_case(text.slice(at, second), LetterCase::upper));
        result.append(change_case(text.slice(second, end), LetterCase::lower));
        at = end;
    }
    return result;
}

Value filter_trim(const Value& subject, const Arguments& arguments) {
    return {strip(to_text(subject), Side::both, arguments.bind({"chars"})[0]), subject.is_markup()};
}

Value filter_center(const Value& subject, const Arguments& arguments) {
    return {pad(to_text(subject), arguments.bind({"width"}).integer(0, 80), Side::both), subject.is_markup()};
}

Value filter_replace(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"old", "new", "count"}, 2);
    return replace(to_text(subject), to_text(given[0]), to_text(given[1]),
                   given[2].is(Kind::none) ? -1 : given[2].integer());
}

Value filter_format(const Value& subject, const Arguments& arguments) {
    const Value pattern(to_text(subject), subject.is_markup());
    if (arguments.named.members().empty())
        return format_with_percent(pattern, Value::sequence(arguments.positional, Kind::tuple));
    if (!arguments.positional.empty()) reject({"format takes positional or keyword arguments, not both"});
    return format_with_percent(pattern, call_function("dict", arguments));
}

/// A string as it is, or a number of spaces.
Text indentation(const Value& width) {
    return width.is(Kind::string) ? width.text() : calculate(Operator::multiply, Text::borrowed(" "), width).text();
}

Value filter_indent(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"width", "first", "blank"});
    const Text margin = given.has(0) ? indentation(given[0]) : Text::borrowed("    ");
    Text text = subject.text();
    text.append_untrusted("\n");
    const Values lines = split_lines(text, false);
    const Values whole_lines = split_lines(text, true);
    Text result = given[1].truth() ? margin : Text();
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (at > 0) {
            result.append_respelled("\n", whole_lines[at - 1].text().slice(lines[at - 1].text().size()));
            if (lines[at].truth() || given[2].truth()) result.append(margin);
        }
        result.append(lines[at].text());
    }
    return {result, subject.is_markup()};
}

Value filter_truncate(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"length", "killwords", "end", "leeway"});
    const std::int64_t length = given.integer(0, 255);
    const Value ending = given.has(2) ? given[2] : Text::borrowed("...");
    const std::int64_t leeway = given[3].is(Kind::none) ? 5 : given[3].integer();
    const std::size_t ending_length = length_of(ending);
    if (std::cmp_less(length, ending_length) || leeway < 0) reject({"the length or the leeway is too small"});
    if (static_cast<std::int64_t>(length_of(subject)) - leeway <= length) return subject;
    Text kept = subject.text().slice(0, skip_characters(subject.text().view(), length - ending_length));
    if (!given[1].truth()) kept = kept.slice(0, find_last_bytes(kept.view(), " "));
    return calculate(Operator::add, Value(kept, subject.is_markup()), ending);
}

Value filter_wordcount(const Value& subject, const Arguments& arguments) {
    const Text text = filter_string(subject, arguments).text();
    spend(text.size() / 4);
    std::size_t words = 0;
    bool in_word = false;
    for (std::size_t at = 0; at < text.size();) {
        const auto [code, end] = code_point_at(text.view(), at);
        const bool was_in_word = std::exchange(in_word, code == '_' || is_alphanumeric(code));
        if (in_word && !was_in_word) ++words;
        at = end;
    }
    return words;
}

Value filter_tojson(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"ensure_ascii", "indent", "separators", "sort_keys"});
    JsonStyle style{.ascii_only = given[0].truth(), .sort_keys = given[3].truth()};
    if (!given[1].is(Kind::none) && !subject.is(Kind::string)) style.indent = indentation(given[1]);
    style.after_item = Text::borrowed(style.indent ? "," : ", ");
    style.after_key = Text::borrowed(": ");
    if (!given[2].is(Kind::none)) {
        const Value separators = iterate(given[2]);
        if (separators.items().size() != 2) given[2].mismatch("two separators");
        style.after_item = separators.items()[0].text();
        style.after_key = separators.items()[1].text();
    }
    return to_json(subject, style);
}

Value filter_default(const Value& subject, const Arguments& arguments) {
    const Bound given = arguments.bind({"default_value", "boolean"});
    if (!subject.is(Kind::undefined) && (subject.truth() || !given[1].truth())) return subject;
    return given.has(0) ? given[0] : Text();
}

constexpr NamedFilter text_table[] = {
    {"capitalize", filter_case<LetterCase::capitalized>},
    {"center", filter_center},
    {"d", filter_default},
    {"default", filter_default},
    {"e", filter_escape<false>},
    {"escape", filter_escape<false>},
    {"forceescape", filter_escape<true>},
    {"format", filter_format},
    {"indent", filter_indent},
    {"lower", filter_case<LetterCase::lower>},
    {"replace", filter_replace},
    {"safe", filter_safe},
    {"string", filter_string},
    {"title", filter_title},
    {"tojson", filter_tojson},
    {"trim", filter_trim},
    {"truncate", filter_truncate},
    {"upper", filter_case<LetterCase::upper>},
    {"wordcount", filter_wordcount},
};

}  // namespace

std::span<const NamedFilter> text_filters() { return text_table; }

}  // namespace lanewise::llm::jinja
