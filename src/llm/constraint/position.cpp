#include "llm/constraint/position.hpp"

namespace lanewise::llm::schemas {
namespace {

using Phase = Reading::Phase;

bool narrow(const Spellings& spellings, SpellingCursor& cursor, std::uint8_t byte) {
    const auto next_byte = [&](const std::string& spelling) {
        return cursor.length < spelling.size() ? static_cast<std::uint8_t>(spelling[cursor.length]) : -1;
    };
    const auto [first, end] = std::ranges::equal_range(spellings.begin() + cursor.first, spellings.begin() + cursor.end,
                                                       int{byte}, {}, next_byte);
    cursor = {static_cast<std::uint32_t>(first - spellings.begin()),
              static_cast<std::uint32_t>(end - spellings.begin()), cursor.length + 1};
    return first != end;
}

SpellingCursor all_of(const Spellings& spellings) { return {0, static_cast<std::uint32_t>(spellings.size())}; }

bool is_complete(const Grammar& grammar, const Reading& reading) {
    const Shape& shape = grammar.shapes[reading.shape];
    if (const auto* number = shape.as<NumberShape>()) return number->is_whole(std::get<NumberCursor>(reading.cursor));
    if (const auto* literals = shape.as<LiteralShape>()) {
        const auto& cursor = std::get<SpellingCursor>(reading.cursor);
        return literals->spellings[cursor.first].size() == cursor.length;
    }
    return reading.phase == Phase::closed;
}

RuleIndex awaited_rule(const Grammar& grammar, const Reading& reading) {
    const Shape& shape = grammar.shapes[reading.shape];
    const auto* array = shape.as<ArrayShape>();
    return array != nullptr ? array->item(reading.member) : shape.as<ObjectShape>()->member(reading.member);
}

/// Gives one byte to the readings of one value.
struct Step {
    const Grammar& grammar;
    std::uint32_t depth;
    std::uint8_t byte;
    std::vector<Reading> continued;  ///< Those that took the byte.
    std::vector<Reading> waiting;    ///< Those for which the byte must begin an inner value.

    /// The byte is the value's first.
    void begin(ShapeIndex index) {
        const Shape& shape = grammar.shapes[index];
        if (shape.depth > max_document_nesting - depth) return;
        if (const auto* literals = shape.as<LiteralShape>()) {
            advance({.shape = index, .cursor = all_of(literals->spellings)});
        } else if (shape.as<NumberShape>() != nullptr) {
            advance({.shape = index, .cursor = NumberCursor()});
        } else if (shape.as<StringShape>() != nullptr) {
            if (byte == '"') continued.push_back({.shape = index, .cursor = StringCursor()});
        } else if (shape.as<ArrayShape>() != nullptr ? byte == '[' : byte == '{') {
            continued.push_back({index, 0, Phase::opened});
        }
    }

    void advance(Reading reading) {
        if (reading.phase == Phase::closed) return;
        const Shape& shape = grammar.shapes[reading.shape];
        if (const auto* array = shape.as<ArrayShape>()) return advance_array(*array, reading);
        if (const auto* object = shape.as<ObjectShape>()) return advance_object(*object, reading);
        if (const auto* string = shape.as<StringShape>()) return advance_string(*string, reading, Phase::closed);
        const auto* number = shape.as<NumberShape>();
        if (number != nullptr
                ? number->step(std::get<NumberCursor>(reading.cursor), byte)
                : narrow(shape.as<LiteralShape>()->spellings, std::get<SpellingCursor>(reading.cursor), byte)) {
            continued.push_back(reading);
        }
    }

    void enter(Phase phase, const Reading& reading) { continued.push_back({reading.shape, reading.member, phase}); }

    [[nodiscard]] bool has_room_for(RuleIndex inner) const {
        return grammar.rules[inner].depth < max_document_nesting - depth;
    }

    void advance_string(const StringShape& string, Reading& reading, Phase afterwards) {
        auto& cursor = std::get<StringCursor>(reading.cursor);
        if (!string.step(cursor, byte)) return;
        if (cursor.within == StringCursor::Within::closed) return enter(afterwards, reading);
        continued.push_back(reading);
    }

    void advance_array(const ArrayShape& array, const Reading& reading) {
        const bool may_grow = reading.member < array.most && has_room_for(array.item(reading.member));
        if (byte == ']') {
            if (reading.phase != Phase::after_comma && reading.member >= array.least) enter(Phase::closed, reading);
        } else if (may_grow && reading.phase != Phase::after_value) {
            waiting.push_back(reading);
        } else if (may_grow && byte == ',') {
            enter(Phase::after_comma, reading);
        }
    }

    void advance_object(const ObjectShape& object, Reading& reading) {
        const auto count = static_cast<std::uint32_t>(object.properties.size());
        const bool has_required = object.next_required(reading.member) == count;
        const bool may_add_other = has_required && object.other_keys && has_room_for(object.others);
        switch (reading.phase) {
            case Phase::key:
                if (reading.member == count) return advance_string(*object.other_keys, reading, Phase::after_key);
                return advance_key(object, reading);
            case Phase::after_key:
                if (byte == ':') enter(Phase::after_colon, reading);
                return;
            case Phase::after_colon: return waiting.push_back(reading);
            default: break;
        }
        if (byte == '}' && reading.phase != Phase::after_comma && has_required) {
            enter(Phase::closed, reading);
        } else if (byte == ',' && reading.phase == Phase::after_value) {
            if (may_add_other || leads_to_key(object, reading, all_of(object.keys))) enter(Phase::after_comma, reading);
        } else if (byte == '"' && reading.phase != Phase::after_value) {
            advance_key(object, {reading.shape, reading.member, Phase::key, all_of(object.keys)});
            if (may_add_other) continued.push_back({reading.shape, count, Phase::key, StringCursor()});
        }
    }

    /// Whether one of the cursor's keys may come next, with only optional properties left out before it.
    [[nodiscard]] bool leads_to_key(const ObjectShape& object, const Reading& reading, SpellingCursor cursor) const {
        const std::size_t last = object.next_required(reading.member);
        const auto candidates = std::span(object.property_of_key).subspan(cursor.first, cursor.end - cursor.first);
        return std::ranges::any_of(candidates, [&](std::uint32_t property) {
            return property >= reading.member && property <= last && has_room_for(object.member(property));
        });
    }

    void advance_key(const ObjectShape& object, Reading reading) {
        auto& cursor = std::get<SpellingCursor>(reading.cursor);
        if (!narrow(object.keys, cursor, byte) || !leads_to_key(object, reading, cursor)) return;
        if (object.keys[cursor.first].size() > cursor.length) return continued.push_back(reading);
        continued.push_back({reading.shape, object.property_of_key[cursor.first], Phase::after_key});
    }
};

/// Needs: the shapes are distinct and ascending.
std::vector<Reading> first_readings(const Grammar& grammar, std::span<const ShapeIndex> shapes, std::uint32_t depth,
                                    std::uint8_t byte) {
    Step step{grammar, depth, byte};
    for (const ShapeIndex shape : shapes) {
        if (step.continued.size() < max_readings) step.begin(shape);
    }
    return std::move(step.continued);
}

std::optional<Position> open_value(const Grammar& grammar, Position outer, std::uint8_t byte) {
    std::vector<RuleIndex> rules;
    rules.reserve(outer.readings.size());
    for (const Reading& reading : outer.readings) rules.push_back(awaited_rule(grammar, reading));
    sort_distinct(rules);
    std::vector<ShapeIndex> shapes;
    for (const RuleIndex rule : rules) shapes.append_range(grammar.rules[rule].shapes);
    sort_distinct(shapes);
    const std::uint32_t depth = outer.depth + 1;
    std::vector<Reading> readings = first_readings(grammar, shapes, depth, byte);
    if (readings.empty()) return std::nullopt;
    return Position{std::make_shared<const Position>(std::move(outer)), depth, 0, std::move(readings)};
}

/// Stops growing once it no longer matters, so that equal positions compare equal.
std::uint32_t next_member(const Shape& shape, std::uint32_t member) {
    if (const auto* object = shape.as<ObjectShape>()) return member < object->properties.size() ? member + 1 : member;
    const ArrayShape& array = *shape.as<ArrayShape>();
    return array.most != unbounded || member < array.least || member + 1 < array.items.size() ? member + 1 : member;
}

/// The outer value, with the readings that the inner one has satisfied.
std::optional<Position> close_value(const Grammar& grammar, const Position& inner) {
    std::vector<ShapeIndex> shapes;
    for (const Reading& reading : inner.readings) {
        if (is_complete(grammar, reading)) shapes.push_back(reading.shape);
    }
    if (shapes.empty() || !inner.outer) return std::nullopt;
    Position outer{inner.outer->outer, inner.outer->depth};
    for (const Reading& reading : inner.outer->readings) {
        const auto is_completed = [&](ShapeIndex shape) { return std::ranges::binary_search(shapes, shape); };
        if (std::ranges::none_of(grammar.rules[awaited_rule(grammar, reading)].shapes, is_completed)) continue;
        outer.readings.push_back(
            {reading.shape, next_member(grammar.shapes[reading.shape], reading.member), Phase::after_value});
    }
    return outer;
}

}  // namespace

std::optional<Position> position_after(const Grammar& grammar, const Position& position, std::uint8_t byte) {
    if (position.readings.empty()) {
        Position first{.readings = first_readings(grammar, grammar.rules[0].shapes, 0, byte)};
        if (first.readings.empty()) return std::nullopt;
        return first;
    }
    if (byte == ' ' && position.readings[0].phase >= Phase::opened) {
        if (position.white_space == max_white_space) return std::nullopt;
        return Position{position.outer, position.depth, position.white_space + 1, position.readings};
    }
    Step step{grammar, position.depth, byte};
    for (const Reading& reading : position.readings) step.advance(reading);
    if (!step.continued.empty()) return Position{position.outer, position.depth, 0, std::move(step.continued)};
    if (!step.waiting.empty())
        return open_value(grammar, {position.outer, position.depth, 0, std::move(step.waiting)}, byte);
    const std::optional<Position> outer = close_value(grammar, position);
    return outer ? position_after(grammar, *outer, byte) : std::nullopt;
}

bool is_whole_document(const Grammar& grammar, const Position& position) {
    return !position.outer && std::ranges::any_of(position.readings, [&](const Reading& reading) {
        return is_complete(grammar, reading);
    });
}

}  // namespace lanewise::llm::schemas
