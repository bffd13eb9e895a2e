#include "llm/engine/weights/device_weights.hpp"

namespace lanewise::llm {
namespace {

using Rows = std::vector<SourceRow>;

Rows rows_of(const Affine& affine) { return rows_of(affine.weight, affine.bias); }

void append_alternately(Rows& to, std::span<const SourceRow> even, std::span<const SourceRow> odd) {
    for (std::size_t i = 0; i < even.size(); ++i) to.insert(to.end(), {even[i], odd[i]});
}

/// Scores do not depend on the order of a head's elements, so long as queries and keys agree on it.
Rows with_adjacent_pairs(Rows rows, const ModelConfig& config) {
    if (config.rope_pairing == RopePairing::adjacent) return rows;
    Rows paired;
    const std::size_t half = config.head_size / 2;
    for (std::size_t first = 0; first < rows.size(); first += config.head_size) {
        append_alternately(paired, {&rows[first], half}, {&rows[first + half], half});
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

Rows hidden_rows(const LayerWeights& layer) {
    if (!layer.gate) return rows_of(layer.up);
    Rows rows;
    append_alternately(rows, rows_of(*layer.gate), rows_of(layer.up));
    return rows;
}

Result<NormWeights> pack_norm(Packer& packer, const Affine& norm) {
    NormWeights packed;
    packed.gain = LW_TRY(packer.add_floats(norm.weight));
    if (norm.bias) packed.bias = LW_TRY(packer.add_floats(*norm.bias));
    return packed;
}

Result<DeviceLayer> pack_layer(Packer& packer, const LayerWeights& layer, const ModelConfig& config) {
    DeviceLayer packed;
    packed.attention_norm = LW_TRY(pack_norm(packer, layer.attention_norm));
    packed.heads = LW_TRY(pack_heads(packer, layer, config));
    packed.attention_output = LW_TRY(packer.add_linear(rows_of(layer.attention_output)));
    packed.feed_forward_norm = LW_TRY(pack_norm(packer, layer.feed_forward_norm));
    packed.hidden = LW_TRY(packer.add_linear(hidden_rows(layer)));
    packed.down = LW_TRY(packer.add_linear(rows_of(layer.down)));
    return packed;
}

}  // namespace

Result<DeviceWeights> pack_weights(Packer& packer, const Checkpoint& checkpoint, std::uint32_t context) {
    DeviceWeights weights;
    weights.token_embedding = LW_TRY(packer.add_linear(rows_of(checkpoint.token_embedding))).matrix;
    if (checkpoint.position_embedding) {
        weights.position_embedding = LW_TRY(packer.add_floats(*checkpoint.position_embedding, context));
    }
    for (const LayerWeights& layer : checkpoint.layers) {
        weights.layers.push_back(LW_TRY(pack_layer(packer, layer, checkpoint.config)));
    }
    weights.output_norm = LW_TRY(pack_norm(packer, checkpoint.output_norm));
    weights.output =
        checkpoint.output ? LW_TRY(packer.add_linear(rows_of(*checkpoint.output))).matrix : weights.token_embedding;
    return weights;
}

}  // namespace lanewise::llm
