#include "llm/chat/reply_parser.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

constexpr std::string_view blanks = " \t\r\n", thought_opening = "<think>", thought_closing = "</think>",
                           json_fence = "```json";

bool is_cut_from(std::string_view words, std::string_view whole) {
    return words.size() < whole.size() && whole.starts_with(words);
}

}  // namespace

/// Moves text to `part`, but for the first marker or what may become one, and the blanks before it.
bool ReplyParser::release_before(std::span<const std::string_view> markers, std::string& part) {
    const std::string_view held = held_;
    std::size_t at = 0;
    const auto begins_here = [&](std::string_view marker) { return held.substr(at).starts_with(marker); };
    const auto may_begin_here = [&](std::string_view marker) {
        return begins_here(marker) || is_cut_from(held.substr(at), marker);
    };
    while (at < held.size() && std::ranges::none_of(markers, may_begin_here)) ++at;
    const bool is_found = std::ranges::any_of(markers, begins_here);
    const std::size_t free = held.substr(0, at).find_last_not_of(blanks) + 1;
    part += held.substr(0, free);
    held_.erase(0, free);
    return is_found;
}

bool ReplyParser::advance(ReplyParts& parts) {
    const std::size_t first = std::min(held_.find_first_not_of(blanks), held_.size());
    const std::string_view words = std::string_view(held_).substr(first);
    switch (state_) {
        case State::start:
            if (is_cut_from(words, thought_opening)) return false;
            state_ = words.starts_with(thought_opening) ? State::before_thought : State::opening;
            if (state_ == State::before_thought) held_.erase(0, first + thought_opening.size());
            return true;
        case State::before_thought:
        case State::after_thought:
            held_.erase(0, first);
            if (!held_.empty()) state_ = state_ == State::before_thought ? State::thought : State::opening;
            return !held_.empty();
        case State::thought:
            if (!release_before({&thought_closing, 1}, parts.thought)) return false;
            held_.erase(0, held_.find(thought_closing) + thought_closing.size());
            state_ = State::after_thought;
            return true;
        case State::opening:
            if (!tools_.empty() && is_cut_from(words, json_fence)) return false;
            state_ = !tools_.empty() && (words.starts_with('{') || words.starts_with(json_fence)) ? State::calls
                                                                                                  : State::content;
            return true;
        case State::content:
            if (tools_.empty()) {
                parts.content += std::exchange(held_, {});
            } else if (release_before(call_markers, parts.content)) {
                state_ = State::calls;
            }
            return false;
        case State::calls: return false;
    }
    std::unreachable();
}

ReplyParts ReplyParser::push(std::string_view words) {
    held_ += words;
    ReplyParts parts;
    while (advance(parts)) {
    }
    return parts;
}

ReplyParts ReplyParser::finish() {
    ReplyParts parts;
    if (state_ == State::calls) parts.calls = parse_tool_calls(held_, tools_);
    if (parts.calls.empty()) (state_ == State::thought ? parts.thought : parts.content) = held_;
    held_.clear();
    return parts;
}

}  // namespace lanewise::llm
