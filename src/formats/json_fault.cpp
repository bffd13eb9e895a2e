#include "formats/json_fault.hpp"

#include "formats/decimal.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::formats {
namespace {

/// Each step takes what it can from the front of the text, and says whether that was all it needed.
class JsonScanner {
public:
    explicit JsonScanner(std::string_view source) : rest_(source) {}

    [[nodiscard]] std::size_t unread() const { return rest_.size(); }

    bool take_document() {
        do {
            if (closers_.ends_with('}') && !(take('"') && take_rest_of_string() && take(':'))) return false;
            if (take('{')) {
                closers_ += '}';
                if (!next_is('}')) continue;
            } else if (take('[')) {
                closers_ += ']';
                if (!next_is(']')) continue;
            } else if (!(take('"') ? take_rest_of_string() : take_word_or_number())) {
                return false;
            }
            while (!closers_.empty() && take(closers_.back())) closers_.pop_back();
            if (!closers_.empty() && !take(',')) return false;
        } while (!closers_.empty());
        skip_blanks();
        return rest_.empty();
    }

private:
    void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    bool next_is(char mark) {
        skip_blanks();
        return rest_.starts_with(mark);
    }

    bool take(char mark) {
        if (!next_is(mark)) return false;
        rest_.remove_prefix(1);
        return true;
    }

    bool take_rest_of_string() {
        while (!rest_.empty() && static_cast<unsigned char>(rest_[0]) >= ' ') {
            if (rest_[0] == '"') return take('"');
            const bool escape = rest_[0] == '\\';
            if (escape && rest_.size() > 1 && !std::string_view(R"("\/bfnrtu)").contains(rest_[1])) return false;
            rest_.remove_prefix(escape && rest_.size() > 1 ? 2 : 1);
        }
        return false;
    }

    bool take_word_or_number() {
        const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\r\n,]}"));
        if (word != "true" && word != "false" && word != "null") {
            const std::string_view digits = word.substr(word.starts_with('-') ? 1 : 0);
            if (digits.empty() || digits[0] < '0' || digits[0] > '9') return false;
            double value = 0;
            const auto [end, error] = read_decimal(word, value);
            if (end != word.data() + word.size() || word.ends_with('.')) return false;
            // Too small a number is read as 0.
            if (error != std::errc{} && !digits.contains('-')) return false;
        }
        rest_.remove_prefix(word.size());
        return true;
    }

    std::string_view rest_;
    std::string closers_;  ///< Of the arrays and objects that are open.
};

}  // namespace

std::optional<std::string> locate_json_fault(std::string_view source) {
    const std::size_t valid = valid_utf8_length(source);
    JsonScanner scanner(source.substr(0, valid));
    if (scanner.take_document() && valid == source.size()) return std::nullopt;
    const std::string_view before = source.substr(0, valid - scanner.unread());
    return text("line {}, column {}{}", std::ranges::count(before, '\n') + 1, before.size() - before.rfind('\n'),
                before.size() == source.size() ? ", where it is cut short" : "");
}

}  // namespace lanewise::formats
