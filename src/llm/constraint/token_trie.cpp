// Checks a whole vocabulary in one pass over its trie. Most nodes repeat a step that was already taken from an equal
// position, so the pass keeps a table of them and costs about one look-up a node.

#include "llm/constraint/constraint.hpp"
#include "llm/constraint/position.hpp"

#include <map>

namespace lanewise::llm {
namespace {

/// Numbers positions, and remembers where each byte leads from each.
class StepTable {
public:
    static constexpr std::uint32_t refused = schemas::unbounded;

    explicit StepTable(const schemas::Grammar& grammar) : grammar_(grammar) {}

    std::uint32_t number_of(schemas::Position position) {
        const auto [known, is_new] = numbers_.try_emplace(std::move(position), positions_.size());
        if (is_new) {
            const schemas::Position& kept = known->first;
            positions_.push_back(&kept);
            steps_.resize(steps_.size() + 256, unknown);
            const std::size_t readings = kept.readings.size() + (kept.outer ? kept.outer->readings.size() : 0);
            bytes_ += 256 * sizeof(std::uint32_t) + readings * sizeof(schemas::Reading);
        }
        return known->second;
    }

    /// Where the byte leads from the last position of the path. It may number the path's positions anew.
    std::uint32_t after(std::span<std::uint32_t> path, std::uint8_t byte) {
        const std::uint32_t known = steps_[256UZ * path.back() + byte];
        return known != unknown ? known : learn(path, byte);
    }

private:
    static constexpr std::uint32_t unknown = refused - 1;
    static constexpr std::size_t max_added_bytes = 16 << 20;

    [[gnu::noinline]] std::uint32_t learn(std::span<std::uint32_t> path, std::uint8_t byte) {
        if (bytes_ > max_added_bytes) keep_only(path);
        std::optional<schemas::Position> next = position_after(grammar_, *positions_[path.back()], byte);
        const std::uint32_t number = next ? number_of(*std::move(next)) : refused;
        return steps_[256UZ * path.back() + byte] = number;
    }

    void keep_only(std::span<std::uint32_t> path) {
        const auto old_numbers = std::exchange(numbers_, {});
        const auto old_positions = std::exchange(positions_, {});
        steps_.clear();
        for (std::uint32_t& number : path) number = number_of(*old_positions[number]);
        bytes_ = 0;
    }

    const schemas::Grammar& grammar_;
    std::map<schemas::Position, std::uint32_t> numbers_;
    std::vector<const schemas::Position*> positions_;
    std::vector<std::uint32_t> steps_;  ///< 256 a position.
    std::size_t bytes_ = 0;             ///< Added since the table was last emptied.
};

}  // namespace

TokenTrie::TokenTrie(std::span<const std::string_view> pieces) : token_count_(pieces.size()) {
    std::vector<std::uint32_t> tokens;
    for (std::uint32_t token = 0; token < token_count_; ++token) {
        if (!pieces[token].empty()) tokens.push_back(token);
    }
    std::ranges::sort(tokens, {}, [&](std::uint32_t token) { return pieces[token]; });

    std::vector<std::uint32_t> path;
    const auto leave_to = [&](std::size_t depth) {
        for (; path.size() > depth; path.pop_back()) nodes_[path.back()].after = nodes_.size();
    };
    std::string_view previous;
    for (const std::uint32_t token : tokens) {
        const std::string_view piece = pieces[token];
        if (piece == previous) {
            twins_.emplace_back(token, nodes_.back().token);
            continue;
        }
        leave_to(std::ranges::mismatch(piece, previous).in1 - piece.begin());
        for (std::uint32_t depth = path.size(); depth < piece.size(); ++depth) {
            path.push_back(nodes_.size());
            nodes_.push_back({token_count_, 0, depth, static_cast<std::uint8_t>(piece[depth])});
        }
        nodes_.back().token = token;
        longest_piece_ = std::max(longest_piece_, piece.size());
        previous = piece;
    }
    leave_to(0);
}

void Constraint::allowed_tokens(const TokenTrie& trie, std::vector<bool>& allowed) const {
    StepTable table(*grammar_);
    std::vector<std::uint32_t> path(trie.longest_piece_ + 1, table.number_of(*position_));
    // The nodes that end no token mark one entry more, which saves a branch that cannot be predicted.
    allowed.assign(trie.token_count_ + 1UZ, false);
    const std::span nodes = trie.nodes_;
    for (std::size_t index = 0; index < nodes.size();) {
        const TokenTrie::Node& node = nodes[index];
        const std::uint32_t next = table.after({path.data(), node.depth + 1}, node.byte);
        if (next == StepTable::refused) {
            index = node.after;
            continue;
        }
        path[node.depth + 1] = next;
        allowed[node.token] = true;
        ++index;
    }
    allowed.pop_back();
    for (const auto [token, twin] : trie.twins_) allowed[token] = allowed[twin];
}

}  // namespace lanewise::llm
