// Each tensor of a file must reach its own place in the checkpoint.

#include "llm/checkpoint/tiny_models.hpp"
#include "message/message.hpp"
#include "support/shared_data.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::llm {
namespace {

using namespace test;

std::vector<float> all_values(const Checkpoint& model) {
    std::vector<float> values;
    for (const Tensor& tensor : checked_tensors(model))
        std::ranges::copy(values_of(tensor), std::back_inserter(values));
    return values;
}

TEST_CASE("Llama's tensors reach their places from safetensors and from GGUF") {
    for (const Checkpoint& model : {must(tiny_llama_folder().open()), must(tiny_llama_gguf().open())}) {
        CHECK(model.config.family == "llama");
        CHECK(model.config.head_size == 8);
        CHECK(model.config.kv_heads == 2);
        CHECK(model.config.context == 64);
        CHECK(model.config.norm_epsilon == 0.25F);
        CHECK_FALSE(model.output.has_value());
        // The tiny Llamas number their values in the order that checked_tensors lists them.
        std::vector<float> expected(static_cast<std::size_t>(tiny_llama_gguf().next_value) - 1);
        std::ranges::generate(expected, [next = 1.F]() mutable { return next++; });
        CHECK((all_values(model) == expected));
    }
    CHECK(must(tiny_llama_folder().open()).config.rope_pairing == RopePairing::halves);
    CHECK(must(tiny_llama_gguf().open()).config.rope_pairing == RopePairing::adjacent);
}

TEST_CASE("GPT-2's Conv1D weights are transposed and its QKV is split") {
    for (const std::string prefix : {"", "transformer."}) {
        const TinyFolder tiny = tiny_gpt2_folder(prefix);
        const Checkpoint model = must(tiny.open());
        CHECK(checked_tensors(model).size() == 20);
        CHECK(model.config.norm == Norm::layer);
        CHECK(model.config.activation == Activation::gelu_tanh);
        CHECK(values_of(model.position_embedding.value()) == tiny.values(prefix + "wpe.weight"));
        const LayerWeights& layer = model.layers[0];
        CHECK(values_of(layer.feed_forward_norm.bias.value()) == tiny.values(prefix + "h.0.ln_2.bias"));

        const auto check_projection = [&](const Affine& projection, std::string_view name, std::size_t first) {
            const TinyTensor& stored = tiny.tensors.at(text("{}h.0.{}.weight", prefix, name));
            std::vector<float> weight;
            std::vector<float> bias;
            for (std::size_t output = first; output < first + projection.weight.rows; ++output) {
                for (std::size_t input = 0; input < stored.shape[0]; ++input)
                    weight.push_back(stored.values[input * stored.shape[1] + output]);
                bias.push_back(tiny.values(text("{}h.0.{}.bias", prefix, name))[output]);
            }
            CHECK((values_of(projection.weight) == weight));
            CHECK(values_of(projection.bias.value()) == bias);
        };
        check_projection(layer.query, "attn.c_attn", 0);
        check_projection(layer.key, "attn.c_attn", 20);
        check_projection(layer.value, "attn.c_attn", 40);
        check_projection(layer.attention_output, "attn.c_proj", 0);
        check_projection(layer.feed_forwards[0].up, "mlp.c_fc", 0);
        check_projection(layer.feed_forwards[0].down, "mlp.c_proj", 0);
    }
}

TEST_CASE("GPT-2 in GGUF is split with no copy") {
    const TinyGguf tiny = tiny_gpt2_gguf();
    const Checkpoint model = must(tiny.open());
    CHECK(checked_tensors(model).size() == 20);
    CHECK(model.storage.size() == 1);
    const std::span fused = tiny.values("blk.0.attn_qkv.weight");
    CHECK(std::ranges::equal(values_of(model.layers[0].key.weight), fused.subspan(400, 400)));
    CHECK(values_of(model.layers[0].value.bias.value())[0] == tiny.values("blk.0.attn_qkv.bias")[40]);
}

TEST_CASE("tied and untied output matrices") {
    TinyFolder tiny = tiny_llama_folder();
    tiny.config["tie_word_embeddings"] = "false";
    check_refused(tiny.open(), {"'lm_head.weight' is missing"});
    tiny.add("lm_head.weight", {11, 6});
    CHECK(values_of(must(tiny.open()).output.value()) == tiny.values("lm_head.weight"));

    tiny.config["tie_word_embeddings"] = "true";
    CHECK(must(tiny.open()).output.has_value());
    tiny.tensors["model.embed_tokens.weight"] = tiny.tensors["lm_head.weight"];
    CHECK_FALSE(must(tiny.open()).output.has_value());
    tiny.tensors.erase("model.embed_tokens.weight");
    CHECK(values_of(must(tiny.open()).token_embedding) == tiny.values("lm_head.weight"));
}

TEST_CASE("Llama's biases are used where the config allows them") {
    TinyFolder tiny = tiny_llama_folder();
    tiny.add("model.layers.1.self_attn.k_proj.bias", {16});
    tiny.add("model.layers.1.self_attn.rotary_emb.inv_freq", {4});
    const Checkpoint model = must(tiny.open());
    CHECK(values_of(model.layers[1].key.bias.value()) == tiny.values("model.layers.1.self_attn.k_proj.bias"));
    CHECK_FALSE(model.layers[0].key.bias.has_value());
    tiny.config["attention_bias"] = "false";
    check_refused(tiny.open(), {"'model.layers.1.self_attn.k_proj.bias' has no place"});
}

TEST_CASE("a tensor that is extra, missing or misshapen is refused by name") {
    for (const std::string extra :
         {"blk.0.attn_q_norm.weight", "blk.0.attn_norm.bias", "blk.2.attn_norm.weight", "output.bias"}) {
        TinyGguf tiny = tiny_llama_gguf();
        tiny.add(extra, {6});
        check_refused(tiny.open(), {"tiny.gguf", extra, "has no place"});
    }
    TinyGguf tiny = tiny_gpt2_gguf();
    tiny.tensors.erase("blk.0.ffn_down.bias");
    check_refused(tiny.open(), {"tiny.gguf", "'blk.0.ffn_down.bias' is missing"});
    tiny.add("blk.0.ffn_up.weight", {20, 80});
    check_refused(tiny.open(), {"'blk.0.ffn_up.weight' has the shape [20, 80]", "imply [80, 20]"});
}

TEST_CASE("a sharded folder opens by its own name or any shard's, through links") {
    TinyFolder first = tiny_llama_folder();
    const std::vector<float> expected = all_values(must(first.open()));
    TinyWeights second;
    second.tensors.insert(first.tensors.extract("model.norm.weight"));
    const TemporaryFolder folder;
    folder.write("model/config.json", first.config_json());
    folder.write("model/model.safetensors.index.json",
                 R"({"weight_map":{"model.embed_tokens.weight":"a.safetensors","model.norm.weight":"b.safetensors"}})");
    folder.write("model/a.safetensors", first.safetensors());
    check_refused(open_checkpoint(folder / "model"), {"b.safetensors", "missing"});
    std::filesystem::create_symlink(folder.write("blobs/0123", second.safetensors()), folder / "model/b.safetensors");
    for (const char* name : {"model", "model/a.safetensors", "model/b.safetensors"}) {
        CHECK((all_values(must(open_checkpoint(folder / name))) == expected));
    }
}

TEST_CASE("a folder that holds no model says what is lacking") {
    const TemporaryFolder folder;
    check_refused(open_checkpoint(folder.path()), {folder.path().string(), "no model.safetensors"});
    folder.write("small.gguf", "");
    check_refused(open_checkpoint(folder.path()), {"such as small.gguf"});
    folder.write("pytorch_model.bin", "");
    check_refused(open_checkpoint(folder.path()), {"pytorch_model.bin is a PyTorch pickle"});
    folder.write("weights.safetensors", tiny_llama_folder().safetensors());
    check_refused(open_checkpoint(folder.path()), {"no config.json"});
    folder.write("model.safetensors", "version https://git-lfs.github.com/spec/v1\n");
    check_refused(open_checkpoint(folder.path()), {"model.safetensors", "Git LFS"});
}

TEST_CASE("stories260K has the same weights in llama2.c's file as in each GGUF file") {
    const Checkpoint original = must(open_checkpoint(shared_path("data/llm/stories260K.bin")));
    CHECK(original.config.stop_tokens == std::vector{1U});
    CHECK(original.config.hidden == 172);
    const std::vector<float> expected = all_values(original);
    // The largest error allowed, as a share of the weights' root mean square.
    for (const auto& [type, tolerance] :
         {std::pair("F32", 0.0), std::pair("F16", 1e-3), std::pair("Q8_0", 0.01), std::pair("Q4_0", 0.1)}) {
        CAPTURE(type);
        const Checkpoint converted = must(open_checkpoint(shared_path(text("data/llm/stories260K-{}.gguf", type))));
        CHECK(rope_of(converted.config) == rope_of(original.config));
        CHECK(converted.config.norm_epsilon == original.config.norm_epsilon);
        const std::vector<float> values = all_values(converted);
        REQUIRE(values.size() >= expected.size());
        double error = 0;
        double size = 0;
        for (std::size_t index = 0; index < expected.size(); ++index) {
            error += std::pow(values[index] - expected[index], 2);
            size += std::pow(expected[index], 2);
        }
        CHECK(std::sqrt(error / size) <= tolerance);
    }
}

TEST_CASE("both versions of llama2.c's format keep an unshared classifier last") {
    const auto floats = [](std::size_t count) {
        std::string bytes;
        for (std::size_t index = 0; index < count; ++index) bytes += packed(static_cast<float>(index));
        return bytes;
    };
    // Where each tensor starts: embedding, final norm, norm, query, key, value, output, norm, gate, up, down,
    // classifier.
    const auto starts = [](const std::string& bytes) {
        const TemporaryFolder folder;
        const Checkpoint model = must(open_checkpoint(folder.write("a.bin", bytes)));
        std::vector<int> first;
        for (const Tensor& tensor : checked_tensors(model)) first.push_back(static_cast<int>(values_of(tensor)[0]));
        return first;
    };
    // Width 4, feed-forward width 6, 1 layer, 2 heads, 1 key-value head, vocabulary 5, context 3.
    CHECK(starts(packed(4, 6, 1, 2, 1, -5, 3) + floats(178)) ==
          std::vector{0, 148, 20, 24, 40, 48, 56, 72, 76, 124, 100, 158});
    const std::string header = "24ka" + packed(1, 4, 6, 1, 2, 1, 5, 3, false) + std::string(219, '\0');
    CHECK(starts(header + floats(172)) == std::vector{12, 8, 0, 32, 48, 56, 64, 4, 80, 128, 104, 152});
}

TEST_CASE("a bad llama2.c header is refused") {
    const TemporaryFolder folder;
    const auto open = [&](const std::string& header) {
        return open_checkpoint(folder.write("a.bin", header + std::string(2000, '\0')));
    };
    check_refused(open("24ka" + packed(2)), {"a.bin", "llama2.c version 2"});
    check_refused(open(packed(4, 6, 2'000'000'000, 2, 1, 5, 3)), {"a.bin", "number of layers is 2000000000"});
    check_refused(open(packed(4, 6, 1, 0, 1, 5, 3)), {"number of heads is 0"});
    check_refused(open(packed(4, 6, 1, 2, 1, INT32_MIN, 3)), {"vocabulary size is -2147483648"});
    check_refused(open(packed(1 << 20, 1 << 20, 4096, 2, 2, 1 << 24, 1 << 24)), {"truncated", "the file has 2028"});
    check_refused(open(packed(4, 6, 1, 2, 1, 5, 3)), {"implies 660 bytes"});
}

}  // namespace
}  // namespace lanewise::llm
