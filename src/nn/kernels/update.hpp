#pragma once
// The end of a training step. The device keeps the step's number, so one recording serves every step.

#include <lanewise/nn/trainer.hpp>

#include <cstdint>

namespace lanewise::nn::detail {

/// Every optimiser's numbers.
struct Rule {
    bool is_adam = false;
    float learning_rate;
    float momentum;            ///< Or Adam's beta1.
    float gradient_share = 1;  ///< Of the first moment,
    float square_share = 0;    ///< and of the second.
    float log_beta1 = 0;
    float log_beta2 = 0;
    float epsilon = 0;
    float coupled_decay = 0;
    float decoupled_decay = 0;
};

enum class Halt : std::uint32_t { none, loss, norm };

/// What the first launch works out for the rest.
struct Control {
    Halt halt;  ///< It stays until the host clears it.
    float rate;
    float gradient_scale;
    float first_correction;
    float second_correction;
};

struct StepState {
    BufferSlice<float> loss;     ///< Summed over the ranks, as the gradients are.
    BufferSlice<float> squares;  ///< Add up to the square of the gradients' norm, where that is limited.
    BufferSlice<std::uint32_t> step;
    BufferSlice<Control> control;
    BufferSlice<float> recent_losses;  ///< A ring, by step.
};

/// A moment that the rule does not keep has no elements.
struct Trained {
    BufferSlice<float> values;
    BufferSlice<float> gradient;
    BufferSlice<float> first_moment;
    BufferSlice<float> second_moment;
};

Result<void> begin_update(const Stream& stream, const Rule& rule, const TrainerOptions& options, std::uint32_t ranks,
                          const StepState& state);
Result<void> update(const Stream& stream, const Rule& rule, const StepState& state, const Trained& parameter);

}  // namespace lanewise::nn::detail
