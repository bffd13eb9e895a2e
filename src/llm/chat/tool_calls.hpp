#pragma once
// The ways in which models write a call of a tool.

#include "formats/json_value.hpp"

#include <array>

namespace lanewise::llm {

struct ToolCall {
    std::string name;
    std::string arguments;  ///< A JSON object.

    bool operator==(const ToolCall&) const = default;
};

/// What announces a call in the middle of a reply. A reply may also be a call's JSON and nothing else.
inline constexpr auto call_markers = std::to_array<std::string_view>({"<tool_call>", "[TOOL_CALLS]", "<function="});

/// The calls that make up the whole of `reply`, or none. Each names one of `tools`, which are in OpenAI's shape.
std::vector<ToolCall> parse_tool_calls(std::string_view reply, const formats::JsonValue::Array& tools);

/// The schema of a call of any one of `tools`, as a JSON object.
formats::JsonValue tool_call_schema(const formats::JsonValue::Array& tools, std::string_view arguments_key);

}  // namespace lanewise::llm
