#include "cli/server/reply.hpp"

#include <algorithm>
#include <ctime>
#include <random>

namespace lanewise::cli::server {

using formats::JsonValue;

namespace {

/// Mistral's templates refuse a call whose id is not nine letters and digits.
constexpr std::size_t call_id_size = 9, reply_id_size = 24;

std::string random_id(std::size_t size) {
    constexpr std::string_view alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    std::random_device entropy;
    std::string id(size, ' ');
    for (char& letter : id) letter = alphabet[entropy() % alphabet.size()];
    return id;
}

JsonValue finish_reason(const Delta& delta) {
    if (!delta.ending) return {};
    if (delta.ending == llm::Ending::max_tokens || delta.ending == llm::Ending::context_full) return "length";
    return delta.parts.calls.empty() ? "stop" : "tool_calls";
}

JsonValue usage_json(const llm::Usage& usage) {
    return JsonValue::Object{{"prompt_tokens", usage.prompt_tokens},
                             {"completion_tokens", usage.new_tokens},
                             {"total_tokens", usage.prompt_tokens + usage.new_tokens},
                             {"prompt_tokens_details", JsonValue::Object{{"cached_tokens", usage.reused_tokens}}}};
}

}  // namespace

std::string event(std::string_view data) { return "data: " + std::string(data) + "\n\n"; }

std::size_t count_characters(std::string_view words) {
    return static_cast<std::size_t>(std::ranges::count_if(words, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

void Delta::add(llm::ReplyParts more) {
    parts.thought += more.thought;
    parts.content += more.content;
    parts.calls.append_range(std::move(more.calls));
}

ReplyWriter::ReplyWriter(const Request& request, std::string model, const llm::Tokenizer& tokenizer)
    : is_chat_(request.route == Route::chat),
      streams_(request.streams),
      streams_usage_(request.streams_usage),
      has_scores_(request.orders.front().options.log_probabilities.has_value()),
      id_((is_chat_ ? "chatcmpl-" : "cmpl-") + random_id(reply_id_size)),
      model_(std::move(model)),
      created_(std::time(nullptr)),
      tokenizer_(&tokenizer) {}

JsonValue ReplyWriter::envelope(JsonValue::Array choices) const {
    const char* object = !is_chat_ ? "text_completion" : streams_ ? "chat.completion.chunk" : "chat.completion";
    return JsonValue::Object{
        {"id", id_}, {"object", object}, {"created", created_}, {"model", model_}, {"choices", std::move(choices)}};
}

JsonValue ReplyWriter::message(const llm::ReplyParts& parts) const {
    JsonValue message = JsonValue::Object{};
    if (!streams_)
        message =
            JsonValue::Object{{"role", "assistant"}, {"content", parts.calls.empty() ? JsonValue("") : JsonValue()}};
    if (!parts.content.empty()) message.set("content", parts.content);
    if (!parts.thought.empty()) message.set("reasoning_content", parts.thought);
    JsonValue::Array calls;
    for (const auto& [name, arguments] : parts.calls) {
        JsonValue& call = calls.emplace_back(
            JsonValue::Object{{"id", random_id(call_id_size)},
                              {"type", "function"},
                              {"function", JsonValue::Object{{"name", name}, {"arguments", arguments}}}});
        if (streams_) call.set("index", calls.size() - 1);
    }
    if (!calls.empty()) message.set("tool_calls", std::move(calls));
    return message;
}

JsonValue ReplyWriter::chat_scores(const Delta& delta) const {
    const auto entry = [&](llm::Token token, float log_probability) -> JsonValue {
        JsonValue::Array bytes;
        for (const char byte : tokenizer_->spelling(token)) bytes.emplace_back(static_cast<unsigned char>(byte));
        return JsonValue::Object{
            {"token", tokenizer_->spelling(token)}, {"logprob", log_probability}, {"bytes", std::move(bytes)}};
    };
    JsonValue::Array content;
    for (const llm::Piece& piece : delta.scored) {
        JsonValue::Array likeliest;
        for (const auto& [token, log_probability] : piece.likeliest) likeliest.push_back(entry(token, log_probability));
        content.emplace_back(entry(piece.token.value_or(0), piece.log_probability))
            .set("top_logprobs", std::move(likeliest));
    }
    return JsonValue::Object{{"content", std::move(content)}};
}

JsonValue ReplyWriter::text_scores(const Delta& delta) const {
    JsonValue::Array tokens, scores, likeliest, offsets;
    std::size_t offset = delta.offset;
    for (const llm::Piece& piece : delta.scored) {
        const std::string_view spelling = tokenizer_->spelling(piece.token.value_or(0));
        tokens.emplace_back(spelling);
        scores.emplace_back(piece.log_probability);
        offsets.emplace_back(std::exchange(offset, offset + count_characters(spelling)));
        JsonValue& others = likeliest.emplace_back(JsonValue::Object{});
        for (const auto& [token, log_probability] : piece.likeliest) {
            if (others.find(tokenizer_->spelling(token)) == nullptr)
                others.set(tokenizer_->spelling(token), log_probability);
        }
    }
    return JsonValue::Object{{"tokens", std::move(tokens)},
                             {"token_logprobs", std::move(scores)},
                             {"top_logprobs", std::move(likeliest)},
                             {"text_offset", std::move(offsets)}};
}

JsonValue ReplyWriter::choice(std::size_t index, const Delta& delta) const {
    return JsonValue::Object{{"index", index},
                             {!is_chat_  ? "text"
                              : streams_ ? "delta"
                                         : "message",
                              is_chat_ ? message(delta.parts) : delta.parts.content},
                             {"logprobs", !has_scores_ ? JsonValue()
                                          : is_chat_   ? chat_scores(delta)
                                                       : text_scores(delta)},
                             {"finish_reason", finish_reason(delta)}};
}

std::string ReplyWriter::whole(std::span<const Delta> choices, const llm::Usage& usage) const {
    JsonValue::Array listed;
    for (const Delta& delta : choices) listed.push_back(choice(listed.size(), delta));
    JsonValue reply = envelope(std::move(listed));
    reply.set("usage", usage_json(usage));
    return reply.dump();
}

std::string ReplyWriter::opening(std::size_t index) const {
    if (!is_chat_) return {};
    JsonValue first = choice(index, {});
    first.set("delta", JsonValue::Object{{"role", "assistant"}, {"content", ""}});
    return event(envelope({first}).dump());
}

std::string ReplyWriter::chunk(std::size_t index, const Delta& delta) const {
    if (delta.parts.content.empty() && delta.parts.thought.empty() && delta.scored.empty() && !delta.ending) return {};
    return event(envelope({choice(index, delta)}).dump());
}

std::string ReplyWriter::closing(const llm::Usage& usage) const {
    JsonValue last = envelope({});
    last.set("usage", usage_json(usage));
    return (streams_usage_ ? event(last.dump()) : "") + event("[DONE]");
}

}  // namespace lanewise::cli::server
