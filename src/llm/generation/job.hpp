#pragma once
// One text under way: which token comes next, what it adds to the text, and whether that ends it.

#include <lanewise/llm/options.hpp>

#include "llm/engine/engine.hpp"
#include "llm/generation/channel.hpp"
#include "llm/generation/lexicon.hpp"
#include "llm/generation/stop_strings.hpp"
#include "llm/tokenizer/text_stream.hpp"

namespace lanewise::llm {

inline constexpr std::size_t max_stop_strings = 64, max_stop_bytes = 1024;

struct Order {
    std::vector<Token> prompt;
    GenerationOptions options;
    /// Control tokens that add their names to the text. Others add nothing.
    std::span<const std::string_view> shown_controls;
    /// The text stands alone, so it loses the space that a tokenizer puts before a first word.
    /// One that follows only the start token always does.
    bool starts_text = false;
};

class Job {
public:
    /// Keeps a reference to `lexicon`.
    static Result<std::unique_ptr<Job>> create(Order order, const Lexicon& lexicon, std::uint32_t context);

    /// The prompt, and what has been drawn.
    [[nodiscard]] std::span<const Token> tokens() const { return tokens_; }
    /// How many more tokens may be drawn.
    [[nodiscard]] std::uint32_t room() const { return static_cast<std::uint32_t>(end_ - tokens_.size()); }
    [[nodiscard]] const std::shared_ptr<detail::Channel>& channel() const { return channel_; }
    [[nodiscard]] bool has_ended() const { return channel_->is_closed(); }
    /// Whether every token is the one that the device draws.
    [[nodiscard]] bool trusts_device() const;

    [[nodiscard]] Step step(std::uint32_t text, std::uint32_t position) const;

    /// Whether they could lead to another token than the device's draw, or are to be reported.
    [[nodiscard]] bool needs_logits(Token drawn) const;
    using Logits = Result<std::span<float>>;
    /// Takes the device's draw for the last token, and the logits if it needs them.
    void advance(Token drawn, const Logits& logits);

private:
    Job(Order order, const Lexicon& lexicon, std::uint32_t context);

    [[nodiscard]] bool is_end(Token token) const;
    [[nodiscard]] bool is_allowed(Token token) const;
    [[nodiscard]] bool stands(Token drawn) const;
    Result<Token> choose(Token drawn, const Logits& read, Piece& piece) const;
    void forbid_outside_schema(std::span<float> logits) const;
    [[nodiscard]] std::string_view bytes_of(Token token) const;
    void append(Token token, Piece piece);
    void end(Result<Ending> outcome);

    const Lexicon* lexicon_;
    std::vector<Token> tokens_;
    std::size_t prompt_size_;
    std::size_t end_;  ///< The most tokens that the text may have.
    GenerationOptions options_;
    std::uint64_t seed_;
    std::span<const std::string_view> shown_controls_;
    bool starts_text_;
    std::optional<Constraint> constraint_;
    TextStream characters_;
    StopStrings stops_;
    std::shared_ptr<detail::Channel> channel_;
};

}  // namespace lanewise::llm
