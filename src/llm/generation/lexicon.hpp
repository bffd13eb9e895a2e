#pragma once

#include <lanewise/llm/options.hpp>

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/constraint/constraint.hpp"
#include "llm/tokenizer/tokenizer.hpp"

#include <memory>
#include <mutex>
#include <optional>

namespace lanewise::llm {

/// What a model's tokens mean. Any thread may use it.
class Lexicon {
public:
    Lexicon(std::shared_ptr<const Tokenizer> tokenizer, const ModelConfig& config);

    [[nodiscard]] const Tokenizer& tokenizer() const { return *tokenizer_; }
    /// The model's count, which may differ from the tokenizer's.
    [[nodiscard]] std::uint32_t size() const { return size_; }
    [[nodiscard]] std::span<const Token> end_tokens() const { return end_tokens_; }
    /// Built when first needed.
    [[nodiscard]] const TokenTrie& trie() const;

private:
    std::shared_ptr<const Tokenizer> tokenizer_;
    std::uint32_t size_;
    std::vector<Token> end_tokens_;
    mutable std::once_flag has_trie_;
    mutable std::unique_ptr<const TokenTrie> trie_;
};

}  // namespace lanewise::llm
