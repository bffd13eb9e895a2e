#include "llm/chat/reply_parser.hpp"
#include "support/outcome.hpp"

#include <catch2/catch_test_macros.hpp>

#include <random>

namespace lanewise::llm {
namespace {

formats::JsonValue::Array offered_tools() {
    constexpr std::string_view tools =
        R"([{"function": {"name": "add", "parameters": {"properties": {"a": {"type": "integer"}, "b": {"type": "string"}}}}},
                                           {"function": {"name": "now"}}])";
    return *test::must(formats::JsonValue::parse(tools, "tools")).as<formats::JsonValue::Array>();
}

/// Whole, a byte at a time, and in random pieces.
void check_reply(std::string_view reply, const ReplyParts& want, bool is_thinking = false,
                 const formats::JsonValue::Array& tools = offered_tools()) {
    std::mt19937 random(5);
    for (const std::size_t longest : {10'000, 1, 3, 9, 9, 9}) {
        CAPTURE(reply, longest);
        ReplyParser parser(is_thinking, tools);
        ReplyParts found;
        const auto add = [&](const ReplyParts& parts) {
            found = {found.thought + parts.thought, found.content + parts.content, parts.calls};
        };
        for (std::string_view rest = reply; !rest.empty();) {
            const std::size_t size = std::min(rest.size(), 1 + random() % longest);
            add(parser.push(std::exchange(rest, rest.substr(size)).substr(0, size)));
        }
        add(parser.finish());
        CHECK(found.thought == want.thought);
        CHECK(found.content == want.content);
        CHECK(found.calls == want.calls);
    }
}

TEST_CASE("thought is parted from content", "[chat]") {
    check_reply("<think>\nHm, a < b.\n</think>\n\nYes. ", {"Hm, a < b.", "Yes. "});
    check_reply("Hm.\n</think>\n\nYes.", {"Hm.", "Yes."}, true);
    check_reply("<think>\n\n</think>\n\nYes.", {"", "Yes."});
    check_reply("<think>Cut sho", {"Cut sho", ""});
    for (const char* plain : {" Say <think> or </think>.", "<thin", "<b>", "\n", ""}) check_reply(plain, {"", plain});
}

TEST_CASE("each family's calls are found", "[chat]") {
    const ToolCall add{"add", R"({"a":1,"b":"}\"</tool_call>"})"};
    const ToolCall now{"now", "{}"};
    const std::string arguments = R"({"a": 1, "b": "}\"</tool_call>"})";
    check_reply("Let me see.\n<tool_call>\n{\"name\": \"add\", \"arguments\": " + arguments +
                    "}\n</tool_call>\n<tool_call>{\"name\": \"now\"}",
                {"", "Let me see.", {add, now}});
    check_reply(R"({"type": "function", "name": "add", "parameters": )" + arguments + "}", {"", "", {add}});
    check_reply("```json\n{\"name\": \"now\", \"arguments\": \"{}\"}\n```", {"", "", {now}});
    check_reply(
        R"([TOOL_CALLS] [{"name": "add", "arguments": )" + arguments + R"(}, {"name": "now", "arguments": {}}])",
        {"", "", {add, now}});
    check_reply("[TOOL_CALLS]add[CALL_ID]a1b2c3d4e[ARGS]" + arguments + "[TOOL_CALLS]now[ARGS]{}",
                {"", "", {add, now}});
    check_reply("<function=add>" + arguments + "</function>", {"", "", {add}});
    check_reply(
        "<think>So.</think><tool_call>\n<function=add>\n<parameter=a>\n1\n</parameter>\n<parameter=b>\n2\n</"
        "parameter>\n</function>\n</tool_call>",
        {"So.", "", {{"add", R"({"a":1,"b":"2"})"}}});
}

TEST_CASE("what is no whole call of an offered tool stays text", "[chat]") {
    for (const char* reply :
         {R"(So <tool_call>{"name": "erase", "arguments": {}}</tool_call>)", R"(<tool_call>{"name": "add", "argu)",
          R"({"name": "Lily"})", R"(<tool_call>{"name": "now", "arguments": 3})", "a <tool", "<function=now>",
          "[TOOL_CALLS]", "```json\n[1]\n```", "{\"a\\"}) {
        check_reply(reply, {"", reply});
    }
    check_reply(R"({"name": "now"})", {"", R"({"name": "now"})"}, false, {});
}

}  // namespace
}  // namespace lanewise::llm
