#pragma once
// The lines, words and numbers that OBJ and MTL have in common.

#include <lanewise/result.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lanewise::formats::obj {

/// Spaces and tabs off both ends.
std::string_view trimmed(std::string_view words);
/// Removes and returns the first word, which is empty if there is none.
std::string_view take_word(std::string_view& words);
/// `words` before a `#` that begins one. A name may hold a `#` too, so readers try the whole first.
std::string_view without_comment(std::string_view words);
/// Of ASCII letters only.
std::string lowered(std::string_view words);
/// NaN for what C libraries print for one, such as `-1.#IND`. Empty if it is no number at all.
std::optional<float> number_in(std::string_view word);

/// Steps through a file. Lines end in LF, CRLF or CR, and one that ends in a backslash goes on in the next.
class Statements {
public:
    Statements(std::string_view contents, std::string_view file);

    /// False at the end. Blank lines and comments are passed over.
    bool next();

    /// These last until `next`.
    std::string_view keyword;
    std::string_view rest;

    /// Reads up to `numbers.size()` of them, and returns how many there were. Fewer than `least` is an error.
    Result<std::size_t> read_numbers(std::span<float> numbers, std::size_t least) const;

    /// "FILE:LINE", of the statement's first line.
    [[nodiscard]] std::string place() const;
    /// The place, the statement, and then `why`.
    [[nodiscard]] std::string complaint(std::string_view why) const;
    [[nodiscard]] std::unexpected<Error> refuse(std::string_view why) const;
    /// The file ends in this statement, with no line break.
    [[nodiscard]] bool is_unterminated() const { return unterminated_; }
    [[nodiscard]] std::size_t bytes_left() const { return unread_.size(); }

private:
    std::string_view take_line();

    std::string_view unread_;
    std::string_view file_;
    std::string joined_;
    std::uint64_t lines_taken_ = 0;
    std::uint64_t first_line_ = 0;
    bool unterminated_ = false;
};

}  // namespace lanewise::formats::obj
