#pragma once
// The inside of a JSON string, a byte at a time. A byte is refused as soon as no valid string begins that way, even
// in the middle of a character or an escape.

#include "llm/constraint/automaton.hpp"

#include <compare>
#include <memory>

namespace lanewise::llm::schemas {

struct StringCursor {
    enum class Within : std::uint8_t {
        text,
        character,          ///< Its bytes so far are in `code`.
        counted_character,  ///< However it ends, it leads to `state`.
        escape,
        unit,  ///< The digits of \uXXXX.
        pair_backslash,
        pair_letter,
        pair_unit,
        closed,
    };

    std::uint32_t state = 0;
    std::uint32_t length = 0;  ///< In code points. Stops growing once it no longer matters.
    char32_t code = 0;         ///< With zeros for what is still missing.
    char16_t high_surrogate = 0;
    std::uint8_t missing = 0;  ///< Bytes or digits.
    Within within = Within::text;

    auto operator<=>(const StringCursor&) const = default;
};

class StringShape {
public:
    /// The strings that the automaton accepts and that have from `least` to `most` code points.
    static Result<StringShape> make(std::shared_ptr<const Automaton> automaton, std::uint32_t least, std::uint32_t most,
                                    Budget& budget);

    [[nodiscard]] bool is_empty() const { return !can_finish(0, 0); }
    /// Needs: well-formed UTF-8.
    [[nodiscard]] bool admits(std::string_view string) const;
    [[nodiscard]] Result<StringShape> common_with(const StringShape& other, Budget& budget) const;

    /// Starts after the opening quote. False, with the cursor spoilt, where the byte may not follow.
    bool step(StringCursor& cursor, std::uint8_t byte) const;

private:
    [[nodiscard]] bool can_finish(std::uint32_t state, std::uint32_t length) const;
    [[nodiscard]] bool can_take(const StringCursor& cursor, CodeRange codes) const;
    bool take(StringCursor& cursor, char32_t code) const;
    bool step_text(StringCursor& cursor, std::uint8_t byte) const;
    bool narrow_character(StringCursor& cursor, char32_t lowest) const;
    bool step_unit(StringCursor& cursor, std::uint8_t byte) const;

    std::shared_ptr<const Automaton> automaton_;
    std::uint32_t least_ = 0;
    std::uint32_t most_ = unbounded;
    /// At [needed * states + state], the length of the shortest accepted rest that has at least `needed` code points.
    std::vector<std::uint32_t> shortest_;
};

}  // namespace lanewise::llm::schemas
