#include "llm/constraint/automaton.hpp"

#include <algorithm>
#include <map>

namespace lanewise::llm::schemas {

void Automaton::State::extend_to(char32_t last, std::uint32_t target) {
    if (edges.empty() || edges.back().target != target) edges.push_back({last, target});
    edges.back().last = last;
}

std::span<const Automaton::Edge> Automaton::edges_from(std::uint32_t state, char32_t code) const {
    const std::vector<Edge>& edges = states[state].edges;
    return {std::ranges::lower_bound(edges, code, {}, &Edge::last), edges.end()};
}

bool Automaton::accepts(std::u32string_view codes) const {
    std::uint32_t state = 0;
    for (const char32_t code : codes) state = edges_from(state, code).front().target;
    return states[state].accepts;
}

Automaton any_text() { return {{{{{last_code, 0}}, true}}}; }

Result<Automaton> any_text_but(std::span<const std::string_view> words, Budget& budget) {
    constexpr std::uint32_t no_word = 1;
    Automaton automaton{{{{}, true}, {{}, true}}};
    std::map<std::pair<std::uint32_t, char32_t>, std::uint32_t> children;
    for (const std::string_view word : words) {
        LW_TRY(budget.spend(40 * word.size()));
        std::uint32_t state = 0;
        for (const char32_t code : code_points(word)) {
            const auto [child, is_new] = children.try_emplace({state, code}, automaton.states.size());
            if (is_new) automaton.states.push_back({{}, true});
            state = child->second;
        }
        automaton.states[state].accepts = false;
    }
    for (const auto& [from, child] : children) {
        const char32_t code = from.second;
        Automaton::State& state = automaton.states[from.first];
        if (code > (state.edges.empty() ? 0 : state.edges.back().last + 1)) state.extend_to(code - 1, no_word);
        state.extend_to(code, child);
    }
    for (Automaton::State& state : automaton.states) {
        if (state.edges.empty() || state.edges.back().last < last_code) state.extend_to(last_code, no_word);
    }
    return automaton;
}

Automaton complement(Automaton automaton) {
    for (Automaton::State& state : automaton.states) state.accepts = !state.accepts;
    return automaton;
}

Result<Automaton> intersection(const Automaton& left, const Automaton& right, Budget& budget) {
    using Pair = std::pair<std::uint32_t, std::uint32_t>;
    std::vector<Pair> pairs{{0, 0}};
    std::map<Pair, std::uint32_t> numbers{{{0, 0}, 0}};
    Automaton both;
    while (both.states.size() < pairs.size()) {
        const Automaton::State& one = left.states[pairs[both.states.size()].first];
        const Automaton::State& other = right.states[pairs[both.states.size()].second];
        LW_TRY(check_state_count(pairs.size()));
        LW_TRY(budget.spend(32 + 8 * (one.edges.size() + other.edges.size())));
        Automaton::State& state = both.states.emplace_back();
        state.accepts = one.accepts && other.accepts;
        for (auto edge = one.edges.begin(), other_edge = other.edges.begin(); edge != one.edges.end();) {
            const auto [target, is_new] = numbers.try_emplace({edge->target, other_edge->target}, pairs.size());
            if (is_new) pairs.push_back(target->first);
            const char32_t last = std::min(edge->last, other_edge->last);
            state.extend_to(last, target->second);
            if (edge->last == last) ++edge;
            if (other_edge->last == last) ++other_edge;
        }
    }
    return both;
}

Result<void> check_state_count(std::size_t count) {
    if (count <= max_pattern_states) return {};
    return failure(ErrorKind::unsupported, "a pattern needs too many states; the limit is {}", max_pattern_states);
}

void sort_distinct(std::vector<std::uint32_t>& indices) {
    std::ranges::sort(indices);
    indices.erase(std::ranges::unique(indices).begin(), indices.end());
}

}  // namespace lanewise::llm::schemas
