#pragma once
// Hands out the pages of the key and value cache, and finds a full page again by the tokens that led to it.
// Invariant: a page that no text holds keeps its contents until it is taken, which happens to the longest unused first.

#include <lanewise/llm/options.hpp>

#include "llm/engine/geometry.hpp"

#include <array>
#include <list>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace lanewise::llm {

/// What one text holds.
struct PageList {
    std::vector<std::uint32_t> pages;
    std::uint32_t published = 0;  ///< How many of the first can be found by others.
    std::uint64_t prefix = 0;     ///< Stands for the tokens of those.
};

class PagePool {
public:
    explicit PagePool(std::uint32_t count);

    /// How many pages no text holds.
    [[nodiscard]] std::size_t available() const { return unheld_.size(); }

    /// The pages that hold the longest beginning of `tokens`.
    [[nodiscard]] PageList reuse(std::span<const Token> tokens);
    /// Adds pages until the list has room for `positions`. If there are too few, adds none and returns false.
    [[nodiscard]] bool grow(PageList& list, std::size_t positions);
    /// Lets others find the list's full pages. `tokens` are those that the cache holds, or will before it is read.
    void publish(PageList& list, std::span<const Token> tokens);
    void release(PageList& list);
    /// Nothing that was published is found again.
    void forget();

private:
    /// The prefix before a page, and the page's own tokens. They are compared whole, so no two texts can collide.
    using Key = std::pair<std::uint64_t, std::array<Token, page_cells>>;
    struct Entry {
        std::uint32_t page;
        std::uint64_t prefix;  ///< That ends with this page. No number is used twice.
    };
    using Index = std::map<Key, Entry>;

    struct Page {
        std::uint32_t holders = 0;
        std::optional<Index::iterator> entry;
        std::list<std::uint32_t>::iterator place;  ///< In `unheld_`, while it has no holder.
    };

    static Key next_key(const PageList& list, std::span<const Token> tokens);
    void hold(PageList& list, std::uint32_t page);

    std::vector<Page> pages_;
    std::list<std::uint32_t> unheld_;  ///< The first is taken first.
    Index index_;
    std::uint64_t last_prefix_ = 0;
};

}  // namespace lanewise::llm
