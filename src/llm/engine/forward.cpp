#include "llm/engine/forward.hpp"

#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/kernels/finishing.hpp"
#include "llm/engine/kernels/product.hpp"
#include "llm/engine/kernels/projection.hpp"
#include "llm/engine/kernels/residual.hpp"
#include "llm/engine/kernels/sampling.hpp"

namespace lanewise::llm {
namespace {

Epilogue epilogue_of(Activation activation) {
    if (activation == Activation::swiglu) return Epilogue::swiglu;
    return activation == Activation::geglu ? Epilogue::geglu : Epilogue::gelu;
}

/// An RMS norm costs no launch: whatever writes the residual stream applies its gain, and whatever reads it divides.
/// With one token, what follows a product is fused into it wherever that needs only the row's own result.
class Pass {
public:
    Pass(Launcher& launcher, const ModelConfig& config, const DeviceWeights& weights, const Workspace& space,
         PassKind kind)
        : launcher_(launcher), config_(config), weights_(weights), space_(space), kind_(kind), count_(kind.tokens) {}

    Result<void> issue() {
        LW_TRY(embed(launcher_,
                     {weights_.token_embedding, config_.embedding_scale, weights_.position_embedding, space_.progress},
                     stream_before(norm_after(0))));
        LW_TRY(finish_norm(norm_after(0)));
        for (std::size_t index = 0; index < weights_.layers.size(); ++index) {
            const DeviceLayer& layer = weights_.layers[index];
            LW_TRY(make_heads(index));
            // Beyond the last layer's keys and values, only the outputs matter.
            if (index + 1 == weights_.layers.size()) count_ = kind_.outputs;
            if (count_ == 0) return {};
            LW_TRY(attention_block(index));
            LW_TRY(layer.router ? expert_block(layer, *layer.router, norm_after(index + 1))
                                : feed_forward_block(layer, norm_after(index + 1)));
        }
        const auto logits = LW_TRY(space_.logits.slice(0, std::size_t{count_} * config_.vocabulary));
        LW_TRY(store({weights_.output}, normed(), logits, config_.vocabulary));
        if (config_.logit_cap != 0) LW_TRY(cap_logits(launcher_, logits, config_.logit_cap));
        return sample(launcher_, {count_, config_.vocabulary, logits, space_.candidates, space_.pages, space_.drawn,
                                  space_.progress});
    }

private:
    struct Input {
        BufferSlice<float> activations;
        std::optional<float> rms_epsilon;
    };

    [[nodiscard]] Input normed() const {
        return {space_.normed, config_.norm == Norm::rms ? std::optional(config_.norm_epsilon) : std::nullopt};
    }

    /// The norm that follows the first `layers` layers.
    [[nodiscard]] const NormWeights& norm_after(std::size_t layers) const {
        return layers < weights_.layers.size() ? weights_.layers[layers].attention_norm : weights_.output_norm;
    }

    [[nodiscard]] ResidualStream stream_before(const NormWeights& norm) const {
        return {count_, config_.width, space_.residual, norm.gain, space_.normed};
    }

    Result<void> finish_norm(const NormWeights& norm) {
        if (config_.norm == Norm::rms) return {};
        return normalise(launcher_, stream_before(norm), norm.bias, config_.norm_epsilon);
    }

    /// A projection takes a vector's layout from the size of its buffer.
    static Result<BufferSlice<float>> first_vector(const BufferSlice<float>& batch, std::uint32_t width) {
        return batch.slice(0, ActivationLayout::for_values(width).floats());
    }

    [[nodiscard]] Result<Projection> fused(const Linear& linear, const Input& input, Epilogue epilogue,
                                           const BufferSlice<float>& output) const {
        return Projection{.matrix = linear.matrix,
                          .input = LW_TRY(first_vector(input.activations, linear.matrix.columns)),
                          .rms_epsilon = input.rms_epsilon,
                          .bias = linear.bias,
                          .epilogue = epilogue,
                          .output = output,
                          .progress = space_.progress};
    }

    [[nodiscard]] Product product_of(const Linear& linear, const Input& input, const BufferSlice<float>& output,
                                     std::uint32_t stride) const {
        return {.matrix = linear.matrix,
                .count = count_,
                .input = input.activations,
                .rms_epsilon = input.rms_epsilon,
                .bias = linear.bias,
                .output = output,
                .stride = stride,
                .routes = space_.routes};
    }

    /// Leaves each token's product as plain floats, from `token * stride + offset`.
    Result<void> store(const Linear& linear, const Input& input, const BufferSlice<float>& output, std::uint32_t stride,
                       std::uint32_t offset = 0) {
        if (count_ == 1) {
            return project(launcher_, LW_TRY(fused(linear, input, Epilogue::store,
                                                   LW_TRY(output.slice(offset, linear.matrix.rows)))));
        }
        Product product = product_of(linear, input, output, stride);
        product.offset = offset;
        return multiply(launcher_, product);
    }

    /// `gain` is that of a norm between the product and the sum, or empty.
    Result<void> add_to_residual(const Linear& linear, const BufferSlice<float>& input, const BufferSlice<float>& gain,
                                 const NormWeights& next) {
        if (count_ == 1 && gain.size() == 0) {
            Projection projection =
                LW_TRY(fused(linear, {input}, Epilogue::residual, LW_TRY(first_vector(space_.normed, config_.width))));
            projection.state = space_.residual;
            projection.table = next.gain;
            LW_TRY(project(launcher_, projection));
        } else {
            LW_TRY(store(linear, {input}, space_.products, config_.width));
            LW_TRY(
                add(launcher_, {space_.products, gain, config_.norm_epsilon, 0, space_.routes}, stream_before(next)));
        }
        return finish_norm(next);
    }

    Result<void> make_heads(std::size_t index) {
        const DeviceLayer& layer = weights_.layers[index];
        const BufferSlice<float>& rope = config_.has_window_rope(index) ? space_.window_rope : space_.rope;
        const bool is_fused = count_ == 1 && layer.head_gains.size() == 0 && space_.heads.format != CacheFormat::q8;
        const std::uint32_t all_rows = (config_.heads + 2 * config_.kv_heads) * config_.head_size;
        std::uint32_t first_row = 0;
        for (const Linear& part : layer.heads) {
            if (is_fused) {
                Projection projection = LW_TRY(fused(part, normed(), Epilogue::heads, space_.queries));
                projection.state = space_.caches[index];
                projection.table = rope;
                projection.heads = space_.heads;
                projection.first_head = first_row / config_.head_size;
                LW_TRY(project(launcher_, projection));
            } else {
                LW_TRY(store(part, normed(), space_.products, all_rows, first_row));
            }
            first_row += part.matrix.rows;
        }
        if (is_fused) return {};
        return place_heads(launcher_, {count_, space_.heads, space_.products, layer.head_gains, config_.norm_epsilon,
                                       rope, space_.progress, space_.queries, space_.caches[index]});
    }

    Result<void> attention_block(std::size_t index) {
        const DeviceLayer& layer = weights_.layers[index];
        const std::uint32_t window = config_.window_of(index);
        LW_TRY(attend(launcher_, {.layout = space_.heads,
                                  .scoring = {config_.attention_scale, config_.attention_cap, window},
                                  .count = count_,
                                  .queries = space_.queries,
                                  .cache = space_.caches[index],
                                  .pages = space_.pages,
                                  .progress = space_.progress,
                                  .shares = space_.attention_shares,
                                  .output = space_.attended,
                                  .is_long = kind_.long_context && (window == 0 || window > long_context),
                                  .is_alone = kind_.tokens == 1}));
        return add_to_residual(layer.attention_output, space_.attended, layer.post_attention_gain,
                               layer.feed_forward_norm);
    }

    Result<void> feed_forward_block(const DeviceLayer& layer, const NormWeights& next) {
        const Epilogue function = epilogue_of(config_.activation);
        if (count_ == 1) {
            const auto hidden = LW_TRY(first_vector(space_.hidden, config_.hidden));
            LW_TRY(project(launcher_, LW_TRY(fused(layer.hidden, normed(), function, hidden))));
        } else {
            LW_TRY(store(layer.hidden, normed(), space_.products, layer.hidden.matrix.rows));
            LW_TRY(activate(launcher_, function, count_, config_.hidden, space_.products, space_.hidden));
        }
        return add_to_residual(layer.down, space_.hidden, layer.post_feed_forward_gain, next);
    }

    Result<void> expert_block(const DeviceLayer& layer, const Linear& router, const NormWeights& next) {
        const std::uint32_t active = config_.active_experts;
        LW_TRY(store(router, normed(), space_.products, config_.experts));
        LW_TRY(route(launcher_,
                     {count_, config_.experts, active, config_.normalises_routes, space_.products, space_.routes}));

        Product hidden = product_of(layer.hidden, normed(), space_.products, layer.hidden.matrix.expert_rows);
        Product down = product_of(layer.down, {space_.hidden}, space_.products, config_.width);
        hidden.count = down.count = count_ * active;
        hidden.outputs_per_input = active;
        LW_TRY(multiply(launcher_, hidden));
        LW_TRY(activate(launcher_, epilogue_of(config_.activation), hidden.count, config_.hidden, space_.products,
                        space_.hidden));
        LW_TRY(multiply(launcher_, down));
        LW_TRY(add(launcher_, {.values = space_.products, .experts = active, .routes = space_.routes},
                   stream_before(next)));
        return finish_norm(next);
    }

    Launcher& launcher_;
    const ModelConfig& config_;
    const DeviceWeights& weights_;
    const Workspace& space_;
    PassKind kind_;
    std::uint32_t count_;  ///< The tokens that the next launch takes.
};

}  // namespace

Result<void> issue_pass(Launcher& launcher, const ModelConfig& config, const DeviceWeights& weights,
                        const Workspace& space, PassKind kind) {
    return Pass(launcher, config, weights, space, kind).issue();
}

}  // namespace lanewise::llm
