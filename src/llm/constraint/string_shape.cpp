#include "llm/constraint/string_shape.hpp"

#include <algorithm>
#include <bit>

namespace lanewise::llm::schemas {
namespace {

using Within = StringCursor::Within;

CodeRange overlap(CodeRange one, CodeRange other) {
    return {std::max(one.first, other.first), std::min(one.last, other.last)};
}

/// No text holds a surrogate on its own.
bool holds_character(CodeRange codes) {
    return codes.first <= codes.last && (codes.first < first_high_surrogate || codes.last > last_surrogate);
}

/// For each state, the states from which one character leads to it.
std::vector<std::vector<std::uint32_t>> predecessors(const Automaton& automaton) {
    std::vector<std::vector<std::uint32_t>> sources(automaton.states.size());
    for (std::uint32_t state = 0; state < sources.size(); ++state) {
        char32_t first = 0;
        for (const auto [last, target] : automaton.states[state].edges) {
            const bool is_known = !sources[target].empty() && sources[target].back() == state;
            if (!is_known && holds_character({first, last})) sources[target].push_back(state);
            first = last + 1;
        }
    }
    return sources;
}

}  // namespace

Result<StringShape> StringShape::make(std::shared_ptr<const Automaton> automaton, std::uint32_t least,
                                      std::uint32_t most, Budget& budget) {
    StringShape shape;
    shape.automaton_ = std::move(automaton);
    shape.least_ = least;
    shape.most_ = most;
    if (least > most) return shape;

    const std::vector<Automaton::State>& states = shape.automaton_->states;
    const auto sources = predecessors(*shape.automaton_);
    for (std::size_t state = 0; state < states.size(); ++state) {
        LW_TRY(budget.spend(16 + states[state].edges.size() + (least + 1UZ) * (1 + sources[state].size())));
    }
    std::vector<std::uint32_t>& shortest = shape.shortest_;
    shortest.assign((least + 1UZ) * states.size(), unbounded);

    std::vector<std::uint32_t> queue;
    for (std::uint32_t state = 0; state < states.size(); ++state) {
        if (states[state].accepts) shortest[queue.emplace_back(state)] = 0;
    }
    for (std::size_t head = 0; head < queue.size(); ++head) {
        const std::uint32_t state = queue[head];
        for (const std::uint32_t source : sources[state]) {
            if (shortest[source] == unbounded) shortest[queue.emplace_back(source)] = shortest[state] + 1;
        }
    }
    for (std::size_t row = 0; row < least * states.size(); row += states.size()) {
        for (std::size_t state = 0; state < states.size(); ++state) {
            if (shortest[row + state] == unbounded) continue;
            for (const std::uint32_t source : sources[state]) {
                std::uint32_t& length = shortest[row + states.size() + source];
                length = std::min(length, shortest[row + state] + 1);
            }
        }
    }
    return shape;
}

bool StringShape::admits(std::string_view string) const {
    const std::u32string codes = code_points(string);
    return codes.size() >= least_ && codes.size() <= most_ && automaton_->accepts(codes);
}

Result<StringShape> StringShape::common_with(const StringShape& other, Budget& budget) const {
    return make(std::make_shared<const Automaton>(LW_TRY(intersection(*automaton_, *other.automaton_, budget))),
                std::max(least_, other.least_), std::min(most_, other.most_), budget);
}

bool StringShape::can_finish(std::uint32_t state, std::uint32_t length) const {
    if (std::max(length, least_) > most_) return false;
    const std::uint32_t rest = shortest_[(least_ - std::min(length, least_)) * automaton_->states.size() + state];
    return rest != unbounded && rest <= most_ - length;
}

bool StringShape::can_take(const StringCursor& cursor, CodeRange codes) const {
    if (codes.first > codes.last) return false;
    for (const auto [last, target] : automaton_->edges_from(cursor.state, codes.first)) {
        if (holds_character(overlap(codes, {0, last})) && can_finish(target, cursor.length + 1)) return true;
        if (last >= codes.last) break;
        codes.first = last + 1;
    }
    return false;
}

bool StringShape::take(StringCursor& cursor, char32_t code) const {
    const bool counts = most_ != unbounded || cursor.length < least_;
    cursor = {automaton_->edges_from(cursor.state, code).front().target, cursor.length + (counts ? 1 : 0)};
    return can_finish(cursor.state, cursor.length);
}

bool StringShape::step(StringCursor& cursor, std::uint8_t byte) const {
    switch (cursor.within) {
        case Within::text: return step_text(cursor, byte);
        case Within::character: {
            if (std::countl_one(byte) != 1) return false;
            // Zeros so far mean the lead byte E0 or F0, after which the low second bytes are overlong forms.
            const char32_t lowest = cursor.code != 0 ? 0 : cursor.missing == 2 ? 0x800 : 0x10000;
            cursor.code |= (byte & 0x3FU) << 6 * --cursor.missing;
            return narrow_character(cursor, lowest);
        }
        case Within::counted_character:
            if (--cursor.missing == 0) cursor.within = Within::text;
            return std::countl_one(byte) == 1;
        case Within::escape: {
            const std::size_t index = std::string_view("\"\\/bfnrt").find(static_cast<char>(byte));
            if (index != std::string_view::npos) return take(cursor, U"\"\\/\b\f\n\r\t"[index]);
            cursor.within = Within::unit;
            cursor.missing = 4;
            return byte == 'u';
        }
        case Within::pair_backslash: cursor.within = Within::pair_letter; return byte == '\\';
        case Within::pair_letter: cursor.within = Within::pair_unit; return byte == 'u';
        case Within::unit:
        case Within::pair_unit: return step_unit(cursor, byte);
        case Within::closed: break;
    }
    return false;
}

bool StringShape::step_text(StringCursor& cursor, std::uint8_t byte) const {
    if (byte == '"') {
        const bool is_whole = cursor.length >= least_ && automaton_->states[cursor.state].accepts;
        cursor = {.within = Within::closed};
        return is_whole;
    }
    if (byte == '\\') {
        cursor.within = Within::escape;
        return can_take(cursor, {0, last_code});
    }
    if (byte < 0x80) return byte >= ' ' && take(cursor, byte);
    if (byte < 0xC2 || byte > 0xF4) return false;
    cursor.within = Within::character;
    cursor.missing = std::countl_one(byte) - 1;
    cursor.code = (byte & 0x3FU >> cursor.missing) << 6 * cursor.missing;
    return narrow_character(cursor, cursor.missing == 1 ? 0x80 : cursor.missing == 2 ? 0x800 : 0x10000);
}

bool StringShape::narrow_character(StringCursor& cursor, char32_t lowest) const {
    const std::uint8_t missing = cursor.missing;
    const CodeRange codes{cursor.code, cursor.code + (1U << 6 * missing) - 1};
    const bool has_surrogates = codes.first <= last_surrogate && codes.last >= first_high_surrogate;
    if (codes.first < lowest || has_surrogates || codes.last > last_code ||
        codes.last > automaton_->edges_from(cursor.state, codes.first).front().last) {
        return can_take(cursor, overlap(codes, {lowest, last_code}));
    }
    // Forgetting the bytes leaves few distinct cursors, which is what makes a whole vocabulary quick to check.
    if (!take(cursor, codes.first)) return false;
    cursor.missing = missing;
    if (missing > 0) cursor.within = Within::counted_character;
    return true;
}

bool StringShape::step_unit(StringCursor& cursor, std::uint8_t byte) const {
    const std::optional<char32_t> digit = hexadecimal_digit(byte);
    if (!digit) return false;
    cursor.code |= *digit << 4 * --cursor.missing;
    const CodeRange units{cursor.code, cursor.code + (1U << 4 * cursor.missing) - 1};

    if (cursor.within == Within::pair_unit) {
        const CodeRange lows = overlap(units, {first_low_surrogate, last_surrogate});
        if (lows.first > lows.last) return false;
        const char32_t first = join_surrogates(cursor.high_surrogate, lows.first);
        return cursor.missing == 0 ? take(cursor, first) : can_take(cursor, {first, first + lows.last - lows.first});
    }
    if (cursor.missing == 0 && holds_character(units)) return take(cursor, cursor.code);
    if (can_take(cursor, units)) return true;
    const CodeRange highs = overlap(units, {first_high_surrogate, first_low_surrogate - 1});
    if (highs.first > highs.last) return false;
    if (cursor.missing == 0) {
        cursor = {cursor.state, cursor.length, 0, static_cast<char16_t>(cursor.code), 4, Within::pair_backslash};
    }
    return can_take(cursor,
                    {join_surrogates(highs.first, first_low_surrogate), join_surrogates(highs.last, last_surrogate)});
}

}  // namespace lanewise::llm::schemas
