#pragma once
// Runs a language model: load it, start a generation, and read its text as it comes. See docs/generation.md.

#include <lanewise/device.hpp>
#include <lanewise/llm/options.hpp>
#include <lanewise/result.hpp>
#include <lanewise/task.hpp>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::llm {

namespace detail {
class Channel;
class LoadedModel;
}  // namespace detail

struct Message {
    std::string role;  ///< "system", "user" or "assistant".
    std::string content;
};

/// A text that a model is writing, in the background. Dropping it cancels it. It keeps its model alive.
class Generation {
public:
    Generation(Generation&&) noexcept = default;
    Generation& operator=(Generation&& other) noexcept;
    ~Generation();

    /// Waits for the next piece. Gives nothing once the text has ended; an error comes after the pieces before it.
    [[nodiscard]] Result<std::optional<Piece>> next();
    /// The same, for `co_await`. The coroutine goes on as after Buffer::read_async.
    Task<Result<std::optional<Piece>>> next_async();
    /// Whether `next` would return at once, after waiting up to `patience` for that. A browser does not wait.
    [[nodiscard]] bool is_ready(std::chrono::milliseconds patience = {}) const;
    /// Any thread may call it. `next` gives no more pieces.
    void cancel();

    /// Why the text ended. Absent until `next` has given nothing.
    [[nodiscard]] std::optional<Ending> ending() const;
    [[nodiscard]] Usage usage() const;

private:
    friend class detail::LoadedModel;
    Generation(std::shared_ptr<detail::LoadedModel> model, std::shared_ptr<detail::Channel> channel);

    std::shared_ptr<detail::LoadedModel> model_;
    std::shared_ptr<detail::Channel> channel_;
};

/// A shared handle that any thread may use. Generations that overlap are batched.
class Model {
public:
    /// `name` is a model's file or folder, or a Hugging Face name such as OWNER/REPO or OWNER/REPO:Q4_K_M.
    [[nodiscard]] static Result<Model> load(const Device& device, std::string_view name,
                                            const ModelOptions& options = {});

    /// The most tokens that a prompt may have, and about the most that a whole text may.
    [[nodiscard]] std::uint32_t context() const;

    /// A prompt of plain text, after the start token if the model wants one.
    [[nodiscard]] Result<std::vector<Token>> encode(std::string_view text) const;
    /// The prompt that asks for the assistant's next message, by the model's chat template. No message can spell a
    /// control token.
    [[nodiscard]] Result<std::vector<Token>> encode_chat(std::span<const Message> messages) const;

    /// Returns at once. A prompt that begins as an earlier one did reuses that one's work.
    [[nodiscard]] Result<Generation> generate(std::vector<Token> prompt, const GenerationOptions& options = {}) const;

private:
    explicit Model(std::shared_ptr<detail::LoadedModel> loaded) : loaded_(std::move(loaded)) {}

    std::shared_ptr<detail::LoadedModel> loaded_;
};

}  // namespace lanewise::llm
