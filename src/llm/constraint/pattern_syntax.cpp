#include "llm/constraint/pattern_syntax.hpp"

#include <algorithm>

namespace lanewise::llm::schemas {
namespace {

class PatternParser {
public:
    PatternParser(std::u32string_view pattern, Budget& budget) : rest_(pattern), budget_(budget) {}

    Result<Expression> whole() {
        Expression expression = LW_TRY(alternatives(0));
        if (!rest_.empty()) return malformed("a ')' closes nothing");
        return expression;
    }

private:
    using Kind = Expression::Kind;
    struct Counts {
        std::uint32_t least;
        std::uint32_t most;
    };

    static std::unexpected<Error> malformed(std::string_view why) {
        return failure(ErrorKind::invalid_argument, "{}", why);
    }
    static std::unexpected<Error> refused(std::string_view what) {
        return failure(ErrorKind::unsupported, "{} is not supported", what);
    }
    static CodeSet only(char32_t code) { return {{code, code}}; }
    static bool is_single(const CodeSet& set) { return set.size() == 1 && set[0].first == set[0].last; }
    static bool is_letter(char32_t code) { return (code | 0x20) >= 'a' && (code | 0x20) <= 'z'; }
    static Expression around(Kind kind, Expression part) {
        Expression whole{kind};
        whole.parts.push_back(std::move(part));
        return whole;
    }

    bool take(std::u32string_view start) {
        if (!rest_.starts_with(start)) return false;
        rest_.remove_prefix(start.size());
        return true;
    }
    char32_t take_code() {
        const char32_t code = rest_.front();
        rest_.remove_prefix(1);
        return code;
    }

    /// Stops growing far beyond any count or code point that can be used.
    std::optional<std::uint32_t> take_number(std::uint32_t base, std::size_t least_digits, std::size_t most_digits) {
        std::uint32_t value = 0;
        std::size_t length = 0;
        for (; length < std::min(most_digits, rest_.size()); ++length) {
            const std::uint32_t digit = hexadecimal_digit(rest_[length]).value_or(base);
            if (digit >= base) break;
            value = std::min(value * base + digit, 1U << 27);
        }
        if (length < least_digits) return std::nullopt;
        rest_.remove_prefix(length);
        return value;
    }

    Result<Expression> alternatives(std::size_t depth) {
        if (depth > max_pattern_nesting) return refused(text("nesting beyond the limit of {}", max_pattern_nesting));
        Expression either{Kind::either};
        do {
            LW_TRY(budget_.spend(32));
            Expression& sequence = either.parts.emplace_back(Kind::sequence);
            while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')') {
                sequence.parts.push_back(LW_TRY(repeated_atom(depth)));
                LW_TRY(budget_.spend(64));
            }
        } while (take(U"|"));
        return std::move(either.parts.size() == 1 ? either.parts[0] : either);
    }

    /// Braces that hold no counts are ordinary characters.
    std::optional<Counts> take_counts() {
        if (take(U"*")) return Counts{0, unbounded};
        if (take(U"+")) return Counts{1, unbounded};
        if (take(U"?")) return Counts{0, 1};
        const std::u32string_view before = rest_;
        if (const auto least = take(U"{") ? take_number(10, 1, unbounded) : std::nullopt) {
            const std::uint32_t most = take(U",") ? take_number(10, 1, unbounded).value_or(unbounded) : *least;
            if (take(U"}")) return Counts{*least, most};
        }
        rest_ = before;
        return std::nullopt;
    }

    Result<Expression> repeated_atom(std::size_t depth) {
        if (take_counts()) return malformed("a quantifier has nothing to repeat");
        if (rest_.starts_with(U"{,")) return refused("'{,'");
        if (take(U"^")) return Expression{Kind::start};
        if (take(U"$")) return Expression{Kind::end};
        Expression atom = take(U"(") ? LW_TRY(group(depth)) : Expression{Kind::codes, LW_TRY(character())};
        const std::optional<Counts> counts = take_counts();
        if (!counts) return atom;
        if (counts->least > counts->most) return malformed("a quantifier's counts are out of order");
        if (take(U"+")) return refused("a possessive quantifier");
        // A lazy quantifier matches the same texts.
        take(U"?");
        Expression repeat = around(Kind::repeat, std::move(atom));
        repeat.least = counts->least;
        repeat.most = counts->most;
        return repeat;
    }

    Result<Expression> group(std::size_t depth) {
        if (take(U"?<=") || take(U"?<!")) return refused("a lookbehind");
        const Kind kind = take(U"?=") ? Kind::ahead : take(U"?!") ? Kind::not_ahead : Kind::sequence;
        if (kind == Kind::sequence && !take(U"?:")) {
            if (take(U"?<") || take(U"?P<")) {
                if (!rest_.contains('>')) return malformed("a group's name lacks its '>'");
                rest_.remove_prefix(rest_.find('>') + 1);
            } else if (take(U"?")) {
                return refused("a group with flags");
            }
        }
        Expression inside = LW_TRY(alternatives(depth + 1));
        if (!take(U")")) return malformed("a '(' is not closed");
        return around(kind, std::move(inside));
    }

    Result<CodeSet> character() {
        if (take(U".")) return all_codes_but({{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}});
        if (take(U"[")) return character_class();
        return take(U"\\") ? escape() : only(take_code());
    }

    Result<CodeSet> character_class() {
        const bool negated = take(U"^");
        CodeSet ranges;
        while (!take(U"]")) {
            CodeSet member = LW_TRY(class_member());
            if (!rest_.starts_with(U"-]") && take(U"-")) {
                const CodeSet end = LW_TRY(class_member());
                if (is_single(member) && is_single(end)) {
                    if (end[0].first < member[0].first) return malformed("a range is out of order");
                    member[0].last = end[0].first;
                } else {
                    ranges.push_back({'-', '-'});
                    ranges.append_range(end);
                }
            }
            ranges.append_range(member);
        }
        ranges = normalized(std::move(ranges));
        return negated ? all_codes_but(ranges) : ranges;
    }

    Result<CodeSet> class_member() {
        if (rest_.empty()) return malformed("a '[' is not closed");
        if (rest_.starts_with(U"[:") && rest_.size() > 2 && is_letter(rest_[2])) return refused("a POSIX class");
        if (take(U"\\b")) return only('\b');
        return take(U"\\") ? escape() : only(take_code());
    }

    Result<CodeSet> escape() {
        if (rest_.empty()) return malformed("it ends with a backslash");
        const char32_t letter = take_code();
        if (std::optional<CodeSet> set = shorthand_class(letter)) return *std::move(set);
        if (const auto index = std::u32string_view(U"tnvfr").find(letter); index != rest_.npos) {
            return only('\t' + index);
        }
        if (letter == 'p' || letter == 'P') return property(letter == 'P');
        if (letter == 'x' || letter == 'u') {
            const std::optional<std::uint32_t> code = letter == 'x' ? take_number(16, 2, 2) : unicode_escape();
            if (!code || *code > last_code) return malformed("an escape names no code point");
            return only(*code);
        }
        if (letter == 'c' && !rest_.empty() && is_letter(rest_[0])) return only(take_code() % 32);
        if (letter == '0' && !take_number(10, 1, 1)) return only(0);
        if (is_letter(letter) || (letter >= '0' && letter <= '9')) {
            return refused(text("the escape \\{}", static_cast<char>(letter)));
        }
        return only(letter);
    }

    std::optional<std::uint32_t> unicode_escape() {
        if (take(U"{")) {
            const auto code = take_number(16, 1, unbounded);
            return take(U"}") ? code : std::nullopt;
        }
        const auto code = take_number(16, 4, 4);
        const std::u32string_view before = rest_;
        if (code >= first_high_surrogate && code < first_low_surrogate && take(U"\\u")) {
            const auto low = take_number(16, 4, 4);
            if (low >= first_low_surrogate && low <= last_surrogate) return join_surrogates(*code, *low);
        }
        rest_ = before;
        return code;
    }

    Result<CodeSet> property(bool negated) {
        LW_TRY(budget_.spend(20'000));
        const std::size_t length = take(U"{") ? rest_.find('}') : rest_.npos;
        const auto set = length == rest_.npos ? std::nullopt : general_category(rest_.substr(0, length));
        if (!set) return refused("a property other than a general category such as \\p{Lu}");
        rest_.remove_prefix(length + 1);
        return negated ? all_codes_but(*set) : *set;
    }

    std::u32string_view rest_;
    Budget& budget_;
};

}  // namespace

Result<Expression> parse_pattern(std::string_view pattern, Budget& budget) {
    return PatternParser(code_points(pattern), budget).whole();
}

}  // namespace lanewise::llm::schemas
