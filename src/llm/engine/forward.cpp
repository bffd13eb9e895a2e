#include "llm/engine/forward.hpp"

#include "llm/engine/kernels/finishing.hpp"
#include "llm/engine/kernels/sampling.hpp"
#include "llm/engine/stages.hpp"

namespace lanewise::llm {

Result<void> issue_pass(Launcher& launcher, const ModelConfig& config, const DeviceWeights& weights,
                        const Workspace& space, const PassKind& kind) {
    const auto with_stages = [&](TokenSet tokens, const auto& issue) {
        return tokens.count > 1 && tokens.runs != 0
                   ? issue(TensorStages(launcher, config, weights, space, kind, tokens))
                   : issue(Stages(launcher, config, weights, space, kind, tokens));
    };
    const std::size_t last = weights.layers.size() - 1;
    LW_TRY(with_stages(kind.all, [&](auto stages) -> Result<void> {
        LW_TRY(stages.start());
        for (std::size_t layer = 0; layer < last; ++layer) {
            LW_TRY(stages.make_heads(layer));
            LW_TRY(stages.finish_layer(layer));
        }
        return stages.make_heads(last);
    }));

    // Beyond the last layer's keys and values, only the outputs matter.
    const std::uint32_t outputs = kind.outputs.count;
    if (outputs == 0) return {};
    LW_TRY(with_stages(kind.outputs, [&](auto stages) -> Result<void> {
        LW_TRY(stages.finish_layer(last));
        return stages.make_logits();
    }));
    const auto logits = LW_TRY(space.logits.slice(0, std::size_t{outputs} * config.vocabulary));
    if (config.logit_cap != 0) LW_TRY(cap_logits(launcher, logits, config.logit_cap));
    return sample(launcher,
                  {outputs, config.vocabulary, logits, space.candidates, space.pages, space.drawn, space.progress});
}

}  // namespace lanewise::llm
