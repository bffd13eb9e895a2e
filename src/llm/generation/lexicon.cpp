#include "llm/generation/lexicon.hpp"

namespace lanewise::llm {

Lexicon::Lexicon(std::shared_ptr<const Tokenizer> tokenizer, const ModelConfig& config)
    : tokenizer_(std::move(tokenizer)), size_(config.vocabulary), end_tokens_(config.stop_tokens) {
    for (const Token token : tokenizer_->stop_tokens()) {
        if (token < size_) end_tokens_.push_back(token);
    }
}

const TokenTrie& Lexicon::trie() const {
    std::call_once(has_trie_, [&] {
        std::vector<std::string_view> pieces(size_);
        for (Token token = 0; token < size_; ++token) pieces[token] = tokenizer_->piece(token, false);
        trie_ = std::make_unique<const TokenTrie>(pieces);
    });
    return *trie_;
}

}  // namespace lanewise::llm
