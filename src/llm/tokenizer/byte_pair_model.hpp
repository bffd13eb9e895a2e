#pragma once
// Byte-pair encoding of one word, in time linear in its length.

#include <lanewise/result.hpp>

#include "llm/tokenizer/definition.hpp"
#include "llm/tokenizer/flat_table.hpp"

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace lanewise::llm {

class BytePairModel {
    static constexpr std::uint32_t none = UINT32_MAX;

    /// A token, and the index of the first of the word's atoms that it covers, or for an atom its first byte.
    struct Part {
        std::uint32_t id, begin;
    };

    /// A link of a window's chain of tokens, at the index of its first atom. `next` is `none` once it is absorbed.
    struct Symbol {
        std::uint32_t id, previous, next;
    };

    struct Merged {
        float cost;  ///< The lowest merges first. Exact for every rank up to `max_merges`.
        std::uint32_t id;
    };

    /// Stale once the pair at `left` no longer ends at `end`.
    struct Candidate {
        Merged merged;
        std::uint32_t left, end;
    };

public:
    /// Memory that one word leaves for the next.
    struct Scratch {
        std::vector<Part> atoms;  ///< What merging starts from, and then one that marks the word's end.
        std::vector<Part> tokens;
        std::vector<Symbol> symbols;
        std::vector<Candidate> queue;
    };

    static Result<BytePairModel> create(Vocabulary vocabulary);

    BytePairModel(BytePairModel&&) = default;

    /// Appends the word's tokens to `ids`.
    void encode(std::string_view word, Scratch& scratch, std::vector<std::uint32_t>& ids) const;

private:
    explicit BytePairModel(Vocabulary vocabulary) : vocabulary_(std::move(vocabulary)) {}

    void index_tokens();
    Result<void> index_merges();
    [[nodiscard]] std::uint32_t find(std::string_view spelling) const;
    [[nodiscard]] std::optional<Merged> merge_of(std::uint32_t left, std::uint32_t right,
                                                 std::string_view spelling) const;
    template <class Sink>
    void spell_missing(std::string_view character, std::uint32_t previous_id, Sink sink) const;
    void find_atoms(std::string_view word, std::vector<Part>& atoms) const;
    void merge_window(std::string_view word, std::uint32_t first, std::uint32_t count, Scratch& scratch) const;
    void merge_atoms(std::string_view word, Scratch& scratch) const;

    Vocabulary vocabulary_;
    FlatTable<std::string_view, std::uint32_t> ids_;  ///< The keys are views of `vocabulary_`.
    FlatTable<std::uint64_t, Merged> merges_;         ///< By (left id << 32 | right id).
    std::array<std::uint32_t, 256> byte_ids_{};
};

}  // namespace lanewise::llm
