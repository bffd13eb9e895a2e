#include "llm/constraint/constraint.hpp"

#include "llm/constraint/position.hpp"

namespace lanewise::llm {
namespace {

/// Needs: `bytes` is not empty.
std::optional<schemas::Position> follow(const schemas::Grammar& grammar, const schemas::Position& start,
                                        std::string_view bytes) {
    std::optional<schemas::Position> position = position_after(grammar, start, bytes[0]);
    for (std::size_t index = 1; position && index < bytes.size(); ++index) {
        position = position_after(grammar, *position, bytes[index]);
    }
    return position;
}

}  // namespace

Result<Constraint> Constraint::from_schema(const formats::JsonValue& schema) {
    Constraint constraint;
    constraint.grammar_ = std::make_shared<const schemas::Grammar>(LW_TRY(schemas::compile_grammar(schema)));
    constraint.position_ = std::make_shared<const schemas::Position>();
    return constraint;
}

bool Constraint::allows(std::string_view bytes) const { return bytes.empty() || follow(*grammar_, *position_, bytes); }

void Constraint::advance(std::string_view bytes) {
    if (bytes.empty()) return;
    if (std::optional<schemas::Position> next = follow(*grammar_, *position_, bytes)) {
        position_ = std::make_shared<const schemas::Position>(*std::move(next));
    }
}

bool Constraint::may_end() const { return is_whole_document(*grammar_, *position_); }

bool Constraint::must_end() const {
    // Only a number can be whole and still go on.
    const auto may_follow = [&](char byte) { return allows({&byte, 1}); };
    return may_end() && std::ranges::none_of(std::string_view("0123456789.eE"), may_follow);
}

}  // namespace lanewise::llm
