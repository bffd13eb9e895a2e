#include "nn/kernels/update.hpp"

#include "nn/kernels/access.hpp"

#include <lanewise/vec.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lanewise::nn::detail {
namespace {

float factor_at(const Schedule& schedule, std::uint32_t step) {
    if (step < schedule.warm_up_steps) return static_cast<float>(step + 1) / static_cast<float>(schedule.warm_up_steps);
    if (schedule.decay == Decay::none) return 1;
    const float done = static_cast<float>(std::min(step, schedule.steps) - schedule.warm_up_steps) /
                       static_cast<float>(schedule.steps - schedule.warm_up_steps);
    const float left =
        schedule.decay == Decay::linear ? 1 - done : (1 + std::cos(std::numbers::pi_v<float> * done)) / 2;
    return schedule.floor + (1 - schedule.floor) * left;
}

struct Course {
    Schedule schedule;
    float max_norm;
    float share;  ///< Of one rank.
};

void plan_step(Index /*only*/, Rule rule, Course course, Slice<const float> loss, Slice<const float> squares,
               Slice<std::uint32_t> step, Slice<Control> control, Slice<float> recent_losses) {
    if (control[0].halt != Halt::none) return;
    float square = 0;
    for (const float part : squares) square += part;
    const Halt halt = !std::isfinite(loss[0]) ? Halt::loss : !std::isfinite(square) ? Halt::norm : Halt::none;
    const float clip =
        squares.empty() ? 1 : std::min(course.max_norm / (std::sqrt(square) * course.share + 1e-6F), 1.F);
    const auto count = static_cast<float>(step[0] + 1);
    control[0] = {halt, rule.learning_rate * factor_at(course.schedule, step[0]), course.share * clip,
                  rule.is_adam ? -1 / std::expm1(count * rule.log_beta1) : 1,
                  rule.is_adam ? 1 / std::sqrt(-std::expm1(count * rule.log_beta2)) : 1};
    recent_losses[step[0] % static_cast<std::uint32_t>(recent_losses.size())] = loss[0] * course.share;
    if (halt == Halt::none) ++step[0];
}

template <std::uint32_t Width, class Pack = Vec<float, Width>>
void update_elements(Index index, Rule rule, Slice<const Control> controls, Slice<Pack> values,
                     Slice<const Pack> gradients, Slice<Pack> first_moments, Slice<Pack> second_moments) {
    const Control control = controls.unchecked()[0];
    if (control.halt != Halt::none) return;
    Pack value = values.unchecked()[index];
    const Pack gradient = gradients.unchecked()[index];
    Pack first{}, second{};
    if (!first_moments.empty()) first = first_moments.unchecked()[index];
    if (rule.is_adam) second = second_moments.unchecked()[index];
    // A moment that decays for long would end among the subnormals, where a processor is many times slower.
    const auto flushed = [](float moment) { return std::fabs(moment) < 1e-30F ? 0 : moment; };
    LW_UNROLL
    for (std::uint32_t i = 0; i < Width; ++i) {
        const float slope = gradient[i] * control.gradient_scale + rule.coupled_decay * value[i];
        first[i] = flushed(rule.momentum * first[i] + rule.gradient_share * slope);
        second[i] = flushed(second[i] + rule.square_share * (slope * slope - second[i]));
        const float divisor = rule.is_adam ? std::sqrt(second[i]) * control.second_correction + rule.epsilon : 1;
        value[i] = value[i] * (1 - control.rate * rule.decoupled_decay) -
                   control.rate * control.first_correction * first[i] / divisor;
    }
    values.unchecked()[index] = value;
    if (!first_moments.empty()) first_moments.unchecked()[index] = first;
    if (rule.is_adam) second_moments.unchecked()[index] = second;
}

}  // namespace

Result<void> begin_update(const Stream& stream, const Rule& rule, const TrainerOptions& options, std::uint32_t ranks,
                          const StepState& state) {
    return stream.launch(1, kernel<plan_step>, rule,
                         Course{options.schedule, options.max_gradient_norm, 1 / static_cast<float>(ranks)}, state.loss,
                         state.squares, state.step, state.control, state.recent_losses);
}

Result<void> update(const Stream& stream, const Rule& rule, const StepState& state, const Trained& parameter) {
    return with_width(parameter.values.size(), [&]<std::uint32_t Width>() -> Result<void> {
        using Pack = Vec<float, Width>;
        return stream.launch(parameter.values.size() / Width, kernel<update_elements<Width>>, rule, state.control,
                             LW_TRY(parameter.values.as<Pack>()), LW_TRY(parameter.gradient.as<Pack>()),
                             LW_TRY(parameter.first_moment.as<Pack>()), LW_TRY(parameter.second_moment.as<Pack>()));
    });
}

}  // namespace lanewise::nn::detail
