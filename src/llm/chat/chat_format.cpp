#include "llm/chat/chat_format.hpp"

#include <algorithm>
#include <array>

namespace lanewise::llm {

using formats::JsonValue;

namespace {

constexpr std::string_view chatml_template =
    "{% for message in messages %}{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}"
    "{% endfor %}{{ '<|im_start|>assistant\\n' }}";
constexpr std::string_view transcript_template =
    "{% for message in messages %}{{ message.role | capitalize + ': ' + message.content + '\\n' }}{% endfor "
    "%}Assistant:";

/// Roles have been checked, and some templates build a control token from one.
constexpr auto trusted_paths = std::to_array<std::string_view>({"bos_token", "eos_token", "messages/*/role"});

bool has_token(const Tokenizer& tokenizer, std::string_view name) {
    const auto ids = tokenizer.encode(MarkedText{std::string(name), {{0, name.size()}}});
    return ids && ids->size() == 1;
}

void append_trusted(MarkedText& marked, std::string_view words) {
    if (words.empty()) return;
    if (marked.trusted.empty() || marked.trusted.back().end != marked.bytes.size())
        marked.trusted.push_back({marked.bytes.size()});
    marked.bytes += words;
    marked.trusted.back().end = marked.bytes.size();
}

bool opens_thought(const MarkedText& marked) {
    const bool ends_trusted = !marked.trusted.empty() && marked.trusted.back().end == marked.bytes.size();
    return ends_trusted &&
           std::string_view(marked.bytes).substr(0, marked.bytes.find_last_not_of(" \n") + 1).ends_with("<think>");
}

bool uses_tools(const Conversation& conversation) {
    return !conversation.tools.empty() || std::ranges::any_of(conversation.messages, [](const JsonValue& message) {
        return message["role"] == "tool" || message.find("tool_calls") != nullptr;
    });
}

}  // namespace

Result<ChatFormat> ChatFormat::create(const Tokenizer& tokenizer, const ChatSettings& settings) {
    const bool is_own = !settings.chat_template.empty();
    const bool is_transcript = !is_own && !has_token(tokenizer, "<|im_start|>");
    const std::string_view source = is_own          ? settings.chat_template
                                    : is_transcript ? transcript_template
                                                    : chatml_template;
    const auto usual = LW_TRY(jinja::Template::compile(source, settings.source));
    ChatFormat format(tokenizer, usual,
                      settings.tool_template.empty()
                          ? usual
                          : LW_TRY(jinja::Template::compile(settings.tool_template, settings.source)));
    format.start_text_ = settings.start_text;
    format.end_text_ = settings.end_text;
    format.has_own_template_ = is_own;
    if (is_transcript) format.stop_ = {"\nUser:"};
    format.probe();
    return format;
}

/// A template says what it can do only by doing it.
void ChatFormat::probe() {
    const auto rendered = [&](Conversation conversation) {
        return render(std::move(conversation)).value_or(MarkedText{}).bytes;
    };
    const JsonValue question = make_message("user", "A question");
    knows_system_ = rendered({{make_message("system", "probed_text"), question}}).contains("probed_text");

    const JsonValue parameters =
        JsonValue::Object{{"type", "object"}, {"properties", JsonValue::Object{}}, {"required", JsonValue::Array{}}};
    const JsonValue function =
        JsonValue::Object{{"name", "probed_tool"}, {"description", "A tool"}, {"parameters", parameters}};
    const std::string offer = rendered({{question}, {JsonValue::Object{{"type", "function"}, {"function", function}}}});
    knows_tools_ = offer.contains("probed_tool");
    if (!knows_tools_ || offer.contains("<tool_call>")) {
        call_opening_ = "<tool_call>\n";
    } else if (offer.contains("[AVAILABLE_TOOLS]")) {
        call_opening_ = "[TOOL_CALLS]";
    } else if (offer.contains("<|start_header_id|>")) {
        arguments_key_ = "parameters";
    }
}

Result<MarkedText> ChatFormat::render(Conversation conversation) const {
    const jinja::Template& chosen = conversation.tools.empty() ? usual_ : with_tools_;
    JsonValue variables = std::move(conversation.variables);
    variables.set("messages", std::move(conversation.messages));
    variables.set("tools", conversation.tools.empty() ? JsonValue() : JsonValue(std::move(conversation.tools)));
    variables.set("add_generation_prompt", true);
    variables.set("bos_token", start_text_);
    variables.set("eos_token", end_text_);
    return chosen.render(variables, trusted_paths);
}

Result<ChatPrompt> ChatFormat::prompt(Conversation conversation, ReplyKind kind) const {
    if (!knows_tools_ && uses_tools(conversation)) spell_out_tools(conversation);
    if (!knows_system_) merge_system_messages(conversation);
    MarkedText marked = LW_TRY(render(std::move(conversation)));
    // A schema leaves no room for thought.
    if (kind != ReplyKind::free && opens_thought(marked)) append_trusted(marked, "\n</think>\n\n");
    if (kind == ReplyKind::tool_call) append_trusted(marked, call_opening_);

    std::vector<Token> tokens = LW_TRY(tokenizer_->encode(marked));
    if (const auto start = tokenizer_->start_token();
        start && tokenizer_->adds_start_token() && (tokens.empty() || tokens.front() != *start)) {
        tokens.insert(tokens.begin(), *start);
    }
    return ChatPrompt{std::move(tokens), opens_thought(marked), stop_};
}

}  // namespace lanewise::llm
