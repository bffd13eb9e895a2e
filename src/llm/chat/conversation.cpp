#include "llm/chat/conversation.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

namespace lanewise::llm {

using formats::JsonValue;

namespace {

std::unexpected<Error> bad_message(std::size_t index, std::string_view fault) {
    return failure(ErrorKind::invalid_argument, "messages[{}] {}", index, fault);
}

Result<std::string> read_content(const JsonValue& content, std::size_t index) {
    if (const auto* whole = content.as<std::string>()) return *whole;
    const auto* parts = content.as<JsonValue::Array>();
    if (parts == nullptr) return bad_message(index, "needs a 'content' that is a string or an array of text parts");
    std::string joined;
    for (const JsonValue& part : *parts) {
        const auto* words = part["text"].as<std::string>();
        if (part["type"] != "text" || words == nullptr) return bad_message(index, "has a part that is not text");
        joined += (&part == parts->data() ? "" : "\n") + *words;
    }
    return joined;
}

Result<JsonValue> read_call(JsonValue call, std::size_t index) {
    const JsonValue name = call["function"]["name"];
    JsonValue arguments = call["function"]["arguments"];
    if (const auto* source = arguments.as<std::string>()) {
        arguments = JsonValue::parse(source->empty() ? "{}" : *source, "arguments").value_or(nullptr);
    }
    if (name.as<std::string>() == nullptr || arguments.as<JsonValue::Object>() == nullptr) {
        return bad_message(index,
                           "has a tool call that lacks a function's 'name', or a JSON object as its 'arguments'");
    }
    call.set("type", "function");
    call.set("function", JsonValue::Object{{"name", name}, {"arguments", std::move(arguments)}});
    return call;
}

Result<JsonValue> read_message(const JsonValue& given, std::size_t index) {
    const JsonValue role = given["role"] == "developer" ? "system" : given["role"];
    if (role != "system" && role != "user" && role != "assistant" && role != "tool") {
        return bad_message(index, "needs a 'role' of system, developer, user, assistant or tool");
    }
    const bool is_silent = role == "assistant" && given["content"].is_null();
    JsonValue message =
        JsonValue::Object{{"role", role}, {"content", is_silent ? "" : LW_TRY(read_content(given["content"], index))}};
    for (const std::string_view key : {"name", "tool_call_id", "reasoning_content"}) {
        if (given[key].as<std::string>() != nullptr) message.set(key, given[key]);
    }
    if (given["tool_calls"].is_null()) return message;
    const auto* given_calls = given["tool_calls"].as<JsonValue::Array>();
    if (given_calls == nullptr) return bad_message(index, "has 'tool_calls' that are not an array");
    JsonValue::Array calls;
    for (const JsonValue& call : *given_calls) calls.push_back(LW_TRY(read_call(call, index)));
    if (!calls.empty()) message.set("tool_calls", std::move(calls));
    return message;
}

const std::string& content_of(const JsonValue& message) { return *message["content"].as<std::string>(); }

/// Neighbours of one role become one message, since many templates insist that roles alternate.
void add_turn(JsonValue::Array& messages, const JsonValue& role, const std::string& content) {
    if (messages.empty() || messages.back()["role"] != role) {
        messages.emplace_back(JsonValue::Object{{"role", role}, {"content", ""}});
    }
    std::string& joined = *(*messages.back().as<JsonValue::Object>())[1].second.as<std::string>();
    joined.append(joined.empty() ? "" : "\n\n").append(content);
}

std::string describe_tools(const JsonValue::Array& tools) {
    std::string description = "You can use these tools, one to a line:\n";
    for (const JsonValue& tool : tools) description += tool["function"].dump() + "\n";
    return description +
           "To use one, write this and nothing after it:\n"
           "<tool_call>{\"name\": \"NAME\", \"arguments\": {...}}</tool_call>\n"
           "Its result will come between <tool_response> and </tool_response>.";
}

}  // namespace

Result<JsonValue::Array> read_messages(const JsonValue::Array& messages) {
    if (messages.empty()) return failure(ErrorKind::invalid_argument, "there must be at least one message");
    JsonValue::Array read;
    for (const JsonValue& message : messages) read.push_back(LW_TRY(read_message(message, read.size())));
    return read;
}

void spell_out_tools(Conversation& conversation) {
    JsonValue::Array spelled;
    std::string description = conversation.tools.empty() ? "" : describe_tools(conversation.tools);
    for (const JsonValue& message : conversation.messages) {
        if (message["role"] != "system" && !description.empty())
            add_turn(spelled, "system", std::exchange(description, {}));
        if (message["role"] == "tool") {
            add_turn(spelled, "user", "<tool_response>" + content_of(message) + "</tool_response>");
            continue;
        }
        add_turn(spelled, message["role"], content_of(message));
        if (const auto* calls = message["tool_calls"].as<JsonValue::Array>()) {
            for (const JsonValue& call : *calls)
                add_turn(spelled, message["role"], "<tool_call>" + call["function"].dump() + "</tool_call>");
        }
    }
    if (!description.empty()) add_turn(spelled, "system", description);
    conversation.messages = std::move(spelled);
    conversation.tools.clear();
}

void merge_system_messages(Conversation& conversation) {
    JsonValue::Array merged;
    bool follows_system = false;
    for (JsonValue& message : conversation.messages) {
        const bool is_system = message["role"] == "system";
        if (is_system || (follows_system && message["role"] == "user")) {
            add_turn(merged, "user", content_of(message));
        } else {
            merged.push_back(std::move(message));
        }
        follows_system = is_system;
    }
    conversation.messages = std::move(merged);
}

}  // namespace lanewise::llm
