#pragma once
// Tokens that are found in the text as they stand, and take no part in merging.

#include <lanewise/result.hpp>

#include "llm/tokenizer/marked_text.hpp"

#include <bitset>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lanewise::llm {

struct AddedToken {
    std::string content;
    std::uint32_t id = 0;
    bool normalized = false;  ///< Is looked for after the normalizers have run.
    bool takes_space_before = false;
    bool takes_space_after = false;
    bool is_control = false;  ///< Is found only in trusted bytes.
};

class AddedTokens {
public:
    using TextSink = std::function<Result<void>(std::string_view between)>;  ///< Takes a view of the text being split.

    void add(AddedToken token);
    /// Appends to `ids` each token found, leftmost and then longest first, and gives `sink` the text around them.
    Result<void> split(std::string_view text, std::span<const ByteRange> trusted, std::vector<std::uint32_t>& ids,
                       const TextSink& sink) const;

private:
    [[nodiscard]] const AddedToken* longest_at_start(std::string_view text, std::size_t trusted_length) const;

    std::vector<AddedToken> tokens_;
    std::bitset<256> first_bytes_;
    /// A trie whose root is node 0: (node << 8 | byte) leads to a node, at which a token may end.
    std::unordered_map<std::uint64_t, std::size_t> edges_;
    std::vector<std::optional<std::uint32_t>> token_at_{1};
};

}  // namespace lanewise::llm
