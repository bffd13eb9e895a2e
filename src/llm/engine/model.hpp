#pragma once
// A language model on a device, with the one text that it is continuing.

#include <lanewise/lanewise.hpp>

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/forward.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace lanewise::llm {

struct ModelOptions {
    std::uint32_t context = 0;  ///< The positions to make room for, up to the model's own limit.
    /// The default suits the device. Tests run CUDA's schedule on the CPU.
    std::optional<Schedule> schedule;
    /// Matrices are sharded to this size, or to the device's own limit if that is lower.
    std::size_t max_shard_bytes = SIZE_MAX;
};

struct Sampling {
    float temperature = 0;  ///< 0 is greedy.
    std::uint64_t seed = 0;
};

class Model {
public:
    /// Copies the weights to the device; the checkpoint is not needed afterwards.
    static Result<Model> load(const Device& device, const Checkpoint& checkpoint, const ModelOptions& options);

    [[nodiscard]] std::size_t cache_bytes() const {
        return space_.caches.size() * space_.heads.cache_floats() * sizeof(float);
    }
    [[nodiscard]] std::span<const std::uint32_t> tokens() const { return tokens_; }

    /// Extends the text, and waits until the cache holds all of it but the last token.
    Result<void> append(std::span<const std::uint32_t> tokens);
    /// Forgets all but the first `length` tokens.
    void truncate(std::size_t length);

    /// Extends the text by up to `count` tokens, and passes each to `on_token` until that returns false.
    /// The device works on the next token meanwhile. Running out of context first is an error.
    Result<void> generate(std::uint32_t count, const Sampling& sampling,
                          const std::function<bool(std::uint32_t)>& on_token);

    /// The scores of the token that would follow the text.
    Result<std::vector<float>> logits();

private:
    Model(Launcher launcher, ModelConfig config) : launcher_(std::move(launcher)), config_(std::move(config)) {}

    Result<void> seek(std::size_t position, const Sampling& sampling);
    Result<void> queue_pass(std::size_t position, bool samples);
    Result<Event> queue_token(std::size_t position);

    Launcher launcher_;
    ModelConfig config_;
    DeviceWeights weights_;
    Workspace space_;
    std::array<std::optional<Recording>, 4> passes_;  ///< Each PassKind, recorded when first needed.
    Stream returns_;                                  ///< Carries tokens to the host, beside the next pass.
    PinnedBuffer<std::uint32_t> returned_;
    /// Invariant: the device has the same tokens, and the cache holds all but the last.
    std::vector<std::uint32_t> tokens_;
};

}  // namespace lanewise::llm
