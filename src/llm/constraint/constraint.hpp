#pragma once
// Keeps a model's output within a JSON schema, a byte at a time. docs/schemas.md lists the keywords and the limits.
// Guarantees: a text that may end is UTF-8, JSON and valid under the schema, and every allowed text can be ended.

#include <lanewise/result.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace lanewise::formats {
class JsonValue;
}

namespace lanewise::llm {

namespace schemas {
struct Grammar;
struct Position;
}  // namespace schemas

/// A vocabulary, arranged so that tokens that begin alike are checked together. Built once a model.
class TokenTrie {
public:
    /// pieces[id] is the bytes that token `id` adds to a text. An empty piece is never allowed. Keeps no reference.
    explicit TokenTrie(std::span<const std::string_view> pieces);

private:
    friend class Constraint;

    struct Node {
        std::uint32_t token;  ///< `token_count_` where none ends here.
        std::uint32_t after;  ///< The first node that is no descendant.
        std::uint32_t depth;  ///< How many bytes come before this one.
        std::uint8_t byte;
    };

    std::vector<Node> nodes_;  ///< Each is followed by its descendants.
    /// A token, and the one in `nodes_` that has the same bytes.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> twins_;
    std::uint32_t token_count_ = 0;
    std::size_t longest_piece_ = 0;
};

/// Where one text stands in its schema. A copy is cheap and goes its own way, on any thread.
class Constraint {
public:
    /// `true` or {} is any JSON value. A keyword that cannot be honoured, or a schema beyond a limit, is `unsupported`.
    /// A malformed or unsatisfiable schema is `invalid_argument`. Keeps no reference.
    static Result<Constraint> from_schema(const formats::JsonValue& schema);

    /// Whether the text may go on with these bytes.
    [[nodiscard]] bool allows(std::string_view bytes) const;
    /// Resizes `allowed` to one entry a token.
    void allowed_tokens(const TokenTrie& trie, std::vector<bool>& allowed) const;
    /// Needs: allows(bytes). Other bytes change nothing.
    void advance(std::string_view bytes);

    /// The text so far is a whole valid document.
    [[nodiscard]] bool may_end() const;
    /// It is, and no byte may follow.
    [[nodiscard]] bool must_end() const;

private:
    Constraint() = default;

    std::shared_ptr<const schemas::Grammar> grammar_;
    std::shared_ptr<const schemas::Position> position_;
};

}  // namespace lanewise::llm
