#include "llm/generation/page_pool.hpp"

#include <algorithm>
#include <ranges>

namespace lanewise::llm {

PagePool::PagePool(std::uint32_t count) : pages_(count) {
    for (std::uint32_t page = 0; page < count; ++page) pages_[page].place = unheld_.insert(unheld_.end(), page);
}

PagePool::Key PagePool::next_key(const PageList& list, std::span<const Token> tokens) {
    Key key{list.prefix, {}};
    std::ranges::copy(tokens.subspan(std::size_t{list.published} * page_cells, page_cells), key.second.begin());
    return key;
}

void PagePool::hold(PageList& list, std::uint32_t page) {
    if (pages_[page].holders++ == 0) unheld_.erase(pages_[page].place);
    list.pages.push_back(page);
}

PageList PagePool::reuse(std::span<const Token> tokens) {
    PageList list;
    for (; list.published < tokens.size() / page_cells; ++list.published) {
        const auto found = index_.find(next_key(list, tokens));
        if (found == index_.end()) break;
        hold(list, found->second.page);
        list.prefix = found->second.prefix;
    }
    return list;
}

bool PagePool::grow(PageList& list, std::size_t positions) {
    const std::size_t wanted = divide_up(positions, page_cells);
    if (wanted > list.pages.size() + available()) return false;
    while (list.pages.size() < wanted) {
        const std::uint32_t page = unheld_.front();
        if (const auto entry = std::exchange(pages_[page].entry, std::nullopt)) index_.erase(*entry);
        hold(list, page);
    }
    return true;
}

void PagePool::publish(PageList& list, std::span<const Token> tokens) {
    for (; list.published < tokens.size() / page_cells; ++list.published) {
        const std::uint32_t page = list.pages[list.published];
        const auto [entry, is_new] = index_.try_emplace(next_key(list, tokens), page, ++last_prefix_);
        if (is_new) pages_[page].entry = entry;
        list.prefix = entry->second.prefix;
    }
}

void PagePool::release(PageList& list) {
    // A text's later pages are worth nothing without its earlier ones, so they go first.
    for (const std::uint32_t number : std::views::reverse(list.pages)) {
        Page& page = pages_[number];
        if (--page.holders == 0) page.place = unheld_.insert(page.entry ? unheld_.end() : unheld_.begin(), number);
    }
    list = {};
}

void PagePool::forget() {
    for (Page& page : pages_) page.entry.reset();
    index_.clear();
}

}  // namespace lanewise::llm
