#include "llm/chat/tool_calls.hpp"

#include <algorithm>

namespace lanewise::llm {

using formats::JsonValue;

namespace {

/// A reply that is cut short or garbled fails to parse, and is then shown as text.
class CallParser {
public:
    CallParser(std::string_view reply, const JsonValue::Array& tools) : rest_(reply), tools_(tools) {}

    std::vector<ToolCall> run() && {
        for (skip_wrapping(); !rest_.empty(); skip_wrapping()) {
            const bool parsed = skip("<function=")                                 ? tagged_call()
                                : rest_.starts_with('{') || rest_.starts_with('[') ? json_calls()
                                                                                   : named_call();
            if (!parsed) return {};
        }
        return std::move(calls_);
    }

private:
    bool skip(std::string_view words) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        if (!rest_.starts_with(words)) return false;
        rest_.remove_prefix(words.size());
        return true;
    }

    void skip_wrapping() {
        while (skip("<tool_call>") || skip("</tool_call>") || skip("[TOOL_CALLS]") || skip("```json") || skip("```") ||
               skip(";")) {
        }
    }

    std::optional<std::string_view> take_until(std::string_view end) {
        const std::size_t size = rest_.find(end);
        if (size == std::string_view::npos) return std::nullopt;
        return std::exchange(rest_, rest_.substr(size + end.size())).substr(0, size);
    }

    /// An object or an array. Null if it is neither.
    JsonValue take_json() {
        std::size_t size = 0;
        bool in_string = false;
        for (int depth = 0; size < rest_.size() && (size == 0 || depth > 0); ++size) {
            const char next = rest_[size];
            if (in_string && next == '\\') ++size;
            if (next == '"') in_string = !in_string;
            if (!in_string) depth += (next == '{' || next == '[') - (next == '}' || next == ']');
        }
        size = std::min(size, rest_.size());
        return JsonValue::parse(std::exchange(rest_, rest_.substr(size)).substr(0, size), "a call").value_or(nullptr);
    }

    [[nodiscard]] const JsonValue* function_named(const JsonValue& name) const {
        const auto found =
            std::ranges::find_if(tools_, [&](const JsonValue& tool) { return tool["function"]["name"] == name; });
        return found == tools_.end() ? nullptr : &(*found)["function"];
    }

    bool add(const JsonValue& name, JsonValue arguments) {
        if (const auto* source = arguments.as<std::string>())
            arguments = JsonValue::parse(*source, "a call").value_or(nullptr);
        if (name.as<std::string>() == nullptr || function_named(name) == nullptr ||
            arguments.as<JsonValue::Object>() == nullptr)
            return false;
        calls_.push_back({*name.as<std::string>(), arguments.dump()});
        return true;
    }

    /// {"name": NAME, "arguments": {...}}, or an array of those. Llama 3 says "parameters".
    bool json_calls() {
        const auto add_object = [&](const JsonValue& call) {
            const JsonValue& arguments = call["arguments"].is_null() ? call["parameters"] : call["arguments"];
            return add(call["name"], arguments.is_null() ? JsonValue::Object{} : arguments);
        };
        const JsonValue value = take_json();
        const auto* several = value.as<JsonValue::Array>();
        return several != nullptr ? std::ranges::all_of(*several, add_object) : add_object(value);
    }

    /// Mistral's NAME[ARGS]{...}, where NAME may be followed by [CALL_ID] and an id.
    bool named_call() {
        const auto head = take_until("[ARGS]");
        return head && skip("") && add(head->substr(0, head->find("[CALL_ID]")), take_json());
    }

    /// NAME>, then JSON or a <parameter=KEY>VALUE</parameter> for each argument, then </function>.
    bool tagged_call() {
        const auto name = take_until(">");
        const JsonValue* function = name ? function_named(*name) : nullptr;
        if (!name || function == nullptr) return false;
        JsonValue arguments = skip("") && rest_.starts_with('{') ? take_json() : JsonValue::Object{};
        while (skip("<parameter=")) {
            const auto key = take_until(">");
            auto value = take_until("</parameter>");
            if (!key || !value) return false;
            if (value->starts_with('\n')) value->remove_prefix(1);
            if (value->ends_with('\n')) value->remove_suffix(1);
            const bool is_text = (*function)["parameters"]["properties"][*key]["type"] == "string";
            arguments.set(*key, is_text ? *value : JsonValue::parse(*value, "a call").value_or(*value));
        }
        return skip("</function>") && add(*name, std::move(arguments));
    }

    std::string_view rest_;
    const JsonValue::Array& tools_;
    std::vector<ToolCall> calls_;
};

}  // namespace

std::vector<ToolCall> parse_tool_calls(std::string_view reply, const JsonValue::Array& tools) {
    return CallParser(reply, tools).run();
}

JsonValue tool_call_schema(const JsonValue::Array& tools, std::string_view arguments_key) {
    JsonValue::Array calls;
    for (const JsonValue& tool : tools) {
        const JsonValue& name = tool["function"]["name"];
        JsonValue arguments = tool["function"]["parameters"];
        if (arguments.is_null()) arguments.set("additionalProperties", false);
        arguments.set("type", "object");
        // Its references go on starting from its own root.
        arguments.set("$id", name);
        const JsonValue properties = JsonValue::Object{{"name", JsonValue::Object{{"const", name}}},
                                                       {std::string(arguments_key), std::move(arguments)}};
        calls.emplace_back(JsonValue::Object{{"type", "object"},
                                             {"properties", properties},
                                             {"required", JsonValue::Array{"name", arguments_key}},
                                             {"additionalProperties", false}});
    }
    return JsonValue::Object{{"anyOf", std::move(calls)}};
}

}  // namespace lanewise::llm
