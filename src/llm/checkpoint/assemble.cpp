#include "llm/checkpoint/assemble.hpp"

#include "llm/checkpoint/tensor_stock.hpp"
#include "llm/checkpoint/transpose.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

/// Some of a projection's outputs.
Affine outputs_of(Affine whole, std::uint32_t first, std::uint32_t count) {
    Tensor& weight = whole.weight;
    const std::size_t row_bytes = weight.row(0).size();
    weight.bytes = weight.bytes.subspan(first * row_bytes, count * row_bytes);
    weight.rows = count;
    if (whole.bias) {
        const std::size_t value_bytes = formats::layout_of(whole.bias->type).block_bytes;
        whole.bias->bytes = whole.bias->bytes.subspan(first * value_bytes, count * value_bytes);
        whole.bias->columns = count;
    }
    return whole;
}

enum class Pass : std::uint8_t { check, build };

class Assembler {
public:
    Assembler(const Blueprint& blueprint, TensorStock stock, std::string_view file, Pass pass)
        : blueprint_(blueprint),
          config_(blueprint.config),
          names_(blueprint.names),
          stock_(std::move(stock)),
          file_(file),
          pass_(pass) {}

    Result<Checkpoint> run() && {
        model_.config = config_;
        LW_TRY(take_embeddings());
        for (std::uint32_t layer = 0; layer < config_.layers; ++layer) {
            model_.layers.push_back(LW_TRY(take_layer(text("{}{}.", names_.layer_prefix, layer))));
        }
        model_.output_norm = LW_TRY(take_norm("", names_.output_norm, config_.width));
        LW_TRY(stock_.check_all_taken());
        return std::move(model_);
    }

private:
    Result<void> take_embeddings() {
        const std::string input = text("{}.weight", names_.token_embedding);
        const std::string output = text("{}.weight", names_.output);
        // Of two tied matrices, a writer may have kept either.
        const bool only_output = blueprint_.tied == true && !stock_.has(input) && stock_.has(output);
        model_.token_embedding = LW_TRY(stock_.take(only_output ? output : input, config_.vocabulary, config_.width));
        if (stock_.has(output) || blueprint_.tied == false) {
            model_.output = LW_TRY(stock_.take(output, config_.vocabulary, config_.width));
            if (pass_ == Pass::build && blueprint_.tied == true && model_.output->type == model_.token_embedding.type &&
                std::ranges::equal(model_.output->bytes, model_.token_embedding.bytes)) {
                model_.output.reset();
            }
        }
        if (blueprint_.learned_positions) {
            const std::string name = text("{}.weight", names_.position_embedding);
            model_.position_embedding = LW_TRY(stock_.take(name, config_.context, config_.width));
        }
        return {};
    }

    Result<LayerWeights> take_layer(std::string_view prefix) {
        const Family& family = *blueprint_.family;
        LayerWeights layer;
        layer.attention_norm = LW_TRY(take_norm(prefix, names_.attention_norm, config_.width));
        LW_TRY(take_attention(prefix, layer));
        if (family.has_head_norms) {
            layer.query_norm = LW_TRY(take_norm(prefix, names_.query_norm, config_.head_size));
            layer.key_norm = LW_TRY(take_norm(prefix, names_.key_norm, config_.head_size));
        }
        layer.feed_forward_norm = LW_TRY(take_norm(prefix, names_.feed_forward_norm, config_.width));
        if (family.has_post_norms) {
            layer.post_attention_norm = LW_TRY(take_norm(prefix, names_.post_attention_norm, config_.width));
            layer.post_feed_forward_norm = LW_TRY(take_norm(prefix, names_.post_feed_forward_norm, config_.width));
        }
        if (!family.has_experts) {
            layer.feed_forwards.push_back(
                LW_TRY(take_feed_forward(prefix, names_.feed_forward, blueprint_.feed_forward_biases)));
            return layer;
        }
        layer.router =
            LW_TRY(take_projection(prefix, names_.router, config_.experts, config_.width, Presence::forbidden));
        layer.feed_forwards = LW_TRY(take_experts(prefix));
        return layer;
    }

    Result<FeedForward> take_feed_forward(std::string_view prefix, const FeedForwardNames& names, Presence biases) {
        const std::uint32_t hidden = config_.hidden;
        const auto has = [&](std::string_view name) { return stock_.has(text("{}{}.weight", prefix, name)); };
        FeedForward block;
        if (!has(names.gate) && has(names.fused)) {
            const Affine fused =
                LW_TRY(take_projection(prefix, names.fused, 2 * hidden, config_.width, Presence::forbidden));
            block = {outputs_of(fused, 0, hidden), outputs_of(fused, hidden, hidden)};
        } else {
            if (config_.activation != Activation::gelu_tanh) {
                block.gate = LW_TRY(take_projection(prefix, names.gate, hidden, config_.width, biases));
            }
            block.up = LW_TRY(take_projection(prefix, names.up, hidden, config_.width, biases));
        }
        block.down = LW_TRY(take_projection(prefix, names.down, config_.width, hidden, biases));
        return block;
    }

    Result<std::vector<FeedForward>> take_experts(std::string_view prefix) {
        const FeedForwardNames& stacked = names_.stacked_experts;
        if (names_.expert_prefix.empty() || stock_.has(text("{}{}", prefix, stacked.down)))
            return take_stacks(prefix, stacked);
        std::vector<FeedForward> experts;
        for (std::uint32_t expert = 0; expert < config_.experts; ++expert) {
            const std::string own = text("{}{}{}.", prefix, names_.expert_prefix, expert);
            experts.push_back(LW_TRY(take_feed_forward(own, names_.expert, Presence::forbidden)));
        }
        return experts;
    }

    Result<std::vector<FeedForward>> take_stacks(std::string_view prefix, const FeedForwardNames& names) {
        const auto stack = [&](std::string_view name, std::uint32_t rows, std::uint32_t columns) -> Result<Affine> {
            return Affine{LW_TRY(stock_.take_stack(text("{}{}", prefix, name), config_.experts, rows, columns))};
        };
        const std::uint32_t hidden = config_.hidden;
        const bool is_fused = names.gate.empty() || stock_.has(text("{}{}", prefix, names.fused));
        const std::uint32_t stride = is_fused ? 2 * hidden : hidden;
        const Affine gates = LW_TRY(stack(is_fused ? names.fused : names.gate, stride, config_.width));
        const Affine ups = is_fused ? gates : LW_TRY(stack(names.up, hidden, config_.width));
        const Affine downs = LW_TRY(stack(names.down, config_.width, hidden));
        std::vector<FeedForward> experts;
        experts.reserve(config_.experts);
        for (std::uint32_t expert = 0; expert < config_.experts; ++expert) {
            experts.push_back({outputs_of(gates, expert * stride, hidden),
                               outputs_of(ups, expert * stride + stride - hidden, hidden),
                               outputs_of(downs, expert * config_.width, config_.width)});
        }
        return experts;
    }

    Result<void> take_attention(std::string_view prefix, LayerWeights& layer) {
        const auto projection = [&](std::string_view name, std::uint32_t outputs, std::uint32_t inputs) {
            return take_projection(prefix, name, outputs, inputs, blueprint_.attention_biases);
        };
        const std::uint32_t queries = config_.heads * config_.head_size;
        const std::uint32_t keys = config_.kv_heads * config_.head_size;
        if (names_.query.empty() ||
            (!names_.fused_attention.empty() && stock_.has(text("{}{}.weight", prefix, names_.fused_attention)))) {
            const Affine fused = LW_TRY(projection(names_.fused_attention, queries + 2 * keys, config_.width));
            if (fused.bias) LW_TRY(require_floats(*fused.bias));
            layer.query = outputs_of(fused, 0, queries);
            layer.key = outputs_of(fused, queries, keys);
            layer.value = outputs_of(fused, queries + keys, keys);
        } else {
            layer.query = LW_TRY(projection(names_.query, queries, config_.width));
            layer.key = LW_TRY(projection(names_.key, keys, config_.width));
            layer.value = LW_TRY(projection(names_.value, keys, config_.width));
        }
        layer.attention_output = LW_TRY(projection(names_.attention_output, config_.width, queries));
        return {};
    }

    Result<Affine> take_norm(std::string_view prefix, std::string_view name, std::uint32_t size) {
        Affine norm{LW_TRY(stock_.take(text("{}{}.weight", prefix, name), 1, size))};
        norm.bias = LW_TRY(take_bias(prefix, name, size, blueprint_.norm_biases));
        return norm;
    }

    Result<Affine> take_projection(std::string_view prefix, std::string_view name, std::uint32_t outputs,
                                   std::uint32_t inputs, Presence bias) {
        const std::string weight = text("{}{}.weight", prefix, name);
        Affine projection{names_.transposed ? LW_TRY(take_transposed(weight, outputs, inputs))
                                            : LW_TRY(stock_.take(weight, outputs, inputs))};
        projection.bias = LW_TRY(take_bias(prefix, name, outputs, bias));
        return projection;
    }

    Result<Tensor> take_transposed(std::string_view name, std::uint32_t outputs, std::uint32_t inputs) {
        Tensor matrix = LW_TRY(stock_.take(name, inputs, outputs));
        LW_TRY(require_floats(matrix));
        if (pass_ == Pass::build) {
            const auto copy = transposed_copy(matrix);
            if (!copy) return failure(ErrorKind::out_of_memory, "{}: no memory to transpose '{}'", file_, matrix.name);
            matrix.bytes = {copy.get(), matrix.bytes.size()};
            model_.storage.push_back(copy);
        }
        std::swap(matrix.rows, matrix.columns);
        return matrix;
    }

    Result<std::optional<Tensor>> take_bias(std::string_view prefix, std::string_view name, std::uint32_t size,
                                            Presence presence) {
        const std::string bias = text("{}{}.bias", prefix, name);
        if (presence == Presence::forbidden || (presence == Presence::optional && !stock_.has(bias)))
            return std::nullopt;
        return LW_TRY(stock_.take(bias, 1, size));
    }

    /// Blocks of quantised values cannot be cut or reordered.
    [[nodiscard]] Result<void> require_floats(const Tensor& tensor) const {
        const formats::ElementLayout& layout = formats::layout_of(tensor.type);
        if (layout.block_values == 1) return {};
        return failure(ErrorKind::unsupported, "{}: tensor '{}' is {}, but must be F32, F16 or BF16", file_,
                       tensor.name, layout.name);
    }

    const Blueprint& blueprint_;
    const ModelConfig& config_;
    const TensorNames& names_;
    TensorStock stock_;
    std::string_view file_;
    Pass pass_;
    Checkpoint model_;
};

}  // namespace

Result<void> check_tensors(const Blueprint& blueprint, std::span<const formats::StoredTensor> tensors,
                           std::string_view file) {
    TensorStock stock = LW_TRY(TensorStock::create(tensors, blueprint.names, file));
    LW_TRY(Assembler(blueprint, std::move(stock), file, Pass::check).run());
    return {};
}

Result<Checkpoint> assemble(const Blueprint& blueprint, std::span<const formats::StoredTensor> tensors,
                            std::string_view file) {
    // A fault in the last layer is reported before the first is copied.
    LW_TRY(check_tensors(blueprint, tensors, file));
    TensorStock stock = LW_TRY(TensorStock::create(tensors, blueprint.names, file));
    return Assembler(blueprint, std::move(stock), file, Pass::build).run();
}

}  // namespace lanewise::llm
