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

const AddedToken* AddedTokens::longest_at_start(std::string_view text, std::size_t trusted_length) const {
    if (!first_bytes_[static_cast<unsigned char>(text.front())]) return nullptr;
    const AddedToken* longest = nullptr;
    std::size_t node = 0;
    for (const char byte : text) {
        const auto found = edges_.find(edge(node, byte));
        if (found == edges_.end()) break;
        node = found->second;
        const std::optional<std::uint32_t> index = token_at_[node];
        if (!index) continue;
        const AddedToken& token = tokens_[*index];
        if (!token.is_control || token.content.size() <= trusted_length) longest = &token;
    }
    return longest;
}

Result<void> AddedTokens::split(std::string_view text, std::span<const ByteRange> trusted,
                                std::vector<std::uint32_t>& ids, const TextSink& sink) const {
    std::size_t begin = 0;
    for (std::size_t at = 0; at < text.size();) {
        while (!trusted.empty() && trusted.front().end <= at) trusted = trusted.subspan(1);
        const bool is_trusted = !trusted.empty() && trusted.front().begin <= at;
        const AddedToken* token = longest_at_start(text.substr(at), is_trusted ? trusted.front().end - at : 0);
        if (token == nullptr) {
            ++at;
            continue;
        }
        const std::string_view before = text.substr(begin, at - begin);
        LW_TRY(sink(token->takes_space_before ? without_trailing_space(before) : before));
        ids.push_back(token->id);
        at += token->content.size();
        if (token->takes_space_after) at = text.size() - without_leading_space(text.substr(at)).size();
        begin = at;
    }
    return sink(text.substr(begin));
}

}  // namespace lanewise::llm
