#include <lanewise/nn/trainer.hpp>

#include "message/message.hpp"
#include "nn/training/state.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::nn {
namespace {

using namespace detail;

/// The host collects the losses after this many steps at most.
constexpr std::uint32_t longest_stretch = 1024;

Result<Rule> rule_of(const Optimiser& optimiser, const TrainerOptions& options) {
    const auto refuse = [](std::string_view rule) { return failure(ErrorKind::invalid_argument, "Trainer: {}", rule); };
    const Rule rule = std::visit(
        []<class Given>(const Given& given) {
            Rule made{.learning_rate = given.learning_rate};
            (std::same_as<Given, AdamW> ? made.decoupled_decay : made.coupled_decay) = given.weight_decay;
            if constexpr (std::same_as<Given, Sgd>) {
                made.momentum = given.momentum;
            } else {
                const auto logarithm = [](double beta) { return static_cast<float>(std::log(std::max(beta, 1e-30))); };
                made.is_adam = true;
                made.momentum = static_cast<float>(given.beta1);
                made.gradient_share = static_cast<float>(1 - given.beta1);
                made.square_share = static_cast<float>(1 - given.beta2);
                made.log_beta1 = logarithm(given.beta1);
                made.log_beta2 = logarithm(given.beta2);
                made.epsilon = given.epsilon;
            }
            return made;
        },
        optimiser);
    for (const float number : {rule.learning_rate, rule.momentum, rule.epsilon, rule.coupled_decay,
                               rule.decoupled_decay, options.max_gradient_norm, options.schedule.floor}) {
        if (!(number >= 0) || std::isinf(number))
            return refuse(text("one of the optimiser's numbers is {}, and each must be finite and at least 0", number));
    }
    if (rule.is_adam && !(rule.gradient_share > 0 && rule.square_share > 0 && rule.square_share <= 1)) {
        return refuse("beta1 and beta2 must be from 0 and below 1");
    }
    if (options.schedule.decay != Decay::none && options.schedule.steps <= options.schedule.warm_up_steps) {
        return refuse("a schedule that decays needs more steps than its warm-up");
    }
    return rule;
}

Result<void> add_parameters(TrainerState& state, const Gradients& gradients) {
    std::map<Id, std::string> untaken;
    for (const auto& [name, id] : state.graph->parameters) untaken[id] = name;
    const Stream stream = state.graph->stream();
    for (std::size_t i = 0; i < gradients.variables.size(); ++i) {
        const Tensor& variable = gradients.variables[i];
        LW_TRY(check_floats("Trainer", {variable, gradients.gradients[i], gradients.loss}));
        auto named = untaken.extract(Access::id(variable));
        if (!named)
            return failure(ErrorKind::invalid_argument, "Trainer: variable {} is no parameter, or is named twice", i);
        if (variable.shape() != gradients.gradients[i].shape()) {
            return mismatch("Trainer", named.mapped(), variable.shape(), "its gradient", gradients.gradients[i].shape(),
                            "they must be alike");
        }
        const BufferSlice<float> values = LW_TRY(LW_TRY(variable.array()).as());
        const auto moment = [&](bool is_kept) { return stream.alloc<float>(is_kept ? values.size() : 0); };
        state.names.push_back(named.mapped());
        state.trained.push_back({values,
                                 {},
                                 LW_TRY(moment(state.rule.is_adam || state.rule.momentum != 0)),
                                 LW_TRY(moment(state.rule.is_adam))});
    }
    return {};
}

/// A bucket is summed while the device goes on with the later segments.
Result<void> queue_step(const TrainerState& state) {
    std::vector<dist::Finish> exchanges;
    for (const Segment& segment : state.segments) {
        LW_TRY(segment.work.replay());
        exchanges.push_back(LW_TRY(state.graph->ranks.start_all_reduce(state.graph->stream(), segment.bucket)));
    }
    for (const dist::Finish& finish : exchanges) LW_TRY(finish());
    return state.rest.replay();
}

Result<void> run_stretch(TrainerState& state, std::uint32_t steps) {
    const Stream stream = state.graph->stream();
    Result<void> outcome;
    for (std::uint32_t step = 0; outcome && step < steps; ++step) outcome = queue_step(state);
    if (const Result<void> waited = stream.wait(); outcome) outcome = waited;

    const std::uint32_t reached = LW_TRY(state.step.step.read()).front();
    const std::vector<float> recent = LW_TRY(state.step.recent_losses.read());
    const bool is_whole = reached == state.losses.size() + steps;
    while (state.losses.size() < reached) state.losses.push_back(recent[state.losses.size() % recent.size()]);
    if (outcome && is_whole) return {};

    const Halt halt = LW_TRY(state.step.control.read()).front().halt;
    LW_TRY(stream.write(state.step.control, std::array<Control, 1>{}));
    LW_TRY(outcome);
    if (halt == Halt::none)
        return failure(ErrorKind::invalid_argument, "Trainer: another trainer of this graph has run");
    const std::string what = halt == Halt::loss ? text("the loss is {}", std::abs(recent[reached % recent.size()]))
                                                : "the gradients' norm is not finite";
    return failure(ErrorKind::kernel_fault,
                   "at step {} {}; the weights are as they were before it. Try a lower learning rate", reached + 1,
                   what);
}

}  // namespace

Result<Trainer> Trainer::create(const Gradients& gradients, const Optimiser& optimiser, const TrainerOptions& options) {
    LW_TRY(check_floats("Trainer", {gradients.loss}));
    if (gradients.variables.empty() || gradients.variables.size() != gradients.gradients.size() ||
        count_of(gradients.loss.shape()) != 1) {
        return failure(ErrorKind::invalid_argument,
                       "Trainer: it needs a loss of one number, and parameters that each have a gradient");
    }
    const auto state =
        std::make_shared<TrainerState>(Access::state(gradients.loss), LW_TRY(rule_of(optimiser, options)));
    LW_TRY(add_parameters(*state, gradients));
    const Stream stream = state->graph->stream();
    const Tensor step = step_of(Access::graph(state->graph));
    state->step.step = LW_TRY(LW_TRY(step.array()).as<std::uint32_t>());
    state->step.control = LW_TRY(stream.alloc<Control>(1));
    state->step.recent_losses = LW_TRY(stream.alloc<float>(longest_stretch));
    LW_TRY(record_step(*state, gradients, options));
    LW_TRY(step.write(std::array{0U}));
    return Trainer(state);
}

Result<void> Trainer::run(std::uint32_t steps) const {
    for (; steps > longest_stretch; steps -= longest_stretch) LW_TRY(run_stretch(*state_, longest_stretch));
    return run_stretch(*state_, steps);
}

std::span<const float> Trainer::losses() const { return state_->losses; }

}  // namespace lanewise::nn
