#include "llm/jinja/strings.hpp"

#include "llm/jinja/unicode.hpp"

#include <algorithm>
#include <cstring>

namespace lanewise::llm::jinja {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// The bytes of the separator nearest to one side. For white space, only one character of the run.
ByteRange find_separator(std::string_view bytes, const Value& separator, Side from) {
    if (!separator.is(Kind::none)) {
        const std::string_view wanted = separator.text().view();
        const std::size_t at = from == Side::left ? find_bytes(bytes, wanted) : find_last_bytes(bytes, wanted);
        return {at, at + wanted.size()};
    }
    for (std::size_t begin = 0, end = bytes.size(); begin < end;) {
        spend();
        const std::size_t at = from == Side::left ? begin : previous_character(bytes, end);
        const CodePoint character = code_point_at(bytes, at);
        if (is_space(character.code)) return {at, character.end};
        if (from == Side::left) {
            begin = character.end;
        } else {
            end = at;
        }
    }
    return {nowhere, nowhere};
}

}  // namespace

std::size_t find_bytes(std::string_view bytes, std::string_view wanted, std::size_t from) {
    if (wanted.empty()) return from;
    if (wanted.size() > bytes.size() - from) return nowhere;
#if defined(__linux__) || defined(__EMSCRIPTEN__)
    const void* found = ::memmem(bytes.data() + from, bytes.size() - from, wanted.data(), wanted.size());
    const std::size_t at = found != nullptr ? static_cast<const char*>(found) - bytes.data() : nowhere;
    spend_on_bytes(std::min(at, bytes.size()) - from + wanted.size());
    return at;
#else
    // No search here takes linear time, so each comparison is paid for.
    for (std::size_t at = from; at <= bytes.size() - wanted.size(); ++at) {
        const auto matched =
            static_cast<std::size_t>(std::ranges::mismatch(wanted, bytes.substr(at)).in1 - wanted.begin());
        if (matched > 0) spend_on_bytes(matched);
        if (matched == wanted.size()) return spend_on_bytes(at - from), at;
    }
    spend_on_bytes(bytes.size() - from);
    return nowhere;
#endif
}

std::size_t find_last_bytes(std::string_view bytes, std::string_view wanted) {
    for (std::size_t end = bytes.size(); end >= wanted.size(); --end) {
        spend_on_bytes(wanted.size());
        if (bytes.substr(0, end).ends_with(wanted)) return end - wanted.size();
    }
    return nowhere;
}

Text strip(const Text& text, Side side, const Value& characters) {
    const bool spaces = characters.is(Kind::none);
    const std::string_view set = spaces ? "" : characters.text().view();
    const auto is_stripped = [&](std::string_view character) {
        spend();
        return spaces ? is_space(code_point_at(character, 0).code) : find_bytes(set, character) != nowhere;
    };
    std::string_view rest = text.view();
    while (side != Side::right && !rest.empty()) {
        const std::size_t end = code_point_at(rest, 0).end;
        if (!is_stripped(rest.substr(0, end))) break;
        rest.remove_prefix(end);
    }
    const std::size_t begin = text.size() - rest.size();
    while (side != Side::left && !rest.empty()) {
        const std::size_t last = previous_character(rest, rest.size());
        if (!is_stripped(rest.substr(last))) break;
        rest = rest.substr(0, last);
    }
    return text.slice(begin, begin + rest.size());
}

Values split(const Text& text, const Value& separator, std::int64_t most, Side from) {
    const bool spaces = separator.is(Kind::none);
    if (!spaces && separator.text().empty()) reject({"the separator is empty"});
    Values parts;
    Text rest = spaces ? strip(text, from) : text;
    while (most < 0 || std::cmp_less(parts.size(), most)) {
        const auto [begin, end] = find_separator(rest.view(), separator, from);
        if (begin == nowhere) break;
        parts.emplace_back(from == Side::left ? rest.slice(0, begin) : rest.slice(end));
        rest = from == Side::left ? rest.slice(end) : rest.slice(0, begin);
        if (spaces) rest = strip(rest, from);
    }
    if (!spaces || !rest.empty()) parts.emplace_back(rest);
    if (from == Side::right) std::ranges::reverse(parts);
    return parts;
}

Values split_lines(const Text& text, bool keep_ends) {
    spend(text.size() / 8);
    Values lines;
    std::size_t begin = 0;
    for (std::size_t at = 0; at < text.size();) {
        auto [code, end] = code_point_at(text.view(), at);
        if (is_line_break(code)) {
            if (text.view().substr(at, 2) == "\r\n") end = at + 2;
            lines.emplace_back(text.slice(begin, keep_ends ? end : at));
            begin = end;
        }
        at = end;
    }
    if (begin < text.size()) lines.emplace_back(text.slice(begin));
    return lines;
}

Text replace(const Text& text, const Text& old, const Text& replacement, std::int64_t most) {
    Text result;
    std::size_t done = 0;
    for (std::int64_t count = 0; count != most; ++count) {
        std::size_t at = find_bytes(text.view(), old.view(), done);
        if (old.empty() && count > 0) at = done < text.size() ? code_point_at(text.view(), done).end : nowhere;
        if (at == nowhere) break;
        result.append(text.slice(done, at));
        result.append(replacement);
        done = at + old.size();
    }
    result.append(text.slice(done));
    return result;
}

Text pad(const Text& text, std::int64_t width, Side side, std::string_view fill) {
    if (count_characters(fill) != 1) reject({"the fill must be one character"});
    const auto length = static_cast<std::int64_t>(count_characters(text.view()));
    const std::int64_t margin = std::max(width, length) - length;
    const std::int64_t before = side == Side::both   ? margin / 2 + (margin & width & 1)
                                : side == Side::left ? margin
                                                     : 0;
    Text result;
    result.append_padding(fill, before);
    result.append(text);
    result.append_padding(fill, margin - before);
    return result;
}

Text escape_html(const Text& text) {
    static constexpr std::string_view special = "&<>'\"";
    static constexpr std::string_view entities[] = {"&amp;", "&lt;", "&gt;", "&#39;", "&#34;"};
    spend(text.size() / 4);
    Text result;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = text.view().find_first_of(special, done)) != nowhere; done = at + 1) {
        result.append(text.slice(done, at));
        result.append_respelled(entities[special.find(text.view()[at])], text.slice(at, at + 1));
    }
    result.append(text.slice(done));
    return result;
}

}  // namespace lanewise::llm::jinja
