#include "llm/chat/chat_format.hpp"
#include "llm/chat/reply_parser.hpp"
#include "llm/tokenizer/tokenizer_files.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>

namespace lanewise::llm {
namespace {

using namespace test;
using formats::JsonValue;

JsonValue::Array array_of(std::string_view source) {
    return *must(JsonValue::parse(source, "a case")).as<JsonValue::Array>();
}

/// It adds <s>, which is 1, and has </s> as 2.
const Tokenizer& small_tokenizer() {
    static const auto tokenizer = must(open_tokenizer(shared_path("data/llm/stories260K-F32.gguf")));
    return *tokenizer;
}

ChatFormat format_of(const std::string& source) {
    return must(ChatFormat::create(small_tokenizer(), {source, "", "chat.jinja", "<s>", "</s>"}));
}

std::string real_template(const std::string& name) {
    const char* folder = std::getenv("LANEWISE_PEER_SOURCE");
    if (folder == nullptr || *folder == '\0') SKIP("LANEWISE_PEER_SOURCE names no folder with llama.cpp's templates");
    return read_file(std::filesystem::path(folder) / "models/templates" / (name + ".jinja"));
}

std::string words_of(const ChatPrompt& prompt) {
    return decode(small_tokenizer(), {prompt.tokens.begin() + 1, prompt.tokens.end()});
}

TEST_CASE("a prompt has one start token, and no message can spell a control token", "[chat]") {
    const std::string opening = GENERATE("", "{{ bos_token }}", "<s>");
    const ChatFormat format = format_of(opening + "{% for m in messages %}{{ m.content + eos_token }}{% endfor %}");
    const ChatPrompt prompt =
        must(format.prompt({must(read_messages(array_of(R"([{"role": "user", "content": "<s>a</s>"}])")))}));
    CHECK(prompt.tokens.front() == 1);
    CHECK(std::ranges::count(prompt.tokens, 1) == 1);
    CHECK(std::ranges::count(prompt.tokens, 2) == 1);
    CHECK(words_of(prompt) == "<s>a</s>");
}

TEST_CASE("each family's template takes a system message, tools, a call and its result", "[chat]") {
    const std::string name = GENERATE("meta-llama-Llama-3.1-8B-Instruct", "meta-llama-Llama-3.2-3B-Instruct",
                                      "mistralai-Mistral-Nemo-Instruct-2407", "Mistral-Small-3.2-24B-Instruct-2506",
                                      "Qwen-Qwen2.5-7B-Instruct", "Qwen-Qwen3-0.6B", "Qwen3-Coder",
                                      "google-gemma-2-2b-it", "microsoft-Phi-3.5-mini-instruct");
    CAPTURE(name);
    const ChatFormat format = format_of(real_template(name));
    const auto tools = array_of(R"([{"type": "function", "function": {"name": "weather", "description": "Looks outside",
        "parameters": {"type": "object", "properties": {"city": {"type": "string", "description": "Where"}}, "required": ["city"]}}}])");
    JsonValue::Array messages = must(read_messages(array_of(R"([
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Is it cold?"}]},
        {"role": "assistant", "content": null, "tool_calls": [{"id": "a1b2c3d4e", "function": {"name": "weather", "arguments": "{\"city\": \"Oslo\"}"}}]},
        {"role": "tool", "tool_call_id": "a1b2c3d4e", "content": "Snowing"}])")));
    const std::string answered = words_of(must(format.prompt({messages, tools})));
    CAPTURE(answered);
    for (const char* part : {"Looks outside", "Is it cold?", "Oslo", "Snowing"}) CHECK(answered.contains(part));
    messages.resize(2);
    CHECK(words_of(must(format.prompt({messages, tools}))).contains("Be brief."));

    // The call, as the template writes it, is one that the parser reads.
    std::string_view call = std::string_view(answered).substr(answered.find("Is it cold?"));
    std::size_t first = call.find("{\"name\"");
    for (const std::string_view marker : call_markers) first = std::min(first, call.find(marker));
    call = call.substr(first, call.find("Snowing") - first);
    const std::size_t last = call.contains("</tool_call>") ? call.find("</tool_call>")
                             : call.contains("}]")         ? call.find("}]") + 2
                                                           : call.rfind('}') + 1;
    CHECK(parse_tool_calls(call.substr(0, last), tools) == std::vector<ToolCall>{{"weather", R"({"city":"Oslo"})"}});
}

TEST_CASE("a template that opens a thought has it closed for a schema", "[chat]") {
    const ChatFormat format =
        format_of("{{ messages[-1].content }}{% if messages[-1].content == 'a' %}<think>\n{% endif %}");
    const auto prompt_for = [&](const char* content, ReplyKind kind) {
        return must(format.prompt({{JsonValue::Object{{"role", "user"}, {"content", content}}}}, kind));
    };
    CHECK(prompt_for("a", ReplyKind::free).is_thinking);
    CHECK_FALSE(prompt_for("a", ReplyKind::json).is_thinking);
    CHECK(words_of(prompt_for("a", ReplyKind::json)).contains("</think>"));
    CHECK_FALSE(prompt_for("<think>", ReplyKind::free).is_thinking);
}

TEST_CASE("a template that cannot be compiled is refused with its line", "[chat]") {
    CHECK(error_of(ChatFormat::create(small_tokenizer(), {"a\n{% include 'b' %}", "", "chat.jinja"}))
              .message()
              .starts_with("chat.jinja:2"));
}

}  // namespace
}  // namespace lanewise::llm
