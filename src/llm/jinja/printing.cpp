#include "llm/jinja/printing.hpp"

#include "llm/jinja/builtins.hpp"
#include "llm/jinja/unicode.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace lanewise::llm::jinja {
namespace {

std::string spell_real(double number) {
    if (std::isnan(number)) return "nan";
    if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
    const bool fixed = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e16);
    std::array<char, 40> digits{};
    const auto style = fixed ? std::chars_format::fixed : std::chars_format::scientific;
    std::string spelling(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, style).ptr);
    if (fixed && !spelling.contains('.')) spelling += ".0";
    return spelling;
}

/// `escape` gives a character's escape, or nothing where it stands for itself.
template <class Escape>
void write_quoted(Text& out, const Text& text, char quote, const Escape& escape) {
    spend(text.size() / 8);
    out.append_untrusted({&quote, 1});
    std::size_t done = 0;
    for (std::size_t at = 0; at < text.size();) {
        const char byte = text.view()[at];
        if (byte >= ' ' && byte <= '~' && byte != quote && byte != '\\') {
            ++at;
            continue;
        }
        const auto [code, end] = code_point_at(text.view(), at);
        const std::size_t control = std::string_view("\n\r\t").find(byte);
        const std::string escaped = byte == quote || byte == '\\' ? std::string{'\\', byte}
                                    : control < 3                 ? std::string{'\\', "nrt"[control]}
                                                                  : escape(code);
        if (!escaped.empty()) {
            out.append(text.slice(done, at));
            out.append_untrusted(escaped);
            done = end;
        }
        at = end;
    }
    out.append(text.slice(done));
    out.append_untrusted({&quote, 1});
}

void write_repr(Text& out, const Value& value);

void write_items(Text& out, const Value& sequence, std::string_view open, std::string_view close) {
    out.append_untrusted(open);
    for (const Value& item : sequence.items()) {
        if (&item != sequence.items().data()) out.append_untrusted(", ");
        write_repr(out, item);
    }
    out.append_untrusted(close);
}

void write_members(Text& out, const Dictionary& dictionary, std::string_view open, std::string_view close) {
    out.append_untrusted(open);
    for (const Member& member : dictionary.members()) {
        if (&member != dictionary.members().data()) out.append_untrusted(", ");
        write_repr(out, member.key);
        out.append_untrusted(": ");
        write_repr(out, member.value);
    }
    out.append_untrusted(close);
}

void write_string_repr(Text& out, const Value& value) {
    const std::string_view bytes = value.text().view();
    if (value.is_markup()) out.append_untrusted("Markup(");
    write_quoted(out, value.text(), bytes.contains('\'') && !bytes.contains('"') ? '"' : '\'',
                 [](char32_t code) { return is_printable(code) ? std::string() : escape_code_point(code); });
    if (value.is_markup()) out.append_untrusted(")");
}

void write_repr(Text& out, const Value& value) {
    const Nesting nesting(max_evaluation_depth);
    switch (value.kind()) {
        case Kind::undefined: return out.append_untrusted("Undefined");
        case Kind::none: return out.append_untrusted("None");
        case Kind::boolean: return out.append_untrusted(value.truth() ? "True" : "False");
        case Kind::integer: return out.append_untrusted(std::to_string(value.integer()));
        case Kind::real: return out.append_untrusted(spell_real(value.real()));
        case Kind::string: return write_string_repr(out, value);
        case Kind::list: return write_items(out, value, "[", "]");
        case Kind::tuple: return write_items(out, value, "(", value.items().size() == 1 ? ",)" : ")");
        case Kind::dictionary: return write_members(out, value.as<Dictionary>(), "{", "}");
        case Kind::name_space: return write_members(out, value.as<Dictionary>(), "<Namespace {", "}>");
        case Kind::view:
            out.append_untrusted("dict_");
            out.append_untrusted(value.name());
            return write_items(out, value, "([", "])");
        default: refuse({"printing ", value.type_name()});
    }
}

class JsonWriter {
public:
    explicit JsonWriter(const JsonStyle& style) : style_(style) {}

    void write(const Value& value) {
        switch (value.kind()) {
            case Kind::string: return write_string(value.text());
            case Kind::list:
            case Kind::tuple: return write_container(value, false);
            case Kind::dictionary: {
                const Value pairs = pairs_of(value.as<Dictionary>(), Kind::list);
                return write_container(style_.sort_keys ? sorted_by(pairs, pairs.items(), false) : pairs, true);
            }
            default: out.append_untrusted(spell_scalar(value));
        }
    }

    Text out;

private:
    static std::string spell_scalar(const Value& value) {
        if (value.is(Kind::none)) return "null";
        if (value.is(Kind::boolean)) return value.truth() ? "true" : "false";
        if (value.is(Kind::integer)) return std::to_string(value.integer());
        if (!value.is(Kind::real)) value.mismatch("something that JSON can hold");
        if (std::isinf(value.real())) return value.real() < 0 ? "-Infinity" : "Infinity";
        return std::isnan(value.real()) ? "NaN" : spell_real(value.real());
    }

    void write_string(const Text& text) {
        write_quoted(out, text, '"', [&](char32_t code) -> std::string {
            if (code == '\b' || code == '\f') return code == '\b' ? "\\b" : "\\f";
            if (code >= ' ' && (!style_.ascii_only || code <= '~')) return {};
            if (code < 0x10000) return "\\u" + hexadecimal(code, 4);
            return "\\u" + hexadecimal(0xD7C0 + (code >> 10), 4) + "\\u" + hexadecimal(0xDC00 + (code & 0x3FF), 4);
        });
    }

    void break_line() {
        if (!style_.indent) return;
        out.append_untrusted("\n");
        spend(level_);
        for (std::size_t level = 0; level < level_; ++level) out.append(*style_.indent);
    }

    void write_container(const Value& sequence, bool of_pairs) {
        out.append_untrusted(of_pairs ? "{" : "[");
        ++level_;
        for (const Value& item : sequence.items()) {
            if (&item != sequence.items().data()) out.append(style_.after_item);
            break_line();
            if (of_pairs) {
                const Value& key = item.items()[0];
                write_string(key.is(Kind::string) ? key.text() : Text::untrusted(spell_scalar(key)));
                out.append(style_.after_key);
            }
            write(of_pairs ? item.items()[1] : item);
        }
        --level_;
        if (sequence.truth()) break_line();
        out.append_untrusted(of_pairs ? "}" : "]");
    }

    const JsonStyle& style_;
    std::size_t level_ = 0;
};

}  // namespace

Text to_text(const Value& value) {
    if (value.is(Kind::string)) return value.text();
    return value.is(Kind::undefined) ? Text() : to_repr(value);
}

Text to_repr(const Value& value) {
    Text out;
    write_repr(out, value);
    return out;
}

Text to_json(const Value& value, const JsonStyle& style) {
    JsonWriter writer(style);
    writer.write(value);
    return writer.out;
}

}  // namespace lanewise::llm::jinja
