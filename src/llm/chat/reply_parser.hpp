#pragma once
// Divides a reply, as it streams, into thought, content and calls of tools.
// Invariant: the parts do not depend on how the text was divided into pieces.

#include "llm/chat/tool_calls.hpp"

#include <span>

namespace lanewise::llm {

/// The control tokens that the parser must see as text.
inline constexpr auto reply_markers = std::to_array<std::string_view>(
    {"<think>", "</think>", "<tool_call>", "</tool_call>", "[TOOL_CALLS]", "[CALL_ID]", "[ARGS]"});

struct ReplyParts {
    std::string thought, content;
    std::vector<ToolCall> calls;
};

class ReplyParser {
public:
    /// With no tools, nothing is a call.
    ReplyParser(bool is_thinking, formats::JsonValue::Array tools)
        : state_(is_thinking ? State::before_thought : State::start), tools_(std::move(tools)) {}

    /// What is now certain. Calls are certain only at the end.
    [[nodiscard]] ReplyParts push(std::string_view words);
    [[nodiscard]] ReplyParts finish();

private:
    enum class State : std::uint8_t { start, before_thought, thought, after_thought, opening, content, calls };

    /// False when it needs more text.
    bool advance(ReplyParts& parts);
    bool release_before(std::span<const std::string_view> markers, std::string& part);

    State state_;
    formats::JsonValue::Array tools_;
    std::string held_;
};

}  // namespace lanewise::llm
