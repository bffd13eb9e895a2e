#pragma once
// Byte-pair encoding of one word, in time n log n.

#include <lanewise/result.hpp>

#include "llm/tokenizer/definition.hpp"

#include <array>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lanewise::llm {

class BytePairModel {
    static constexpr std::uint32_t none = UINT32_MAX;

    /// A link of the word's chain of tokens. Its length is zero once its left neighbour has absorbed it.
    struct Symbol {
        std::uint32_t id, begin, length, previous, next;
    };

    struct Merged {
        float cost;  ///< The lowest merges first. Exact for every rank up to `max_merges`.
        std::uint32_t id;
    };

    /// Stale once the pair at `left` no longer has this length.
    struct Candidate {
        Merged merged;
        std::uint32_t left, length;
    };

public:
    /// Memory that one word leaves for the next.
    struct Scratch {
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
    [[nodiscard]] std::optional<Merged> merge_of(std::string_view word, const Symbol& left, const Symbol& right) const;
    template <class Sink>
    void spell_missing(std::string_view character, std::uint32_t previous_id, Sink sink) const;
    void start_chain(std::string_view word, std::vector<Symbol>& symbols) const;
    void merge_chain(std::string_view word, Scratch& scratch) const;

    Vocabulary vocabulary_;
    std::unordered_map<std::string_view, std::uint32_t> ids_;  ///< The keys are views of `vocabulary_`.
    std::unordered_map<std::uint64_t, Merged> merges_;         ///< By (left id << 32 | right id).
    std::array<std::uint32_t, 256> byte_ids_{};
};

}  // namespace lanewise::llm
