#include "llm/checkpoint/tiny_models.hpp"

#include "message/message.hpp"

#include <cmath>
#include <cstring>

namespace lanewise::test {
namespace {

void add_biased(TinyWeights& model, const std::string& name, std::vector<std::uint64_t> shape, std::uint64_t outputs) {
    model.add(name + ".weight", std::move(shape));
    model.add(name + ".bias", {outputs});
}

std::string json_object(const std::map<std::string, std::string>& members) {
    std::string json;
    for (const auto& [key, value] : members) json += text("{}\"{}\":{}", json.empty() ? "" : ",", key, value);
    return '{' + json + '}';
}

}  // namespace

void TinyWeights::add(const std::string& name, std::vector<std::uint64_t> shape) {
    std::vector<float> values(formats::value_count(shape).value());
    for (float& value : values) value = next_value++;
    tensors[name] = {std::move(shape), std::move(values)};
}

std::string TinyWeights::safetensors() const {
    std::map<std::string, std::string> header;
    std::string data;
    for (const auto& [name, tensor] : tensors) {
        const std::size_t start = data.size();
        data += characters_of(std::as_bytes(std::span(tensor.values)));
        header[name] = text(R"({{"dtype":"F32","shape":{},"data_offsets":[{},{}]}})", formats::shape_text(tensor.shape),
                            start, data.size());
    }
    // The data starts at an odd offset.
    const std::string json = json_object(header);
    return counted(json.size() % 2 == 0 ? json + ' ' : json) + data;
}

std::string TinyFolder::config_json() const { return json_object(config); }

std::filesystem::path TinyFolder::save(const TemporaryFolder& folder) const {
    folder.write("config.json", config_json());
    folder.write("model.safetensors", safetensors());
    return folder.path();
}

std::filesystem::path TinyGguf::save(const TemporaryFolder& folder) const {
    std::vector<formats::StoredTensor> stored;
    stored.reserve(tensors.size());
    for (const auto& [name, tensor] : tensors) stored.push_back({name, "F32", formats::ElementType::f32, tensor.shape});
    must(formats::write_gguf(folder / "tiny.gguf", metadata, stored,
                             [&](std::size_t index, std::uint64_t first, std::span<std::byte> piece) {
                                 std::memcpy(piece.data(), &values(stored[index].name)[first], piece.size());
                                 return Result<void>();
                             }));
    return folder / "tiny.gguf";
}

Result<llm::Checkpoint> TinyFolder::open() const { return llm::open_checkpoint(save(TemporaryFolder())); }
Result<llm::Checkpoint> TinyGguf::open() const { return llm::open_checkpoint(save(TemporaryFolder())); }

TinyFolder tiny_llama_folder() {
    TinyFolder model;
    model.config = {{"model_type", "\"llama\""}, {"num_hidden_layers", "2"},   {"hidden_size", "6"},
                    {"intermediate_size", "10"}, {"num_attention_heads", "4"}, {"num_key_value_heads", "2"},
                    {"head_dim", "8"},           {"vocab_size", "11"},         {"max_position_embeddings", "64"},
                    {"rms_norm_eps", "0.25"}};
    model.add("model.embed_tokens.weight", {11, 6});
    model.add("model.norm.weight", {6});
    for (const std::string layer : {"model.layers.0.", "model.layers.1."}) {
        model.add(layer + "input_layernorm.weight", {6});
        model.add(layer + "self_attn.q_proj.weight", {32, 6});
        model.add(layer + "self_attn.k_proj.weight", {16, 6});
        model.add(layer + "self_attn.v_proj.weight", {16, 6});
        model.add(layer + "self_attn.o_proj.weight", {6, 32});
        model.add(layer + "post_attention_layernorm.weight", {6});
        model.add(layer + "mlp.gate_proj.weight", {10, 6});
        model.add(layer + "mlp.up_proj.weight", {10, 6});
        model.add(layer + "mlp.down_proj.weight", {6, 10});
    }
    return model;
}

TinyGguf tiny_llama_gguf() {
    TinyGguf model;
    model.metadata = {{"general.architecture", std::string("llama")},
                      {"llama.block_count", 2U},
                      {"llama.embedding_length", 6U},
                      {"llama.feed_forward_length", 10U},
                      {"llama.attention.head_count", 4U},
                      {"llama.attention.head_count_kv", 2U},
                      {"llama.attention.key_length", 8U},
                      {"llama.context_length", 64U},
                      {"llama.attention.layer_norm_rms_epsilon", 0.25F}};
    model.add("token_embd.weight", {11, 6});
    model.add("output_norm.weight", {6});
    for (const std::string layer : {"blk.0.", "blk.1."}) {
        model.add(layer + "attn_norm.weight", {6});
        model.add(layer + "attn_q.weight", {32, 6});
        model.add(layer + "attn_k.weight", {16, 6});
        model.add(layer + "attn_v.weight", {16, 6});
        model.add(layer + "attn_output.weight", {6, 32});
        model.add(layer + "ffn_norm.weight", {6});
        model.add(layer + "ffn_gate.weight", {10, 6});
        model.add(layer + "ffn_up.weight", {10, 6});
        model.add(layer + "ffn_down.weight", {6, 10});
    }
    return model;
}

TinyFolder tiny_gpt2_folder(const std::string& prefix) {
    TinyFolder model;
    model.config = {{"model_type", "\"gpt2\""}, {"n_layer", "1"}, {"n_embd", "20"},
                    {"n_inner", "null"},        {"n_head", "2"},  {"vocab_size", "11"},
                    {"n_positions", "5"}};
    model.add(prefix + "wte.weight", {11, 20});
    model.add(prefix + "wpe.weight", {5, 20});
    model.add(prefix + "h.0.attn.bias", {1, 1, 5, 5});
    for (const char* norm : {"ln_f", "h.0.ln_1", "h.0.ln_2"}) add_biased(model, prefix + norm, {20}, 20);
    add_biased(model, prefix + "h.0.attn.c_attn", {20, 60}, 60);
    add_biased(model, prefix + "h.0.attn.c_proj", {20, 20}, 20);
    add_biased(model, prefix + "h.0.mlp.c_fc", {20, 80}, 80);
    add_biased(model, prefix + "h.0.mlp.c_proj", {80, 20}, 20);
    return model;
}

TinyGguf tiny_gpt2_gguf() {
    TinyGguf model;
    model.metadata = {{"general.architecture", std::string("gpt2")},
                      {"gpt2.block_count", 1U},
                      {"gpt2.embedding_length", 20U},
                      {"gpt2.feed_forward_length", 80U},
                      {"gpt2.attention.head_count", 2U},
                      {"gpt2.context_length", 5U},
                      {"gpt2.attention.layer_norm_epsilon", 1e-5F}};
    model.add("token_embd.weight", {11, 20});
    model.add("position_embd.weight", {5, 20});
    for (const char* norm : {"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"}) add_biased(model, norm, {20}, 20);
    add_biased(model, "blk.0.attn_qkv", {60, 20}, 60);
    add_biased(model, "blk.0.attn_output", {20, 20}, 20);
    add_biased(model, "blk.0.ffn_up", {80, 20}, 80);
    add_biased(model, "blk.0.ffn_down", {20, 80}, 20);
    return model;
}

std::vector<float> values_of(const llm::Tensor& tensor) {
    std::vector<float> values(std::size_t{tensor.rows} * tensor.columns);
    formats::decode(tensor.type, tensor.bytes, values);
    return values;
}

std::vector<double> rope_of(const llm::ModelConfig& config) {
    return config.rope ? llm::rope_frequencies(*config.rope, config.context) : std::vector<double>{};
}

std::vector<llm::Tensor> checked_tensors(const llm::Checkpoint& model) {
    const llm::ModelConfig& config = model.config;
    bool sound = model.layers.size() == config.layers && config.heads % config.kv_heads == 0 &&
                 config.head_size % 2 == 0 && config.norm_epsilon > 0 &&
                 rope_of(config).size() == (model.position_embedding ? 0 : config.head_size / 2);
    for (const double frequency : rope_of(config)) sound &= std::isfinite(frequency) && frequency > 0;
    for (const std::uint32_t token : config.stop_tokens) sound &= token < config.vocabulary;

    std::vector<llm::Tensor> tensors;
    const auto add = [&](const llm::Tensor& tensor, std::uint32_t rows, std::uint32_t columns) {
        const formats::ElementLayout& layout = formats::layout_of(tensor.type);
        sound &= tensor.rows == rows && tensor.columns == columns && columns % layout.block_values == 0 &&
                 tensor.bytes.size() == std::size_t{rows} * columns / layout.block_values * layout.block_bytes;
        tensors.push_back(tensor);
    };
    const auto add_affine = [&](const llm::Affine& affine, std::uint32_t rows, std::uint32_t columns) {
        add(affine.weight, rows, columns);
        if (affine.bias) add(*affine.bias, 1, rows == 1 ? columns : rows);
    };
    add(model.token_embedding, config.vocabulary, config.width);
    if (model.position_embedding) add(*model.position_embedding, config.context, config.width);
    add_affine(model.output_norm, 1, config.width);
    for (const llm::LayerWeights& layer : model.layers) {
        add_affine(layer.attention_norm, 1, config.width);
        add_affine(layer.query, config.heads * config.head_size, config.width);
        add_affine(layer.key, config.kv_heads * config.head_size, config.width);
        add_affine(layer.value, config.kv_heads * config.head_size, config.width);
        add_affine(layer.attention_output, config.width, config.heads * config.head_size);
        add_affine(layer.feed_forward_norm, 1, config.width);
        for (const auto& [gate, up, down] : layer.feed_forwards) {
            sound &= gate.has_value() == (config.activation == llm::Activation::swiglu);
            if (gate) add_affine(*gate, config.hidden, config.width);
            add_affine(up, config.hidden, config.width);
            add_affine(down, config.width, config.hidden);
        }
    }
    if (model.output) add(*model.output, config.vocabulary, config.width);
    REQUIRE(sound);
    return tensors;
}

}  // namespace lanewise::test
