#pragma once
// A conversation as chat templates take it, and the rewriting that makes one fit a template that knows less.

#include "formats/json_value.hpp"

namespace lanewise::llm {

struct Conversation {
    /// Each has a "role" of system, user, assistant or tool, and a string as its "content". The "arguments" of an
    /// assistant's "tool_calls" are objects.
    formats::JsonValue::Array messages;
    formats::JsonValue::Array tools;       ///< In OpenAI's shape.
    formats::JsonValue::Object variables;  ///< Others for the template, such as enable_thinking.
};

inline formats::JsonValue make_message(std::string_view role, std::string_view content) {
    return formats::JsonValue::Object{{"role", role}, {"content", content}};
}

/// Checks messages in OpenAI's shape, and puts them in that of a Conversation.
Result<formats::JsonValue::Array> read_messages(const formats::JsonValue::Array& messages);

/// Describes the tools in the system message, and turns calls and their results into text.
void spell_out_tools(Conversation& conversation);

/// Moves each system message to the beginning of the user's next one.
void merge_system_messages(Conversation& conversation);

}  // namespace lanewise::llm
