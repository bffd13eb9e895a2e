#include "llm/quantise/draft.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

/// Some of a matrix's rows, and what happens to them on the way.
struct Part {
    const Affine* affine;
    float scale = 1;
    /// Where not 0, the size of heads whose two halves are dealt out into pairs.
    std::uint32_t paired_head = 0;

    [[nodiscard]] std::uint32_t source_row(std::uint32_t row) const {
        if (paired_head == 0) return row;
        const std::uint32_t element = row % paired_head;
        return row - element + element % 2 * (paired_head / 2) + element / 2;
    }
};

class TensorLister {
public:
    TensorLister(const Family& family, const Checkpoint& checkpoint)
        : family_(family), checkpoint_(checkpoint), config_(checkpoint.config) {}

    std::vector<DraftTensor> run() && {
        add_table(gguf_names.token_embedding, checkpoint_.token_embedding);
        if (checkpoint_.position_embedding) add_table(gguf_names.position_embedding, *checkpoint_.position_embedding);
        if (config_.rope) add_rope(*config_.rope);
        for (std::size_t layer = 0; layer < checkpoint_.layers.size(); ++layer) {
            prefix_ = text("{}{}.", gguf_names.layer_prefix, layer);
            add_attention(checkpoint_.layers[layer]);
            add_feed_forward(checkpoint_.layers[layer]);
        }
        prefix_.clear();
        add_norm(gguf_names.output_norm, checkpoint_.output_norm);
        if (checkpoint_.output) add_table(gguf_names.output, *checkpoint_.output);
        return std::move(tensors_);
    }

private:
    void add_vector(std::string name, std::vector<float> values) {
        const std::uint64_t size = values.size();
        tensors_.push_back({std::move(name), {size}, [values = std::move(values)](std::uint64_t, std::span<float> row) {
                                std::ranges::copy(values, row.begin());
                            }});
    }

    void add_table(std::string_view name, const Tensor& table) {
        tensors_.push_back({text("{}.weight", name),
                            {table.rows, table.columns},
                            [&table](std::uint64_t row, std::span<float> values) {
                                formats::decode(table.type, table.row(static_cast<std::uint32_t>(row)), values);
                            }});
    }

    void add_rope(const RopeSettings& rope) {
        if (rope.when_long) {
            add_vector(std::string(gguf_short_factors), rope.pair_factors);
            add_vector(std::string(gguf_long_factors), rope.when_long->pair_factors);
        } else if (rope.llama3) {
            const auto plain = rope_frequencies({.turned = rope.turned, .theta = rope.theta}, config_.context);
            const auto scaled =
                rope_frequencies({.turned = rope.turned, .theta = rope.theta, .llama3 = rope.llama3}, config_.context);
            std::vector<float> factors(plain.size());
            std::ranges::transform(plain, scaled, factors.begin(),
                                   [](double a, double b) { return static_cast<float>(a / b); });
            add_vector(std::string(gguf_pair_factors), std::move(factors));
        }
    }

    void add_norm(std::string_view name, const std::optional<Affine>& norm, float scale = 1) {
        if (!norm) return;
        std::vector<float> gains = norm->weight.decoded();
        for (float& gain : gains) gain = (gain + config_.gain_offset) * scale;
        add_vector(text("{}{}.weight", prefix_, name), std::move(gains));
        if (norm->bias) add_vector(text("{}{}.bias", prefix_, name), norm->bias->decoded());
    }

    /// The parts' rows follow each other.
    DraftTensor& add_rows(std::string name, const std::vector<Part>& parts) {
        std::uint64_t rows = 0;
        for (const Part& part : parts) rows += part.affine->weight.rows;
        const auto read_row = [parts](std::uint64_t row, std::span<float> values) {
            auto part = parts.begin();
            for (; row >= part->affine->weight.rows; ++part) row -= part->affine->weight.rows;
            const Tensor& weight = part->affine->weight;
            formats::decode(weight.type, weight.row(part->source_row(static_cast<std::uint32_t>(row))), values);
            for (float& value : values) value *= part->scale;
        };
        return tensors_.emplace_back(std::move(name),
                                     std::vector<std::uint64_t>{rows, parts.front().affine->weight.columns}, read_row);
    }

    void add_projection(std::string_view name, const std::vector<Part>& parts) {
        add_rows(text("{}{}.weight", prefix_, name), parts);
        if (std::ranges::none_of(parts, [](const Part& part) { return part.affine->bias.has_value(); })) return;
        std::vector<float> biases;
        for (const Part& part : parts) {
            const auto& [weight, bias] = *part.affine;
            const std::vector<float> own = bias ? bias->decoded() : std::vector<float>(weight.rows);
            for (std::uint32_t row = 0; row < weight.rows; ++row)
                biases.push_back(own[part.source_row(row)] * part.scale);
        }
        add_vector(text("{}{}.bias", prefix_, name), std::move(biases));
    }

    void add_attention(const LayerWeights& layer) {
        // GGUF has no key for the scores' scale, so the queries make up for any difference.
        const float scale = config_.attention_scale / assumed_in_gguf(family_, config_).attention_scale;
        const bool needs_pairs = config_.rope && config_.rope_pairing != family_.gguf_rope_pairing;
        const Part query{.affine = &layer.query,
                         .scale = layer.query_norm ? 1 : scale,
                         .paired_head = needs_pairs ? config_.head_size : 0};
        const Part key{.affine = &layer.key, .paired_head = query.paired_head};
        add_norm(gguf_names.attention_norm, layer.attention_norm);
        if (family_.is_fused_in_gguf) {
            add_projection(gguf_names.fused_attention, {query, key, {&layer.value}});
        } else {
            add_projection(gguf_names.query, {query});
            add_projection(gguf_names.key, {key});
            add_projection(gguf_names.value, {{&layer.value}});
        }
        add_norm(gguf_names.query_norm, layer.query_norm, scale);
        add_norm(gguf_names.key_norm, layer.key_norm);
        add_projection(gguf_names.attention_output, {{&layer.attention_output}});
        add_norm(gguf_names.post_attention_norm, layer.post_attention_norm);
    }

    void add_feed_forward(const LayerWeights& layer) {
        std::vector<Part> gates, ups, downs;
        for (const FeedForward& block : layer.feed_forwards) {
            if (block.gate) (family_.is_fused_in_gguf ? ups : gates).push_back({&*block.gate});
            ups.push_back({&block.up});
            downs.push_back({&block.down});
        }
        add_norm(gguf_names.feed_forward_norm, layer.feed_forward_norm);
        if (layer.router) add_projection(gguf_names.router, {{&*layer.router}});
        const FeedForwardNames& names = layer.router ? gguf_names.stacked_experts : gguf_names.feed_forward;
        for (const auto& [name, parts] :
             {std::pair(names.gate, gates), std::pair(names.up, ups), std::pair(names.down, downs)}) {
            if (layer.router) {
                std::vector<std::uint64_t>& shape = add_rows(text("{}{}", prefix_, name), parts).shape;
                shape = {config_.experts, shape[0] / config_.experts, shape[1]};
            } else if (!parts.empty()) {
                add_projection(name, parts);
            }
        }
        add_norm(gguf_names.post_feed_forward_norm, layer.post_feed_forward_norm);
    }

    const Family& family_;
    const Checkpoint& checkpoint_;
    const ModelConfig& config_;
    std::string prefix_;
    std::vector<DraftTensor> tensors_;
};

}  // namespace

std::vector<DraftTensor> gguf_tensors(const Family& family, const Checkpoint& checkpoint) {
    return TensorLister(family, checkpoint).run();
}

}  // namespace lanewise::llm
