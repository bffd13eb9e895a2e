#pragma once
// Deterministic automata over code points. State 0 is the start, and every state has an edge for every code point.

#include "llm/constraint/code_set.hpp"
#include "llm/constraint/limits.hpp"

#include <span>

namespace lanewise::llm::schemas {

struct Automaton {
    /// For the code points after the previous edge's, up to `last`.
    struct Edge {
        char32_t last;
        std::uint32_t target;
    };
    struct State {
        std::vector<Edge> edges;
        bool accepts = false;

        void extend_to(char32_t last, std::uint32_t target);
    };

    std::vector<State> states;

    /// The edge for `code`, and all later ones.
    [[nodiscard]] std::span<const Edge> edges_from(std::uint32_t state, char32_t code) const;
    [[nodiscard]] bool accepts(std::u32string_view codes) const;
};

Automaton any_text();
Result<Automaton> any_text_but(std::span<const std::string_view> words, Budget& budget);
Automaton complement(Automaton automaton);
Result<Automaton> intersection(const Automaton& left, const Automaton& right, Budget& budget);

Result<void> check_state_count(std::size_t count);

/// Makes a set of a list of indices.
void sort_distinct(std::vector<std::uint32_t>& indices);

}  // namespace lanewise::llm::schemas
