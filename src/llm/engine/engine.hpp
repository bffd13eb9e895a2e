#pragma once
// A language model on a device. It runs the tokens that it is given; which, and in which pages, is its caller's choice.
// The `_async` calls suspend only in a browser. Elsewhere they block, so that no token passes between threads.

#include <lanewise/lanewise.hpp>

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/capacity.hpp"
#include "llm/engine/forward.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace lanewise::llm {

/// A token to run, and how to draw the next.
struct Step {
    std::uint32_t text = 0;  ///< Below the capacity's `texts`.
    std::uint32_t position = 0;
    std::uint32_t token = 0;
    float temperature = 0;  ///< 0 is greedy.
    std::uint64_t seed = 0;
};

/// A step's Progress, but for its place in the cache.
inline Progress progress_of(const Step& step) {
    return {step.position, step.temperature, static_cast<std::uint32_t>(step.seed),
            static_cast<std::uint32_t>(step.seed >> 32), step.token};
}

class Engine {
public:
    /// Copies the weights to the device; the checkpoint is not needed afterwards.
    static Result<Engine> load(const Device& device, const Checkpoint& checkpoint, const EngineOptions& options);

    [[nodiscard]] const ModelConfig& config() const { return config_; }
    [[nodiscard]] const Capacity& capacity() const { return capacity_; }
    [[nodiscard]] std::size_t cache_bytes() const {
        return space_.caches.size() * space_.heads.cache_floats() * sizeof(float);
    }

    /// Page `i` of the list holds a text's positions from `i * page_cells`. Texts may share pages.
    Result<void> set_pages(std::uint32_t text, std::span<const std::uint32_t> pages);

    /// Runs one pass, and returns the token that follows each of the first `outputs` steps: `no_token` where a logit is
    /// not finite. Needs: each step's page is set, and each earlier position of its text is in this pass or was in an
    /// earlier one.
    Task<Result<std::vector<std::uint32_t>>> run_async(std::span<const Step> steps, std::uint32_t outputs);
    Result<std::vector<std::uint32_t>> run(std::span<const Step> steps, std::uint32_t outputs) {
        return run_async(steps, outputs).get();
    }

    /// The logits of an output of the last `run`. The next call overwrites them.
    Task<Result<std::span<float>>> logits_async(std::uint32_t output);
    Result<std::span<float>> logits(std::uint32_t output) { return logits_async(output).get(); }

    using OnToken = std::function<bool(std::uint32_t)>;
    /// Runs `first`, and then each token that is drawn, up to `count` in all. Passes each that is drawn to `on_token`,
    /// until that returns false or it is `no_token`. The device works on the next meanwhile, so the position after the
    /// last that was needed may be overwritten. Needs: the pages of `count` positions.
    Task<Result<void>> continue_text_async(Step first, std::uint32_t count, OnToken on_token);
    Result<void> continue_text(const Step& first, std::uint32_t count, OnToken on_token) {
        return continue_text_async(first, count, std::move(on_token)).get();
    }

private:
    Engine(Launcher launcher, ModelConfig config) : launcher_(std::move(launcher)), config_(std::move(config)) {}

    Result<PassKind> upload(std::span<const Step> steps, std::uint32_t outputs);
    Result<void> queue_lone_pass(std::uint32_t outputs, std::uint32_t position);
    Result<Event> queue_token(std::uint32_t position);

    Launcher launcher_;
    ModelConfig config_;
    Capacity capacity_;
    DeviceWeights weights_;
    Workspace space_;
    std::array<std::optional<Recording>, 4> passes_;  ///< Each kind of pass of one token, recorded when first needed.
    Stream returns_;                                  ///< Carries tokens to the host, beside the next pass.
    PinnedBuffer<std::uint32_t> returned_;
    PinnedBuffer<float> logits_;
    std::vector<std::uint32_t> pages_;  ///< As the device has them.
};

}  // namespace lanewise::llm
