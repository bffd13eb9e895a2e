#include "llm/generation/stop_strings.hpp"

#include <algorithm>

namespace lanewise::llm {

std::string StopStrings::push(std::string_view bytes) {
    held_ += bytes;
    std::pair<std::size_t, std::size_t> first{std::string::npos, 0};  // Its end, and its beginning.
    for (const std::string& stop : strings_) {
        if (const std::size_t at = held_.find(stop); at != std::string::npos)
            first = std::min(first, {at + stop.size(), at});
    }
    has_stopped_ = first.first != std::string::npos;

    std::size_t free = first.second;
    const auto may_begin_here = [&](std::string_view stop) {
        return stop.starts_with(std::string_view(held_).substr(free));
    };
    while (!has_stopped_ && free < held_.size() && std::ranges::none_of(strings_, may_begin_here)) ++free;
    std::string passed = held_.substr(0, free);
    held_.erase(0, free);
    return passed;
}

}  // namespace lanewise::llm
