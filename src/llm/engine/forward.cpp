#include "llm/engine/forward.hpp"

#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/kernels/projection.hpp"
#include "llm/engine/kernels/residual.hpp"
#include "llm/engine/kernels/sampling.hpp"

namespace lanewise::llm {
namespace {

/// An RMS norm costs no launch: whatever writes the residual stream applies its gain, and whatever reads it divides.
struct Pass {
    Launcher& launcher;
    const ModelConfig& config;
    const DeviceWeights& weights;
    const Workspace& space;
    PassKind kind;

    /// The norm that follows the first `layers` layers.
    [[nodiscard]] const NormWeights& norm_after(std::size_t layers) const {
        return layers < weights.layers.size() ? weights.layers[layers].attention_norm : weights.output_norm;
    }

    Result<void> finish_norm(const NormWeights& norm) const {
        if (config.norm == Norm::rms) return {};
        return normalise(launcher, {space.residual, norm.gain, norm.bias, config.norm_epsilon, space.normed});
    }

    [[nodiscard]] Projection from_normed(const Linear& linear, Epilogue epilogue,
                                         const BufferSlice<float>& output) const {
        return {.matrix = linear.matrix,
                .input = space.normed,
                .rms_epsilon = config.norm == Norm::rms ? std::optional(config.norm_epsilon) : std::nullopt,
                .bias = linear.bias,
                .epilogue = epilogue,
                .output = output,
                .progress = space.progress};
    }

    Result<void> add_to_residual(const Linear& linear, const BufferSlice<float>& input, const NormWeights& next) const {
        LW_TRY(project(launcher, {.matrix = linear.matrix,
                                  .input = input,
                                  .bias = linear.bias,
                                  .epilogue = Epilogue::residual,
                                  .output = space.normed,
                                  .state = space.residual,
                                  .table = next.gain,
                                  .progress = space.progress}));
        return finish_norm(next);
    }

    Result<void> attention_block(const DeviceLayer& layer, const BufferSlice<float>& cache) const {
        std::uint32_t first_head = 0;
        for (const Linear& part : layer.heads) {
            Projection projection = from_normed(part, Epilogue::heads, space.queries);
            projection.state = cache;
            projection.table = space.rope;
            projection.heads = space.heads;
            projection.first_head = first_head;
            LW_TRY(project(launcher, projection));
            first_head += part.matrix.rows / config.head_size;
        }
        LW_TRY(attend(launcher, {space.heads, space.queries, cache, space.progress, space.attention_shares,
                                 space.attended, kind.long_context}));
        return add_to_residual(layer.attention_output, space.attended, layer.feed_forward_norm);
    }

    Result<void> feed_forward_block(const DeviceLayer& layer, const NormWeights& next) const {
        const Epilogue activation = config.activation == Activation::swiglu ? Epilogue::swiglu : Epilogue::gelu;
        LW_TRY(project(launcher, from_normed(layer.hidden, activation, space.hidden)));
        return add_to_residual(layer.down, space.hidden, next);
    }

    Result<void> issue() const {
        LW_TRY(embed(launcher, {weights.token_embedding, weights.position_embedding, space.tokens, space.progress,
                                norm_after(0).gain, space.residual, space.normed}));
        LW_TRY(finish_norm(norm_after(0)));
        for (std::size_t index = 0; index < weights.layers.size(); ++index) {
            LW_TRY(attention_block(weights.layers[index], space.caches[index]));
            LW_TRY(feed_forward_block(weights.layers[index], norm_after(index + 1)));
        }
        if (!kind.samples) return advance(launcher, space.progress);
        LW_TRY(project(launcher, from_normed({weights.output}, Epilogue::store, space.logits)));
        return sample(launcher, {space.logits, space.candidates, space.tokens, space.progress});
    }
};

}  // namespace

Result<void> issue_pass(Launcher& launcher, const ModelConfig& config, const DeviceWeights& weights,
                        const Workspace& space, PassKind kind) {
    return Pass{launcher, config, weights, space, kind}.issue();
}

}  // namespace lanewise::llm
