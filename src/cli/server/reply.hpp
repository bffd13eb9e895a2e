#pragma once
// The JSON of a completion, whole or in chunks.

#include "cli/server/request.hpp"
#include "llm/chat/reply_parser.hpp"

namespace lanewise::cli::server {

/// What a choice has gained since it was last sent.
struct Delta {
    llm::ReplyParts parts;
    std::vector<llm::Piece> scored;  ///< Empty unless log-probabilities were asked for.
    std::size_t offset = 0;          ///< In characters, of its first token within the choice's text.
    std::optional<llm::Ending> ending;

    void add(llm::ReplyParts more);
};

class ReplyWriter {
public:
    /// Keeps a reference to the tokenizer.
    ReplyWriter(const Request& request, std::string model, const llm::Tokenizer& tokenizer);

    [[nodiscard]] std::string whole(std::span<const Delta> choices, const llm::Usage& usage) const;

    /// Server-sent events. A chat's choice opens with its role.
    [[nodiscard]] std::string opening(std::size_t index) const;
    [[nodiscard]] std::string chunk(std::size_t index, const Delta& delta) const;
    [[nodiscard]] std::string closing(const llm::Usage& usage) const;

private:
    using JsonValue = formats::JsonValue;

    [[nodiscard]] JsonValue envelope(JsonValue::Array choices) const;
    [[nodiscard]] JsonValue choice(std::size_t index, const Delta& delta) const;
    [[nodiscard]] JsonValue message(const llm::ReplyParts& parts) const;
    [[nodiscard]] JsonValue chat_scores(const Delta& delta) const;
    [[nodiscard]] JsonValue text_scores(const Delta& delta) const;

    bool is_chat_, streams_, streams_usage_, has_scores_;
    std::string id_, model_;
    std::int64_t created_;
    const llm::Tokenizer* tokenizer_;
};

/// One server-sent event.
std::string event(std::string_view data);

std::size_t count_characters(std::string_view words);

}  // namespace lanewise::cli::server
