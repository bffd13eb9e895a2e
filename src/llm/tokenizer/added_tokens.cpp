#include "llm/tokenizer/added_tokens.hpp"

#include "llm/tokenizer/utf8.hpp"

namespace lanewise::llm {
namespace {

std::uint64_t edge(std::size_t node, char byte) { return node << 8 | static_cast<unsigned char>(byte); }

}  // namespace

void AddedTokens::add(AddedToken token) {
    if (token.content.empty()) return;
    first_bytes_.set(static_cast<unsigned char>(token.content.front()));
    std::size_t node = 0;
    for (const char byte : token.content) {
        const auto [found, is_new] = edges_.emplace(edge(node, byte), token_at_.size());
        if (is_new) token_at_.emplace_back();
        node = found->second;
    }
    token_at_[node] = static_cast<std::uint32_t>(tokens_.size());
    tokens_.push_back(std::move(token));
}

const AddedToken* AddedTokens::longest_at_start(std::string_view text) const {
    if (!first_bytes_[static_cast<unsigned char>(text.front())]) return nullptr;
    const AddedToken* longest = nullptr;
    std::size_t node = 0;
    for (const char byte : text) {
        const auto found = edges_.find(edge(node, byte));
        if (found == edges_.end()) break;
        node = found->second;
        if (const auto token = token_at_[node]) longest = &tokens_[*token];
    }
    return longest;
}

Result<void> AddedTokens::split(std::string_view text, std::vector<std::uint32_t>& ids, const TextSink& sink) const {
    for (std::size_t at = 0; at < text.size();) {
        const AddedToken* token = longest_at_start(text.substr(at));
        if (token == nullptr) {
            ++at;
            continue;
        }
        const std::string_view before = text.substr(0, at);
        LW_TRY(sink(token->takes_space_before ? without_trailing_space(before) : before));
        ids.push_back(token->id);
        text.remove_prefix(at + token->content.size());
        if (token->takes_space_after) text = without_leading_space(text);
        at = 0;
    }
    return sink(text);
}

}  // namespace lanewise::llm
