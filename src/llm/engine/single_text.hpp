#pragma once
// An engine with one text, and no checks on its tokens: for benchmarks and tests.

#include "llm/engine/engine.hpp"

namespace lanewise::llm {

class SingleText {
public:
    static Result<SingleText> load(const Device& device, const Checkpoint& checkpoint, const EngineOptions& options);

    [[nodiscard]] Engine& engine() { return engine_; }
    [[nodiscard]] std::span<const std::uint32_t> tokens() const { return tokens_; }

    /// Computes all but the text's last token, in batches.
    Result<void> append(std::span<const std::uint32_t> tokens);
    void truncate(std::size_t length) { tokens_.resize(length); }
    /// Adds `count` tokens, or fewer if one is `no_token`.
    Result<void> generate(std::uint32_t count, float temperature = 0, std::uint64_t seed = 0);
    /// Of the token that would follow.
    Result<std::vector<float>> logits();

private:
    explicit SingleText(Engine engine) : engine_(std::move(engine)) {}
    [[nodiscard]] Step step(std::size_t position) const {
        return {0, static_cast<std::uint32_t>(position), tokens_[position]};
    }

    Engine engine_;
    std::vector<std::uint32_t> tokens_;
};

}  // namespace lanewise::llm
