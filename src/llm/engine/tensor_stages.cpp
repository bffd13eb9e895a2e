#include "llm/engine/kernels/tensor/attention.hpp"
#include "llm/engine/kernels/tensor/narrowing.hpp"
#include "llm/engine/stages.hpp"

namespace lanewise::llm {

using tensor::FloatVectors;

Result<void> TensorStages::start() {
    LW_TRY(Stages::start());
    return narrow_stream(norm_after(0));
}

Result<void> TensorStages::make_heads(std::size_t layer) {
    const DeviceLayer& own = weights_.layers[layer];
    const HeadLayout& heads = space_.heads;
    const bool is_fused = own.head_gains.size() == 0 && heads.format == CacheFormat::f16;
    std::uint32_t first_row = 0;
    for (const Linear& part : own.heads) {
        tensor::Product product = is_fused ? tensor_product(part, space_.queries, heads.heads * heads.stride())
                                           : tensor_product(part, space_.products, head_rows());
        if (is_fused) {
            product.epilogue = Epilogue::heads;
            product.rope = rope_of(layer);
            product.cache = space_.caches[layer];
            product.heads = heads;
            product.first_head = first_row / heads.size;
        } else {
            product.offset = first_row;
        }
        LW_TRY(multiply(launcher_, product));
        first_row += part.matrix.rows;
    }
    return is_fused ? Result<void>{} : place_products_as_heads(layer);
}

Result<void> TensorStages::finish_layer(std::size_t layer) {
    const DeviceLayer& own = weights_.layers[layer];
    const NormWeights& next = norm_after(layer + 1);
    LW_TRY(attend(layer));
    LW_TRY(multiply(launcher_, tensor_product(own.attention_output, space_.products, config_.width)));
    if (own.router) {
        LW_TRY(add_products(own.post_attention_gain, own.feed_forward_norm));
        LW_TRY(expert_block(own, *own.router, next));
        return narrow_stream(next);
    }
    LW_TRY(add_and_narrow(own.post_attention_gain, own.feed_forward_norm));

    const bool has_gate = hidden_epilogue() != Epilogue::gelu;
    tensor::Product hidden = tensor_product(own.hidden, space_.products, config_.hidden);
    if (has_gate) hidden.epilogue = hidden_epilogue();
    LW_TRY(multiply(launcher_, hidden));
    LW_TRY(narrow(launcher_, FloatVectors::plain(space_.products, config_.hidden), !has_gate, halves()));
    LW_TRY(multiply(launcher_, tensor_product(own.down, space_.products, config_.width)));
    return add_and_narrow(own.post_feed_forward_gain, next);
}

Result<void> TensorStages::make_logits() {
    return multiply(launcher_, tensor_product({weights_.output}, space_.logits, config_.vocabulary));
}

tensor::Product TensorStages::tensor_product(const Linear& linear, const BufferSlice<float>& output,
                                             std::uint32_t stride) const {
    return {.matrix = linear.matrix,
            .input = halves(),
            .bias = linear.bias,
            .output = output,
            .stride = stride,
            .progress = space_.progress,
            .exchange = space_.exchange};
}

Result<void> TensorStages::narrow_stream(const NormWeights& norm) {
    if (config_.norm == Norm::rms)
        return tensor::add_and_narrow(launcher_, {.epsilon = config_.norm_epsilon}, stream_before(norm), halves());
    return narrow(launcher_, FloatVectors::of_activations(space_.normed, config_.width), false, halves());
}

Result<void> TensorStages::add_and_narrow(const BufferSlice<float>& gain, const NormWeights& next) {
    if (config_.norm == Norm::rms)
        return tensor::add_and_narrow(launcher_, {space_.products, gain, config_.norm_epsilon}, stream_before(next),
                                      halves());
    LW_TRY(add_products(gain, next));
    return narrow_stream(next);
}

Result<void> TensorStages::attend(std::size_t layer) {
    const std::uint32_t splits = splits_of(layer);
    LW_TRY(attend_runs(attention_of(layer), splits));
    if (splits == 1) return {};
    return narrow(launcher_, FloatVectors::of_activations(space_.attended, config_.heads * config_.head_size), false,
                  halves());
}

}  // namespace lanewise::llm
