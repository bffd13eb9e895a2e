#include "llm/engine/weights/device_weights.hpp"

namespace lanewise::llm {
namespace {

using Rows = std::vector<SourceRow>;

Rows rows_of(const Affine& affine) { return rows_of(affine.weight, affine.bias); }

template <class T>
void append_alternately(std::vector<T>& to, std::span<const T> even, std::span<const T> odd) {
    for (std::size_t i = 0; i < even.size(); ++i) to.insert(to.end(), {even[i], odd[i]});
}

/// Scores do not depend on the order of a head's elements, so long as queries and keys agree on it.
template <class T>
std::vector<T> with_adjacent_pairs(std::vector<T> heads, const ModelConfig& config) {
    if (!config.rope || config.rope_pairing == RopePairing::adjacent) return heads;
    std::vector<T> paired;
    const std::size_t pairs = config.rope->turned / 2;
    for (std::size_t first = 0; first < heads.size(); first += config.head_size) {
        const auto head = std::span<const T>(heads).subspan(first, config.head_size);
        append_alternately(paired, head.first(pairs), head.subspan(pairs, pairs));
        paired.append_range(head.subspan(2 * pairs));
    }
    return paired;
}

Result<std::vector<Linear>> pack_heads(Packer& packer, const LayerWeights& layer, const ModelConfig& config) {
    std::vector<Linear> matrices;
    Rows run = with_adjacent_pairs(rows_of(layer.query), config);
    for (const Rows& next : {with_adjacent_pairs(rows_of(layer.key), config), rows_of(layer.value)}) {
        if (next.front().weight->type != run.front().weight->type) {
            matrices.push_back(LW_TRY(packer.add_linear(run)));
            run.clear();
        }
        run.insert(run.end(), next.begin(), next.end());
    }
    matrices.push_back(LW_TRY(packer.add_linear(run)));
    return matrices;
}

Rows hidden_rows(const FeedForward& block) {
    if (!block.gate) return rows_of(block.up);
    Rows rows;
    append_alternately<SourceRow>(rows, rows_of(*block.gate), rows_of(block.up));
    return rows;
}

Rows down_rows(const FeedForward& block) { return rows_of(block.down); }

Result<Linear> pack_feed_forward(Packer& packer, const LayerWeights& layer, Rows (*rows)(const FeedForward&)) {
    if (!layer.router) return packer.add_linear(rows(layer.feed_forwards.front()));
    std::vector<Rows> experts;
    experts.reserve(layer.feed_forwards.size());
    for (const FeedForward& expert : layer.feed_forwards) experts.push_back(rows(expert));
    return Linear{LW_TRY(packer.add_experts(experts))};
}

std::vector<float> gains_of(const Affine& norm, const ModelConfig& config) {
    std::vector<float> gains = norm.weight.decoded();
    for (float& gain : gains) gain += config.gain_offset;
    return gains;
}

Result<NormWeights> pack_norm(Packer& packer, const Affine& norm, const ModelConfig& config) {
    NormWeights packed;
    packed.gain = LW_TRY(packer.add_floats(gains_of(norm, config)));
    if (norm.bias) packed.bias = LW_TRY(packer.add_floats(*norm.bias, 1));
    return packed;
}

Result<DeviceLayer> pack_layer(Packer& packer, const LayerWeights& layer, const ModelConfig& config) {
    DeviceLayer packed;
    packed.attention_norm = LW_TRY(pack_norm(packer, layer.attention_norm, config));
    packed.heads = LW_TRY(pack_heads(packer, layer, config));
    if (layer.query_norm && layer.key_norm) {
        std::vector<float> gains = gains_of(*layer.query_norm, config);
        gains.append_range(gains_of(*layer.key_norm, config));
        packed.head_gains = LW_TRY(packer.add_floats(with_adjacent_pairs(gains, config)));
    }
    packed.attention_output = LW_TRY(packer.add_linear(rows_of(layer.attention_output)));
    packed.feed_forward_norm = LW_TRY(pack_norm(packer, layer.feed_forward_norm, config));
    if (layer.post_attention_norm && layer.post_feed_forward_norm) {
        packed.post_attention_gain = LW_TRY(packer.add_floats(gains_of(*layer.post_attention_norm, config)));
        packed.post_feed_forward_gain = LW_TRY(packer.add_floats(gains_of(*layer.post_feed_forward_norm, config)));
    }
    if (layer.router) packed.router = LW_TRY(packer.add_linear(rows_of(*layer.router)));
    packed.hidden = LW_TRY(pack_feed_forward(packer, layer, hidden_rows));
    packed.down = LW_TRY(pack_feed_forward(packer, layer, down_rows));
    return packed;
}

}  // namespace

Result<DeviceWeights> pack_weights(Packer& packer, const Checkpoint& checkpoint, std::uint32_t context,
                                   std::size_t max_embedding_bytes) {
    DeviceWeights weights;
    const Tensor& embedding = checkpoint.token_embedding;
    weights.token_embedding = checkpoint.output && embedding.bytes.size() > max_embedding_bytes
                                  ? LW_TRY(packer.add_host_matrix(embedding))
                                  : LW_TRY(packer.add_linear(rows_of(embedding))).matrix;
    if (checkpoint.position_embedding) {
        weights.position_embedding = LW_TRY(packer.add_floats(*checkpoint.position_embedding, context));
    }
    for (const LayerWeights& layer : checkpoint.layers) {
        weights.layers.push_back(LW_TRY(pack_layer(packer, layer, checkpoint.config)));
    }
    weights.output_norm = LW_TRY(pack_norm(packer, checkpoint.output_norm, checkpoint.config));
    weights.output =
        checkpoint.output ? LW_TRY(packer.add_linear(rows_of(*checkpoint.output))).matrix : weights.token_embedding;
    return weights;
}

}  // namespace lanewise::llm
