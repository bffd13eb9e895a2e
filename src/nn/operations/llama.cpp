#include <lanewise/nn/llama.hpp>

#include "formats/atomic_file.hpp"
#include "message/message.hpp"
#include "nn/graph/state.hpp"

#include <lanewise/nn/layers.hpp>
#include <lanewise/nn/weights.hpp>

namespace lanewise::nn {

Tensor llama(const Tensor& tokens, const LlamaShape& shape) {
    const Graph graph = LW_TRY(tokens.graph());
    const Shape given = tokens.shape();
    if (given.size() != 2 || given[1] > shape.context || shape.heads < 1 || shape.width % shape.heads != 0) {
        return failure(ErrorKind::invalid_argument,
                       "llama: tokens is {}, and must be a batch of up to {} positions; and the {} heads must divide "
                       "the width, {}",
                       detail::text_of(given), shape.context, shape.heads, shape.width);
    }
    const Initial initial = Initial::normal(0.02F);
    const std::int64_t head_size = shape.width / shape.heads;
    const Tensor table = graph.parameter("model.embed_tokens.weight", {shape.vocabulary, shape.width}, initial);
    Tensor x = embedding(table, tokens);
    for (std::int64_t number = 0; number < shape.layers; ++number) {
        const std::string prefix = text("model.layers.{}.", number);
        const auto project = [&](const char* name, const Tensor& from, std::int64_t outputs) -> Tensor {
            LW_TRY(from.status());
            return linear(from,
                          graph.parameter(prefix + name + "_proj.weight", {outputs, from.shape().back()}, initial));
        };
        Tensor normed = layer::rms_norm(prefix + "input_layernorm", x);
        const auto heads = [&](const char* name, std::int64_t count) {
            return reshape(project(name, normed, count * head_size), {given[0], given[1], count, head_size});
        };
        const Tensor q = rope(heads("self_attn.q", shape.heads));
        const Tensor k = rope(heads("self_attn.k", shape.kv_heads));
        const Tensor v = heads("self_attn.v", shape.kv_heads);
        const Tensor mixed = attention(q, k, v, {.is_causal = true, .order = algo::HeadOrder::positions_first});
        x = project("self_attn.o", reshape(mixed, {given[0], given[1], shape.width}), shape.width) + x;

        normed = layer::rms_norm(prefix + "post_attention_layernorm", x);
        const Tensor gate = silu(project("mlp.gate", normed, shape.hidden));
        x = project("mlp.down", gate * project("mlp.up", normed, shape.hidden), shape.width) + x;
    }
    return linear(layer::rms_norm("model.norm", x), table);
}

Result<void> save_llama(const Graph& graph, const LlamaShape& shape, const std::filesystem::path& folder) {
    if (graph.ranks().rank() != 0) return {};
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) return failure(ErrorKind::io, "{}: cannot make the folder: {}", folder.string(), error.message());
    LW_TRY(save_weights(graph, folder / "model.safetensors"));
    return formats::write_atomically(
        folder / "config.json",
        text(R"({{
  "architectures": ["LlamaForCausalLM"],
  "model_type": "llama",
  "vocab_size": {},
  "hidden_size": {},
  "intermediate_size": {},
  "num_hidden_layers": {},
  "num_attention_heads": {},
  "num_key_value_heads": {},
  "max_position_embeddings": {},
  "hidden_act": "silu",
  "rms_norm_eps": 1e-05,
  "rope_theta": 10000.0,
  "tie_word_embeddings": true,
  "bos_token_id": null,
  "eos_token_id": null
}}
)",
             shape.vocabulary, shape.width, shape.hidden, shape.layers, shape.heads, shape.kv_heads, shape.context));
}

}  // namespace lanewise::nn
