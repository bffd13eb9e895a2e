#pragma once
// Follows a text through a grammar. Every reading of a JSON text has the same nesting, so each open value keeps one
// set of readings, and those of different levels are never multiplied together.
// Invariant: every reading can be completed, and belongs to a rule that a reading of the level outside waits for.

#include "llm/constraint/grammar.hpp"

namespace lanewise::llm::schemas {

/// The spellings that begin with the bytes read so far.
struct SpellingCursor {
    std::uint32_t first = 0;
    std::uint32_t end = 0;
    std::uint32_t length = 0;

    auto operator<=>(const SpellingCursor&) const = default;
};

/// One shape that an open value may have, and how far the value has come in it.
struct Reading {
    /// White space may come in the phases from `opened` on.
    enum class Phase : std::uint8_t { scalar, key, closed, opened, after_key, after_colon, after_value, after_comma };

    ShapeIndex shape = 0;
    std::uint32_t member = 0;  ///< The item or property being read, or else the next.
    Phase phase = Phase::scalar;
    std::variant<SpellingCursor, StringCursor, NumberCursor> cursor;

    auto operator<=>(const Reading&) const = default;
};

/// The innermost open value. It stays open until the byte after it, since nothing else ends a number.
struct Position {
    std::shared_ptr<const Position> outer;
    std::uint32_t depth = 0;        ///< How many arrays and objects are around it.
    std::uint32_t white_space = 0;  ///< The length of the run just read.
    std::vector<Reading> readings;  ///< In the order of their shapes. Empty only before the document.

    auto operator<=>(const Position&) const = default;
};

/// Absent where the byte may not follow.
std::optional<Position> position_after(const Grammar& grammar, const Position& position, std::uint8_t byte);

bool is_whole_document(const Grammar& grammar, const Position& position);

}  // namespace lanewise::llm::schemas
