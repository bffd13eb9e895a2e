#include "llm/engine/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace lanewise::test {
namespace {

void add(Doubles& to, const Doubles& other) { std::ranges::transform(to, other, to.begin(), std::plus{}); }

Doubles apply(const llm::Affine& affine, const Doubles& x) {
    Doubles y = multiply(affine.weight, x);
    if (affine.bias) add(y, decoded_row(*affine.bias));
    return y;
}

Doubles normed(const llm::ModelConfig& config, const llm::Affine& norm, Doubles x) {
    const auto count = static_cast<double>(x.size());
    const double mean = config.norm == llm::Norm::layer ? std::reduce(x.begin(), x.end()) / count : 0;
    for (double& value : x) value -= mean;
    const double root = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / count + config.norm_epsilon);
    const Doubles gain = decoded_row(norm.weight);
    for (std::size_t i = 0; i < x.size(); ++i) x[i] *= gain[i] / root;
    if (norm.bias) add(x, decoded_row(*norm.bias));
    return x;
}

Doubles turned(const llm::ModelConfig& config, Doubles heads, std::uint32_t position) {
    if (!config.rope) return heads;
    const Doubles frequencies = llm::rope_frequencies(*config.rope, config.context);
    const bool adjacent = config.rope_pairing == llm::RopePairing::adjacent;
    for (std::size_t first = 0; first < heads.size(); first += config.head_size) {
        for (std::size_t pair = 0; pair < frequencies.size(); ++pair) {
            double& a = heads[first + (adjacent ? 2 * pair : pair)];
            double& b = heads[first + (adjacent ? 2 * pair + 1 : pair + config.head_size / 2)];
            const double angle = position * frequencies[pair];
            std::tie(a, b) =
                std::pair(a * std::cos(angle) - b * std::sin(angle), a * std::sin(angle) + b * std::cos(angle));
        }
    }
    return heads;
}

void attention_block(const llm::ModelConfig& config, const llm::LayerWeights& layer, std::vector<Doubles>& stream) {
    std::vector<std::vector<Doubles>> keys(config.kv_heads), values(config.kv_heads);
    for (std::uint32_t position = 0; position < stream.size(); ++position) {
        const Doubles x = normed(config, layer.attention_norm, stream[position]);
        const Doubles query = turned(config, apply(layer.query, x), position);
        const Doubles key = turned(config, apply(layer.key, x), position);
        const Doubles value = apply(layer.value, x);
        const auto head_of = [&](const Doubles& all, std::size_t head) {
            return std::span(all).subspan(head * config.head_size, config.head_size);
        };
        for (std::uint32_t head = 0; head < config.kv_heads; ++head) {
            keys[head].emplace_back(std::from_range, head_of(key, head));
            values[head].emplace_back(std::from_range, head_of(value, head));
        }
        Doubles joined;
        for (std::uint32_t head = 0; head < config.heads; ++head) {
            const std::uint32_t shared = head * config.kv_heads / config.heads;
            joined.append_range(
                attend_head(head_of(query, head), keys[shared], values[shared], config.attention_scale));
        }
        add(stream[position], apply(layer.attention_output, joined));
    }
}

void feed_forward_block(const llm::ModelConfig& config, const llm::LayerWeights& layer, Doubles& residual) {
    const Doubles x = normed(config, layer.feed_forward_norm, residual);
    const llm::FeedForward& block = layer.feed_forwards.front();
    Doubles hidden = apply(block.up, x);
    const Doubles gate = block.gate ? apply(*block.gate, x) : Doubles{};
    for (std::size_t i = 0; i < hidden.size(); ++i)
        hidden[i] = block.gate ? silu(gate[i]) * hidden[i] : gelu(hidden[i]);
    add(residual, apply(block.down, hidden));
}

}  // namespace

Doubles decoded_row(const llm::Tensor& tensor, std::uint32_t row) {
    std::vector<float> values(tensor.columns);
    formats::decode(tensor.type, tensor.row(row), values);
    return {values.begin(), values.end()};
}

Doubles multiply(const llm::Tensor& matrix, const Doubles& x) {
    Doubles y(matrix.rows);
    std::vector<float> weights(matrix.columns);
    for (std::uint32_t row = 0; row < matrix.rows; ++row) {
        formats::decode(matrix.type, matrix.row(row), weights);
        y[row] = std::transform_reduce(x.begin(), x.end(), weights.begin(), 0.0);
    }
    return y;
}

double silu(double x) { return x / (1 + std::exp(-x)); }

double gelu(double x) { return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))); }

Doubles attend_head(std::span<const double> query, const std::vector<Doubles>& keys, const std::vector<Doubles>& values,
                    double scale, double cap) {
    Doubles weights;
    for (const Doubles& key : keys) {
        const double score = std::inner_product(query.begin(), query.end(), key.begin(), 0.0) * scale;
        weights.push_back(cap != 0 ? cap * std::tanh(score / cap) : score);
    }
    const double top = std::ranges::max(weights);
    for (double& weight : weights) weight = std::exp(weight - top);
    const double total = std::reduce(weights.begin(), weights.end());
    Doubles mixed(query.size());
    for (std::size_t position = 0; position < weights.size(); ++position) {
        for (std::size_t i = 0; i < mixed.size(); ++i) mixed[i] += weights[position] / total * values[position][i];
    }
    return mixed;
}

Doubles reference_logits(const llm::Checkpoint& checkpoint, std::span<const std::uint32_t> tokens) {
    std::vector<Doubles> stream;
    for (std::uint32_t position = 0; position < tokens.size(); ++position) {
        stream.push_back(decoded_row(checkpoint.token_embedding, tokens[position]));
        if (checkpoint.position_embedding) add(stream.back(), decoded_row(*checkpoint.position_embedding, position));
    }
    for (const llm::LayerWeights& layer : checkpoint.layers) {
        attention_block(checkpoint.config, layer, stream);
        for (Doubles& residual : stream) feed_forward_block(checkpoint.config, layer, residual);
    }
    return multiply(checkpoint.output.value_or(checkpoint.token_embedding),
                    normed(checkpoint.config, checkpoint.output_norm, stream.back()));
}

double relative_error(std::span<const float> got, const Doubles& want) {
    if (got.size() != want.size()) return NAN;
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < want.size(); ++i) {
        error += (got[i] - want[i]) * (got[i] - want[i]);
        size += want[i] * want[i];
    }
    return std::sqrt(error / size);
}

}  // namespace lanewise::test
