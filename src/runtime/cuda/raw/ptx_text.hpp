#pragma once
// PTX as characters and tokens.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise::cuda {

/// The same lines in ASCII, which alone the driver reads, even in a comment. It takes UTF-8 or UTF-16 with a byte order
/// mark, any line ending, and zeros at the end. Other characters become spaces.
std::string to_plain_text(std::string_view bytes);

/// A token is a word, a dot with the word after it, a string, or one other character. Comments part tokens.
class PtxTokens {
public:
    explicit PtxTokens(std::string_view text) : rest_(text) { take(); }

    /// Empty at the end.
    [[nodiscard]] std::string_view peek() const { return next_; }
    std::string_view take();
    bool take_if(std::string_view token);
    /// An integer as C writes one, if that is next.
    std::optional<std::uint32_t> take_number();

    /// Of the next token, from 1.
    [[nodiscard]] std::uint32_t line() const { return line_; }

private:
    std::string_view advance(std::size_t length);
    void skip_blanks();

    std::string_view rest_;
    std::string_view next_;
    std::uint32_t line_ = 1;
};

}  // namespace lanewise::cuda
