#pragma once
// The stages of a pass over some tokens, each as its launches. Both kinds leave the same residual stream, queries and
// cache, so a pass may change from one to the other once a layer's heads are made.

#include "llm/engine/forward.hpp"
#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/kernels/product.hpp"
#include "llm/engine/kernels/projection.hpp"
#include "llm/engine/kernels/residual.hpp"
#include "llm/engine/kernels/tensor/product.hpp"

namespace lanewise::llm {

/// An RMS norm costs no launch: whatever writes the residual stream applies its gain, and whatever reads it divides.
/// With one token, what follows a product is fused into it wherever that needs only the row's own result.
class Stages {
public:
    /// For the pass's first `tokens.count` tokens.
    Stages(Launcher& launcher, const ModelConfig& config, const DeviceWeights& weights, const Workspace& space,
           const PassKind& kind, TokenSet tokens)
        : launcher_(launcher),
          config_(config),
          weights_(weights),
          space_(space),
          kind_(kind),
          count_(tokens.count),
          runs_(tokens.runs) {}

    Result<void> start();
    Result<void> make_heads(std::size_t layer);
    Result<void> finish_layer(std::size_t layer);
    Result<void> make_logits();

protected:
    /// The norm that follows the first `layers` layers.
    [[nodiscard]] const NormWeights& norm_after(std::size_t layers) const {
        return layers < weights_.layers.size() ? weights_.layers[layers].attention_norm : weights_.output_norm;
    }
    [[nodiscard]] ResidualStream stream_before(const NormWeights& norm) const {
        return {count_, config_.width, space_.residual, norm.gain, space_.normed};
    }
    [[nodiscard]] const Buffer<float>& rope_of(std::size_t layer) const {
        return config_.has_window_rope(layer) ? space_.window_rope : space_.rope;
    }
    [[nodiscard]] std::uint32_t head_rows() const { return (config_.heads + 2 * config_.kv_heads) * config_.head_size; }
    [[nodiscard]] Epilogue hidden_epilogue() const;
    [[nodiscard]] Attention attention_of(std::size_t layer) const;
    [[nodiscard]] tensor::HalfBatch halves() const { return {count_, space_.halves, space_.half_factors}; }

    /// Attention on tensor cores, which one token also uses when its context is long.
    [[nodiscard]] std::uint32_t splits_of(std::size_t layer) const;
    Result<void> attend_runs(const Attention& attention, std::uint32_t splits);

    /// Each of these starts from plain floats in the workspace's products. `gain` is that of a norm between the product
    /// and the sum, or empty.
    Result<void> place_products_as_heads(std::size_t layer);
    Result<void> add_products(const BufferSlice<float>& gain, const NormWeights& next);

    Result<void> expert_block(const DeviceLayer& layer, const Linear& router, const NormWeights& next);

    // NOLINTBEGIN(misc-non-private-member-variables-in-classes): both kinds of stages are made of these.
    Launcher& launcher_;
    const ModelConfig& config_;
    const DeviceWeights& weights_;
    const Workspace& space_;
    PassKind kind_;
    std::uint32_t count_, runs_;
    // NOLINTEND(misc-non-private-member-variables-in-classes)

private:
    struct Input {
        BufferSlice<float> activations;
        std::optional<float> rms_epsilon;
    };

    [[nodiscard]] Input normed() const;
    Result<void> finish_norm(const NormWeights& norm);
    [[nodiscard]] Result<Projection> fused(const Linear& linear, const Input& input, Epilogue epilogue,
                                           const BufferSlice<float>& output) const;
    [[nodiscard]] Product product_of(const Linear& linear, const Input& input, const BufferSlice<float>& output,
                                     std::uint32_t stride) const;
    /// Leaves each token's product as plain floats, from `token * stride + offset`.
    Result<void> store(const Linear& linear, const Input& input, const BufferSlice<float>& output, std::uint32_t stride,
                       std::uint32_t offset = 0);
    Result<void> add_to_residual(const Linear& linear, const BufferSlice<float>& input, const BufferSlice<float>& gain,
                                 const NormWeights& next);
    Result<void> feed_forward_block(const DeviceLayer& layer, const NormWeights& next);
};

/// A batch on tensor cores. Each product reads the workspace's halves, which the launch before it writes.
class TensorStages : Stages {
public:
    using Stages::Stages;

    Result<void> start();
    Result<void> make_heads(std::size_t layer);
    Result<void> finish_layer(std::size_t layer);
    Result<void> make_logits();

private:
    [[nodiscard]] tensor::Product tensor_product(const Linear& linear, const BufferSlice<float>& output,
                                                 std::uint32_t stride) const;
    /// Follows one of the other kind's stages, which has ended in `norm`.
    Result<void> narrow_stream(const NormWeights& norm);
    Result<void> add_and_narrow(const BufferSlice<float>& gain, const NormWeights& next);
    Result<void> attend(std::size_t layer);
};

}  // namespace lanewise::llm
