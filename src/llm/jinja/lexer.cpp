#include "llm/jinja/lexer.hpp"

#include "llm/jinja/budget.hpp"
#include "llm/jinja/strings.hpp"
#include "llm/jinja/unicode.hpp"

#include <algorithm>
#include <charconv>

namespace lanewise::llm::jinja {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

/// Every line ending becomes "\n", and one at the very end is dropped.
std::string with_plain_newlines(std::string_view source) {
    std::string plain;
    for (std::size_t at = 0; at < source.size(); ++at) {
        if (source.substr(at, 2) != "\r\n") plain += source[at] == '\r' ? '\n' : source[at];
    }
    if (plain.ends_with('\n')) plain.pop_back();
    return plain;
}

class Lexer {
public:
    explicit Lexer(std::string_view source) : source_(source) {}

    std::vector<Token> run() {
        while (at_ < source_.size()) {
            std::size_t tag = source_.find('{', at_);
            while (tag < source_.size() && !is_one_of(tag + 1, "{%#")) tag = source_.find('{', tag + 1);
            if (tag >= source_.size()) {
                emit(TokenKind::text, source_.substr(at_));
                move_to(source_.size());
                break;
            }
            read_text_before(tag);
            if (source_[tag + 1] == '#') {
                read_comment();
            } else if (const std::size_t close = after_lone_word(tag, "raw"); close != 0 && source_[close] != '+') {
                read_raw(close);
            } else {
                read_tag(source_[tag + 1] == '%');
            }
        }
        emit(TokenKind::end, "");
        return std::move(tokens_);
    }

private:
    [[noreturn]] static void malformed(Phrases cause) { fail(ErrorKind::bad_data, cause); }

    [[nodiscard]] bool is_one_of(std::size_t at, std::string_view bytes) const {
        return at < source_.size() && bytes.contains(source_[at]);
    }
    [[nodiscard]] bool has(std::size_t at, std::string_view bytes) const {
        return source_.substr(at).starts_with(bytes);
    }
    [[nodiscard]] std::size_t after_space(std::size_t at) const {
        return source_.size() - strip(Text::borrowed(source_.substr(at)), Side::left).size();
    }
    [[nodiscard]] std::size_t after_opening(std::size_t tag) const { return tag + (is_one_of(tag + 2, "-+") ? 3 : 2); }

    /// Where the closing of `{% word %}` begins, or 0 if the tag is another.
    [[nodiscard]] std::size_t after_lone_word(std::size_t tag, std::string_view word) const {
        const std::size_t begin = after_space(after_opening(tag));
        if (!has(tag, "{%") || !has(begin, word)) return 0;
        const std::size_t close = after_space(begin + word.size());
        return has(close + (is_one_of(close, "-+") ? 1 : 0), "%}") ? close : 0;
    }

    void move_to(std::size_t at) {
        budget->line += std::ranges::count(source_.substr(at_, at - at_), '\n');
        at_ = at;
    }

    void emit(TokenKind kind, std::string_view text) {
        if (kind != TokenKind::text || !text.empty()) tokens_.push_back({kind, budget->line, std::string(text)});
    }

    /// Leaves the position after the tag's opening.
    void read_text_before(std::size_t tag) {
        std::string_view text = source_.substr(at_, tag - at_);
        if (is_one_of(tag + 2, "-")) {
            text = strip(Text::borrowed(text), Side::right).view();
        } else if (!is_one_of(tag + 2, "+") && source_[tag + 1] != '{') {
            const std::size_t line = text.rfind('\n') + 1;
            const bool begins_line = line > 0 || at_ == 0 || source_[at_ - 1] == '\n';
            if (begins_line && after_space(at_ + line) == tag) text = text.substr(0, line);
        }
        emit(TokenKind::text, text);
        move_to(after_opening(tag));
    }

    void close_tag(std::size_t close, bool trims_newline) {
        if (source_[close] == '-') return move_to(after_space(close + 3));
        if (source_[close] == '+') return move_to(close + 3);
        move_to(close + (trims_newline && is_one_of(close + 2, "\n") ? 3 : 2));
    }

    void read_comment() {
        const std::size_t close = source_.find("#}", at_);
        if (close > source_.size()) malformed({"the comment is not closed"});
        close_tag(close > at_ && is_one_of(close - 1, "-+") ? close - 1 : close, true);
    }

    void read_raw(std::size_t opening_close) {
        close_tag(opening_close, false);
        for (std::size_t tag = source_.find("{%", at_); tag < source_.size(); tag = source_.find("{%", tag + 1)) {
            if (const std::size_t close = after_lone_word(tag, "endraw"); close != 0) {
                read_text_before(tag);
                return close_tag(close, true);
            }
        }
        malformed({"expected 'endraw'"});
    }

    void read_tag(bool is_statement) {
        emit(is_statement ? TokenKind::tag_begin : TokenKind::output_begin, is_statement ? "{%" : "{{");
        const std::string_view closing = is_statement ? "%}" : "}}";
        int open_brackets = 0;
        for (move_to(after_space(at_)); at_ < source_.size(); move_to(after_space(at_))) {
            if (open_brackets == 0 && has(at_ + (is_one_of(at_, is_statement ? "-+" : "-") ? 1 : 0), closing)) {
                emit(TokenKind::tag_end, closing);
                return close_tag(at_, is_statement);
            }
            open_brackets += is_one_of(at_, "([{") ? 1 : is_one_of(at_, ")]}") ? -1 : 0;
            if (is_one_of(at_, "'\"")) {
                read_string();
            } else if (is_one_of(at_, decimal_digits)) {
                read_number();
            } else {
                read_name_or_symbol();
            }
        }
    }

    void read_name_or_symbol() {
        std::size_t end = at_;
        while (end < source_.size()) {
            const CodePoint character = code_point_at(source_, end);
            if (character.code != '_' && !is_alphanumeric(character.code)) break;
            end = character.end;
        }
        const bool is_name = end > at_;
        if (!is_name) {
            const bool is_pair =
                has(at_, "//") || has(at_, "**") || (is_one_of(at_, "=!<>") && is_one_of(at_ + 1, "="));
            if (!is_pair && !is_one_of(at_, "+-*/%~[](){}<>=.:|,")) {
                malformed({"unexpected character ", escape_code_point(code_point_at(source_, at_).code)});
            }
            end = at_ + (is_pair ? 2 : 1);
        }
        emit(is_name ? TokenKind::name : TokenKind::symbol, source_.substr(at_, end - at_));
        at_ = end;
    }

    [[nodiscard]] std::size_t after_digits(std::size_t at, std::string_view digits = decimal_digits) const {
        while (is_one_of(at, digits) || (is_one_of(at, "_") && is_one_of(at + 1, digits))) ++at;
        return at;
    }

    void read_number() {
        const bool has_base = source_[at_] == '0' && is_one_of(at_ + 1, "xXoObB");
        const std::size_t whole = has_base ? after_digits(at_ + 2, "0123456789abcdefABCDEF") : after_digits(at_);
        std::size_t end = whole;
        // In `rows.0.1` the numbers are indices.
        if (!has_base && source_[at_ - 1] != '.') {
            if (is_one_of(end, ".") && is_one_of(end + 1, decimal_digits)) end = after_digits(end + 1);
            const std::size_t exponent = end + (is_one_of(end + 1, "+-") ? 2 : 1);
            if (is_one_of(end, "eE") && is_one_of(exponent, decimal_digits)) end = after_digits(exponent);
        }
        emit(end == whole ? TokenKind::integer : TokenKind::real, source_.substr(at_, end - at_));
        std::erase(tokens_.back().text, '_');
        at_ = end;
    }

    /// Appends what the escape after a backslash means, and returns its end.
    std::size_t read_escape(std::size_t at, std::string& out) const {
        const char letter = source_[at];
        if (const std::size_t simple = std::string_view("\\'\"abfnrtv").find(letter);
            simple != std::string_view::npos) {
            out += "\\'\"\a\b\f\n\r\t\v"[simple];
            return at + 1;
        }
        if (letter == '\n') return at + 1;
        if (letter == 'N') refuse({"the escape \\N"});
        const bool is_octal = is_one_of(at, "01234567");
        if (!is_octal && !is_one_of(at, "xuU")) {
            // Jinja2 turns a character beyond ASCII into its escape first, whose backslash is then escaped.
            const auto [code, end] = code_point_at(source_, at);
            out += code < 0x80 ? std::string{'\\', letter} : escape_code_point(code);
            return end;
        }
        const std::size_t count = is_octal ? 3 : letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
        const std::string_view digits = source_.substr(is_octal ? at : at + 1, count);
        std::uint32_t code = 0;
        const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, is_octal ? 8 : 16).ptr;
        if ((!is_octal && std::cmp_not_equal(end - digits.data(), count)) || code > 0x10FFFF) malformed({"bad escape"});
        if (code >= 0xD800 && code < 0xE000) refuse({"a surrogate in a string"});
        out += encode_utf8(code);
        return end - source_.data();
    }

    void read_string() {
        std::string contents;
        std::size_t at = at_ + 1;
        while (at < source_.size() && source_[at] != source_[at_]) {
            if (source_[at] == '\\' && at + 1 < source_.size()) {
                at = read_escape(at + 1, contents);
            } else {
                contents += source_[at++];
            }
        }
        if (at == source_.size()) malformed({"the string is not closed"});
        emit(TokenKind::string, contents);
        move_to(at + 1);
    }

    std::string_view source_;
    std::size_t at_ = 0;
    std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(std::string_view source) { return Lexer(with_plain_newlines(source)).run(); }

}  // namespace lanewise::llm::jinja
