#pragma once

#include <lanewise/nn/graph.hpp>
#include <lanewise/nn/program.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <variant>

namespace lanewise::nn {

namespace detail {
struct TrainerState;
}

// The rules and the defaults are PyTorch's.

struct Sgd {
    float learning_rate = 1e-3F;
    float momentum = 0;
    float weight_decay = 0;
};

struct Adam {
    float learning_rate = 1e-3F;
    double beta1 = 0.9;
    double beta2 = 0.999;
    float epsilon = 1e-8F;
    float weight_decay = 0;
};

struct AdamW {
    float learning_rate = 1e-3F;
    double beta1 = 0.9;
    double beta2 = 0.999;
    float epsilon = 1e-8F;
    float weight_decay = 1e-2F;
};

using Optimiser = std::variant<Sgd, Adam, AdamW>;

enum class Decay : std::uint8_t { none, linear, cosine };

/// A factor on the learning rate. It rises in equal parts to 1 at the last step of the warm-up, and then falls to
/// `floor` after `steps` in all.
struct Schedule {
    Decay decay = Decay::none;
    std::uint32_t steps = 0;
    std::uint32_t warm_up_steps = 0;
    float floor = 0;
};

struct TrainerOptions {
    Schedule schedule = {};
    float max_gradient_norm = 0;  ///< Gradients whose joint norm is larger are scaled down to it. 0 for no limit.
    bool decays_vectors = true;   ///< Whether weight decay also applies to biases and norms' weights.
    CompileOptions compile = {};
};

/// Records a whole step: the loss, its gradients, their mean over the ranks, and the update. A graph counts its steps,
/// for shuffling and dropout, so it has one trainer at a time.
class Trainer {
public:
    /// Each of the variables is a parameter.
    [[nodiscard]] static Result<Trainer> create(const Gradients& gradients, const Optimiser& optimiser,
                                                const TrainerOptions& options = {});

    /// Takes that many steps, and waits for them. A loss or a clipped norm that is not finite is an error that names
    /// the step; that step and the later ones then change nothing.
    [[nodiscard]] Result<void> run(std::uint32_t steps = 1) const;
    /// The loss of each step so far, which also counts them. It lasts until the next `run` or `load`.
    [[nodiscard]] std::span<const float> losses() const;

    /// A checkpoint: the parameters, the optimiser's state, the step, the seed and the losses. Only rank 0 writes.
    [[nodiscard]] Result<void> save(const std::filesystem::path& file) const;
    /// Refuses one of other parameters, another kind of optimiser or another seed, and then changes nothing.
    [[nodiscard]] Result<void> load(const std::filesystem::path& file) const;

private:
    explicit Trainer(std::shared_ptr<detail::TrainerState> state) : state_(std::move(state)) {}

    std::shared_ptr<detail::TrainerState> state_;
};

}  // namespace lanewise::nn
