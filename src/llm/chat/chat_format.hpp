#pragma once
// Turns a conversation into the prompt that a model was trained on.

#include <lanewise/llm/options.hpp>

#include "llm/chat/conversation.hpp"
#include "llm/jinja/template.hpp"
#include "llm/tokenizer/tokenizer.hpp"

namespace lanewise::llm {

/// What a schema will hold the reply to.
enum class ReplyKind : std::uint8_t { free, json, tool_call };

struct ChatPrompt {
    std::vector<Token> tokens;
    bool is_thinking = false;       ///< The reply begins inside <think>.
    std::vector<std::string> stop;  ///< Ends the turn where no token does.
};

/// Immutable. Keeps a reference to its tokenizer.
class ChatFormat {
public:
    /// `settings` may be other than the tokenizer's own. With no template in it, a plain one serves.
    static Result<ChatFormat> create(const Tokenizer& tokenizer, const ChatSettings& settings);

    [[nodiscard]] bool has_own_template() const { return has_own_template_; }
    /// What the model calls the arguments of a tool.
    [[nodiscard]] std::string_view arguments_key() const { return arguments_key_; }

    /// Guarantees: at most one start token begins the prompt, and no text of the conversation is a control token.
    [[nodiscard]] Result<ChatPrompt> prompt(Conversation conversation, ReplyKind kind = ReplyKind::free) const;

private:
    ChatFormat(const Tokenizer& tokenizer, const jinja::Template& usual, const jinja::Template& with_tools)
        : tokenizer_(&tokenizer), usual_(usual), with_tools_(with_tools) {}

    [[nodiscard]] Result<MarkedText> render(Conversation conversation) const;
    void probe();

    const Tokenizer* tokenizer_;
    jinja::Template usual_, with_tools_;
    std::string start_text_, end_text_;
    bool has_own_template_ = true, knows_system_ = true, knows_tools_ = true;
    std::string_view call_opening_, arguments_key_ = "arguments";
    std::vector<std::string> stop_;
};

}  // namespace lanewise::llm
