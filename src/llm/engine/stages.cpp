#include "llm/engine/stages.hpp"

#include "llm/engine/kernels/finishing.hpp"

namespace lanewise::llm {
namespace {

/// A projection takes a vector's layout from the size of its buffer.
Result<BufferSlice<float>> first_vector(const BufferSlice<float>& batch, std::uint32_t width) {
    return batch.slice(0, ActivationLayout::for_values(width).floats());
}

}  // namespace

Result<void> Stages::start() {
    LW_TRY(embed(launcher_,
                 {weights_.token_embedding, config_.embedding_scale, weights_.position_embedding, space_.progress},
                 stream_before(norm_after(0))));
    return finish_norm(norm_after(0));
}

Result<void> Stages::make_heads(std::size_t layer) {
    const DeviceLayer& own = weights_.layers[layer];
    const bool is_fused = count_ == 1 && own.head_gains.size() == 0 && space_.heads.format != CacheFormat::q8;
    std::uint32_t first_row = 0;
    for (const Linear& part : own.heads) {
        if (is_fused) {
            Projection projection = LW_TRY(fused(part, normed(), Epilogue::heads, space_.queries));
            projection.state = space_.caches[layer];
            projection.table = rope_of(layer);
            projection.heads = space_.heads;
            projection.first_head = first_row / config_.head_size;
            LW_TRY(project(launcher_, projection));
        } else {
            LW_TRY(store(part, normed(), space_.products, head_rows(), first_row));
        }
        first_row += part.matrix.rows;
    }
    return is_fused ? Result<void>{} : place_products_as_heads(layer);
}

Result<void> Stages::finish_layer(std::size_t layer) {
    const DeviceLayer& own = weights_.layers[layer];
    const Attention attention = attention_of(layer);
    const bool suits_tensor_cores = attention.is_long && runs_ != 0 && space_.heads.format == CacheFormat::f16;
    LW_TRY(suits_tensor_cores ? attend_runs(attention, splits_of(layer)) : attend(launcher_, attention));
    LW_TRY(add_to_residual(own.attention_output, space_.attended, own.post_attention_gain, own.feed_forward_norm));
    return own.router ? expert_block(own, *own.router, norm_after(layer + 1))
                      : feed_forward_block(own, norm_after(layer + 1));
}

Result<void> Stages::make_logits() { return store({weights_.output}, normed(), space_.logits, config_.vocabulary); }

Epilogue Stages::hidden_epilogue() const {
    if (config_.activation == Activation::swiglu) return Epilogue::swiglu;
    return config_.activation == Activation::geglu ? Epilogue::geglu : Epilogue::gelu;
}

Attention Stages::attention_of(std::size_t layer) const {
    const std::uint32_t window = config_.window_of(layer);
    return {.layout = space_.heads,
            .scoring = {config_.attention_scale, config_.attention_cap, window},
            .count = count_,
            .queries = space_.queries,
            .cache = space_.caches[layer],
            .pages = space_.pages,
            .progress = space_.progress,
            .shares = space_.attention_shares,
            .output = space_.attended,
            // Many tokens fill a GPU without splitting their heads, and the scratch has no room for it.
            .is_long = kind_.seen(window) > long_context && count_ * attention_splits <= space_.share_count,
            .is_alone = kind_.all.count == 1};
}

std::uint32_t Stages::splits_of(std::size_t layer) const {
    return tensor::useful_splits(launcher_, space_.heads, runs_, count_, kind_.seen(config_.window_of(layer)),
                                 space_.share_count);
}

Result<void> Stages::attend_runs(const Attention& attention, std::uint32_t splits) {
    return tensor::attend(launcher_, attention, LW_TRY(space_.runs.slice(0, runs_)), splits, halves());
}

Result<void> Stages::place_products_as_heads(std::size_t layer) {
    return place_heads(launcher_,
                       {count_, space_.heads, space_.products, weights_.layers[layer].head_gains, config_.norm_epsilon,
                        rope_of(layer), space_.progress, space_.queries, space_.caches[layer]});
}

Result<void> Stages::add_products(const BufferSlice<float>& gain, const NormWeights& next) {
    LW_TRY(add(launcher_, {space_.products, gain, config_.norm_epsilon, 0, space_.routes}, stream_before(next)));
    return finish_norm(next);
}

Stages::Input Stages::normed() const {
    return {space_.normed, config_.norm == Norm::rms ? std::optional(config_.norm_epsilon) : std::nullopt};
}

Result<void> Stages::finish_norm(const NormWeights& norm) {
    if (config_.norm == Norm::rms) return {};
    return normalise(launcher_, stream_before(norm), norm.bias, config_.norm_epsilon);
}

Result<Projection> Stages::fused(const Linear& linear, const Input& input, Epilogue epilogue,
                                 const BufferSlice<float>& output) const {
    return Projection{.matrix = linear.matrix,
                      .input = LW_TRY(first_vector(input.activations, linear.matrix.columns)),
                      .rms_epsilon = input.rms_epsilon,
                      .bias = linear.bias,
                      .epilogue = epilogue,
                      .output = output,
                      .progress = space_.progress};
}

Product Stages::product_of(const Linear& linear, const Input& input, const BufferSlice<float>& output,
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

Result<void> Stages::store(const Linear& linear, const Input& input, const BufferSlice<float>& output,
                           std::uint32_t stride, std::uint32_t offset) {
    if (count_ == 1) {
        return project(launcher_,
                       LW_TRY(fused(linear, input, Epilogue::store, LW_TRY(output.slice(offset, linear.matrix.rows)))));
    }
    Product product = product_of(linear, input, output, stride);
    product.offset = offset;
    return multiply(launcher_, product);
}

Result<void> Stages::add_to_residual(const Linear& linear, const BufferSlice<float>& input,
                                     const BufferSlice<float>& gain, const NormWeights& next) {
    if (count_ != 1 || gain.size() != 0) {
        LW_TRY(store(linear, {input}, space_.products, config_.width));
        return add_products(gain, next);
    }
    Projection projection =
        LW_TRY(fused(linear, {input}, Epilogue::residual, LW_TRY(first_vector(space_.normed, config_.width))));
    projection.state = space_.residual;
    projection.table = next.gain;
    LW_TRY(project(launcher_, projection));
    return finish_norm(next);
}

Result<void> Stages::feed_forward_block(const DeviceLayer& layer, const NormWeights& next) {
    if (count_ == 1) {
        const auto hidden = LW_TRY(first_vector(space_.hidden, config_.hidden));
        LW_TRY(project(launcher_, LW_TRY(fused(layer.hidden, normed(), hidden_epilogue(), hidden))));
    } else {
        LW_TRY(store(layer.hidden, normed(), space_.products, layer.hidden.matrix.rows));
        LW_TRY(activate(launcher_, hidden_epilogue(), count_, config_.hidden, space_.products, space_.hidden));
    }
    return add_to_residual(layer.down, space_.hidden, layer.post_feed_forward_gain, next);
}

Result<void> Stages::expert_block(const DeviceLayer& layer, const Linear& router, const NormWeights& next) {
    const std::uint32_t active = config_.active_experts;
    LW_TRY(store(router, normed(), space_.products, config_.experts));
    LW_TRY(
        route(launcher_, {count_, config_.experts, active, config_.normalises_routes, space_.products, space_.routes}));

    Product hidden = product_of(layer.hidden, normed(), space_.products, layer.hidden.matrix.expert_rows);
    Product down = product_of(layer.down, {space_.hidden}, space_.products, config_.width);
    hidden.count = down.count = count_ * active;
    hidden.outputs_per_input = active;
    LW_TRY(multiply(launcher_, hidden));
    LW_TRY(activate(launcher_, hidden_epilogue(), hidden.count, config_.hidden, space_.products, space_.hidden));
    LW_TRY(multiply(launcher_, down));
    LW_TRY(
        add(launcher_, {.values = space_.products, .experts = active, .routes = space_.routes}, stream_before(next)));
    return finish_norm(next);
}

}  // namespace lanewise::llm
