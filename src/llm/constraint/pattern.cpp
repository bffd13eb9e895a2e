#include "llm/constraint/pattern.hpp"

#include "llm/constraint/pattern_syntax.hpp"

#include <algorithm>
#include <map>

namespace lanewise::llm::schemas {
namespace {

/// Thompson's construction, then the subset construction.
class PatternCompiler {
public:
    explicit PatternCompiler(Budget& budget) : budget_(budget) {}

    /// Accepts the texts that begin with a match, or unless `anchored` that hold one.
    Result<Automaton> compile(const Expression& expression, bool anchored) {
        std::uint32_t entry = LW_TRY(lower(expression, matched));
        const Expression anything{Kind::repeat, {}, {{Kind::codes, {{0, last_code}}}}, 0, unbounded};
        if (!anchored) entry = LW_TRY(lower(anything, entry));
        visits_.resize(nodes_.size());

        // The start is not in `numbers_`, because only there does ^ hold.
        const Nodes start = LW_TRY(closure({entry}, true, false));
        subsets_.push_back(&start);
        Automaton automaton;
        while (automaton.states.size() < subsets_.size()) {
            LW_TRY(check_state_count(subsets_.size()));
            automaton.states.push_back(LW_TRY(state_of(*subsets_[automaton.states.size()], automaton.states.empty())));
        }
        return automaton;
    }

private:
    using Kind = Expression::Kind;
    using Nodes = std::vector<std::uint32_t>;
    struct Node {
        Kind kind;  ///< codes, either, start or end.
        std::uint32_t next = 0;
        std::uint32_t other = 0;
        const CodeSet* codes = nullptr;
    };
    static constexpr std::uint32_t matched = 0;

    std::uint32_t add(Node node) {
        nodes_.push_back(node);
        return nodes_.size() - 1;
    }

    /// The node from which `expression` leads to `next`.
    Result<std::uint32_t> lower(const Expression& expression, std::uint32_t next) {
        LW_TRY(budget_.spend(8));
        LW_TRY(check_state_count(nodes_.size()));
        const std::vector<Expression>& parts = expression.parts;
        switch (expression.kind) {
            case Kind::codes:
            case Kind::start:
            case Kind::end: return add({expression.kind, next, 0, &expression.codes});
            case Kind::sequence:
                for (auto part = parts.rbegin(); part != parts.rend(); ++part) next = LW_TRY(lower(*part, next));
                return next;
            case Kind::either: {
                std::uint32_t entry = LW_TRY(lower(parts[0], next));
                for (const Expression& part : std::span(parts).subspan(1)) {
                    entry = add({Kind::either, LW_TRY(lower(part, next)), entry});
                }
                return entry;
            }
            case Kind::repeat: return lower_repeat(expression, next);
            default: return failure(ErrorKind::unsupported, "a lookahead is supported only right after a leading ^");
        }
    }

    Result<std::uint32_t> lower_repeat(const Expression& repeat, std::uint32_t next) {
        std::uint32_t entry = next;
        if (repeat.most == unbounded) {
            entry = add({Kind::either, next});
            const std::uint32_t body = LW_TRY(lower(repeat.parts[0], entry));
            nodes_[entry].other = body;
        } else {
            for (std::uint32_t count = repeat.least; count < repeat.most; ++count) {
                entry = add({Kind::either, LW_TRY(lower(repeat.parts[0], entry)), next});
            }
        }
        for (std::uint32_t count = 0; count < repeat.least; ++count) entry = LW_TRY(lower(repeat.parts[0], entry));
        return entry;
    }

    /// The nodes that wait for a character or for the end. After a match anything may follow, so it stands alone.
    Result<Nodes> closure(Nodes pending, bool at_start, bool at_end) {
        ++visit_;
        Nodes waiting;
        while (!pending.empty()) {
            LW_TRY(budget_.spend(2));
            const std::uint32_t index = pending.back();
            pending.pop_back();
            if (index == matched) return Nodes{matched};
            if (std::exchange(visits_[index], visit_) == visit_) continue;
            const Node& node = nodes_[index];
            if (node.kind == Kind::either) pending.push_back(node.other);
            if (node.kind == Kind::codes || (node.kind == Kind::end && !at_end)) {
                waiting.push_back(index);
            } else if (node.kind != Kind::start || at_start) {
                pending.push_back(node.next);
            }
        }
        std::ranges::sort(waiting);
        return waiting;
    }

    Result<Automaton::State> state_of(const Nodes& subset, bool at_start) {
        Automaton::State state;
        state.accepts = LW_TRY(closure(subset, at_start, true)) == Nodes{matched};
        Nodes lasts{last_code};
        for (const std::uint32_t index : subset) {
            LW_TRY(budget_.spend(1 + 4 * nodes_[index].codes->size()));
            for (const CodeRange range : *nodes_[index].codes) {
                if (range.first > 0) lasts.push_back(range.first - 1);
                lasts.push_back(range.last);
            }
        }
        sort_distinct(lasts);
        for (const char32_t last : lasts) {
            LW_TRY(budget_.spend(16 + subset.size()));
            Nodes reached;
            for (const std::uint32_t index : subset) {
                if (index == matched || holds(*nodes_[index].codes, last)) reached.push_back(nodes_[index].next);
            }
            Nodes target = LW_TRY(closure(std::move(reached), false, false));
            const auto [number, is_new] = numbers_.try_emplace(std::move(target), subsets_.size());
            if (is_new) subsets_.push_back(&number->first);
            state.extend_to(last, number->second);
        }
        return state;
    }

    Budget& budget_;
    const CodeSet no_codes_;
    std::vector<Node> nodes_{{Kind::codes, matched, 0, &no_codes_}};
    std::vector<std::uint32_t> visits_;  ///< For each node, the last closure that reached it.
    std::uint32_t visit_ = 0;
    std::map<Nodes, std::uint32_t> numbers_;
    std::vector<const Nodes*> subsets_;
};

}  // namespace

Result<Automaton> compile_pattern(std::string_view pattern, Budget& budget) {
    using Kind = Expression::Kind;
    Expression expression = LW_TRY(parse_pattern(pattern, budget));
    std::vector<Expression>& parts = expression.parts;

    // A lookahead at the very start is one more pattern for the whole text.
    std::vector<Expression> lookaheads;
    if (expression.kind == Kind::sequence && !parts.empty() && parts[0].kind == Kind::start) {
        for (Expression& part : std::span(parts).subspan(1)) {
            if (part.kind != Kind::ahead && part.kind != Kind::not_ahead) break;
            lookaheads.push_back(std::exchange(part, {Kind::sequence}));
        }
    }
    Automaton automaton = LW_TRY(PatternCompiler(budget).compile(expression, false));
    for (const Expression& lookahead : lookaheads) {
        Automaton condition = LW_TRY(PatternCompiler(budget).compile(lookahead.parts[0], true));
        if (lookahead.kind == Kind::not_ahead) condition = complement(std::move(condition));
        automaton = LW_TRY(intersection(automaton, condition, budget));
    }
    return automaton;
}

std::optional<std::string> pattern_of_format(std::string_view format) {
    // RFC 3339, less what common parsers refuse: the year 0, leap seconds, and a small t or z.
    constexpr std::string_view year = R"(([1-9]\d\d\d|0[1-9]\d\d|00[1-9]\d|000[1-9]))";
    constexpr std::string_view day =
        R"(((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31))";
    constexpr std::string_view multiple_of_four = "(0[48]|[2468][048]|[13579][26])";
    constexpr std::string_view hour_and_minute = R"(([01]\d|2[0-3]):[0-5]\d)";
    const std::string date = text(R"(({0}-{1}|(\d\d{2}|{2}00)-02-29))", year, day, multiple_of_four);
    const std::string time = text(R"({0}:[0-5]\d(\.\d{{1,9}})?(Z|[+-]{0}))", hour_and_minute);
    if (format == "date") return text("^{}$", date);
    if (format == "time") return text("^{}$", time);
    if (format == "date-time") return text("^{}T{}$", date, time);
    if (format == "uuid") return R"(^[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}$)";
    return std::nullopt;
}

}  // namespace lanewise::llm::schemas
