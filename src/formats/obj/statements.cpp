#include "formats/obj/statements.hpp"

#include "formats/decimal.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::formats::obj {
namespace {

/// DOS ends a file with Ctrl-Z, and some tools pad one with zeros.
constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\0' || letter == '\x1A'; }

}  // namespace

std::string_view trimmed(std::string_view words) {
    while (!words.empty() && is_blank(words.front())) words.remove_prefix(1);
    while (!words.empty() && is_blank(words.back())) words.remove_suffix(1);
    return words;
}

std::string_view take_word(std::string_view& words) {
    const auto first = std::ranges::find_if_not(words, is_blank);
    const auto last = std::find_if(first, words.end(), is_blank);
    words = {last, words.end()};
    return {first, last};
}

std::string_view without_comment(std::string_view words) {
    for (std::size_t at = words.find('#'); at != words.npos; at = words.find('#', at + 1)) {
        if (at == 0 || is_blank(words[at - 1])) return trimmed(words.substr(0, at));
    }
    return words;
}

std::string lowered(std::string_view words) {
    std::string lower(words);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    return lower;
}

std::optional<float> number_in(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    // A double, so that a value too small for a float is zero and not an error.
    double value = 0;
    const auto [end, error] = read_decimal(word, value);
    const std::string_view unread = word.substr(end - word.data());
    if (error == std::errc::invalid_argument) return std::nullopt;
    if (unread.starts_with("#IN") || unread.starts_with("#QNAN")) return NAN;
    if (!unread.empty()) return std::nullopt;
    if (error != std::errc()) return lowered(word).contains("e-") ? 0 : INFINITY;
    return std::abs(value) > std::numeric_limits<float>::max() ? INFINITY : static_cast<float>(value);
}

Statements::Statements(std::string_view contents, std::string_view file) : unread_(contents), file_(file) {
    if (unread_.starts_with("\xEF\xBB\xBF")) unread_.remove_prefix(3);
}

std::string_view Statements::take_line() {
    const auto end = std::ranges::find_if(unread_, [](char letter) { return letter == '\n' || letter == '\r'; });
    const std::string_view line(unread_.begin(), end);
    unread_.remove_prefix(line.size());
    unterminated_ = unread_.empty();
    if (!unterminated_) unread_.remove_prefix(unread_.starts_with("\r\n") ? 2 : 1);
    ++lines_taken_;
    return trimmed(line);
}

bool Statements::next() {
    while (!unread_.empty()) {
        rest = take_line();
        if (rest.empty() || rest.starts_with('#')) continue;
        first_line_ = lines_taken_;
        if (rest.ends_with('\\')) {
            joined_ = rest;
            while (joined_.ends_with('\\')) {
                joined_.back() = ' ';
                joined_ += take_line();
            }
            rest = joined_;
        }
        keyword = take_word(rest);
        rest = trimmed(rest);
        if (!keyword.empty()) return true;
    }
    return false;
}

Result<std::size_t> Statements::read_numbers(std::span<float> numbers, std::size_t least) const {
    std::string_view words = rest;
    std::size_t count = 0;
    for (; count < numbers.size(); ++count) {
        const std::string_view word = take_word(words);
        if (word.empty() || word.starts_with('#')) break;
        const std::optional<float> number = number_in(word);
        if (!number) {
            return refuse(text("\"{}\" is not a number{}", printable(word),
                               word.contains(',') ? "; write a decimal point, and part numbers with spaces" : ""));
        }
        numbers[count] = *number;
    }
    if (count < least) return refuse(text("it needs at least {} numbers", least));
    return count;
}

std::string Statements::place() const { return text("{}:{}", file_, first_line_); }

std::string Statements::complaint(std::string_view why) const {
    return text("{}: in \"{} {}\", {}", place(), printable(keyword), printable(rest), why);
}

std::unexpected<Error> Statements::refuse(std::string_view why) const {
    return failure(ErrorKind::bad_data, "{}{}", complaint(why), unterminated_ ? "; the file may be truncated" : "");
}

}  // namespace lanewise::formats::obj
