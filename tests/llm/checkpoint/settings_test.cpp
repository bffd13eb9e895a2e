// Each setting of a file is either applied or refused by name.

#include "llm/checkpoint/tiny_models.hpp"

#include <cmath>

namespace lanewise::llm {
namespace {

using namespace test;
using namespace std::string_literals;

Result<Checkpoint> open_with(TinyFolder tiny, const std::map<std::string, std::string>& changes) {
    for (const auto& [key, value] : changes) tiny.config[key] = value;
    return tiny.open();
}

Result<Checkpoint> open_with(TinyGguf tiny, const formats::GgufValues& changes) {
    for (const auto& [key, value] : changes) tiny.metadata[key] = value;
    return tiny.open();
}

void check_frequencies(Result<Checkpoint> opened, const std::vector<double>& expected) {
    const std::vector<double> found = rope_of(must(std::move(opened)).config);
    CAPTURE(found, expected);
    REQUIRE(found.size() == expected.size());
    for (std::size_t pair = 0; pair < found.size(); ++pair) CHECK(std::abs(found[pair] / expected[pair] - 1) < 1e-9);
}

TEST_CASE("RoPE's base and scaling are read from either style of config.json") {
    const TinyFolder tiny = tiny_llama_folder();
    check_frequencies(open_with(tiny, {{"rope_scaling", "null"}}), {1, 0.1, 0.01, 0.001});
    check_frequencies(open_with(tiny, {{"rope_theta", "16"}}), {1, 0.5, 0.25, 0.125});
    check_frequencies(open_with(tiny, {{"rope_parameters", R"({"rope_type":"default","rope_theta":16})"}}),
                      {1, 0.5, 0.25, 0.125});
    check_frequencies(open_with(tiny, {{"rope_scaling", R"({"type":"linear","factor":2})"}}),
                      {0.5, 0.05, 0.005, 0.0005});
    check_frequencies(open_with(tiny, {{"rope_parameters", R"({"rope_type":"linear","factor":0.5,"rope_theta":16})"}}),
                      {2, 1, 0.5, 0.25});

    // The wavelengths are 6.3, 63, 628 and 6283, and the band that is blended runs from 256 to 1024.
    // There, (1024 / 628.319 - 1) / 3 = 0.209915539 of the way from 0.01 / 8 to 0.01.
    const std::string llama3 = R"({"rope_type":"llama3","factor":8,"low_freq_factor":1,"high_freq_factor":4,)"
                               R"("original_max_position_embeddings":1024})";
    for (const char* key : {"rope_scaling", "rope_parameters"}) {
        check_frequencies(open_with(tiny, {{key, llama3}}), {1, 0.1, 0.003086760967, 0.000125});
    }
}

TEST_CASE("RoPE's base and scaling are read from GGUF") {
    TinyGguf tiny = tiny_llama_gguf();
    tiny.metadata["llama.rope.freq_base"] = 16.F;
    check_frequencies(open_with(tiny, {{"llama.rope.scaling.type", "linear"s}, {"llama.rope.scaling.factor", 0.5F}}),
                      {2, 1, 0.5, 0.25});
    check_frequencies(open_with(tiny, {{"llama.rope.scale_linear", 0.5F}}), {2, 1, 0.5, 0.25});
    check_frequencies(open_with(tiny, {{"llama.rope.scaling.type", "none"s}, {"llama.rope.scaling.factor", 4.F}}),
                      {1, 0.5, 0.25, 0.125});
    tiny.tensors["rope_freqs.weight"] = {{4}, {1, 1, 2.5F, 10}};
    check_frequencies(tiny.open(), {1, 0.5, 0.1, 0.0125});
    tiny.tensors["rope_freqs.weight"] = {{4}, {1, 1, 0, 10}};
    check_refused(tiny.open(), {"tiny.gguf", "factor for one pair is 0"});
    tiny.add("rope_freqs.weight", {3});
    check_refused(tiny.open(), {"'rope_freqs.weight' has the shape [3]"});
}

TEST_CASE("stop tokens are gathered from every file that gives them") {
    const TemporaryFolder folder;
    TinyFolder tiny = tiny_llama_folder();
    tiny.config["eos_token_id"] = "2";
    CHECK(must(open_checkpoint(tiny.save(folder))).config.stop_tokens == std::vector{2U});
    folder.write("generation_config.json", "\xEF\xBB\xBF{\r\n\"eos_token_id\": [7, 2, -1, 11]\r\n}\r\n");
    CHECK(must(open_checkpoint(folder.path())).config.stop_tokens == std::vector{2U, 7U});

    const formats::GgufValues endings{
        {"tokenizer.ggml.eos_token_id", 2U}, {"tokenizer.ggml.eot_token_id", 9U}, {"tokenizer.ggml.eom_token_id", ~0U}};
    CHECK(must(open_with(tiny_llama_gguf(), endings)).config.stop_tokens == std::vector{2U, 9U});
}

TEST_CASE("config.json settings that are unsupported or absurd are refused by name") {
    struct Case {
        std::string key, value, cause;
    };
    const auto check_cases = [](const TinyFolder& tiny, const std::vector<Case>& cases) {
        for (const auto& [key, value, cause] : cases)
            check_refused(open_with(tiny, {{key, value}}), {"config.json", cause});
    };
    check_cases(tiny_llama_folder(),
                {
                    {"model_type", R"("mamba")", "architecture 'mamba'"},
                    {"hidden_act", R"("gelu")", "'hidden_act' is \"gelu\""},
                    {"num_local_experts", "8", "mixture of experts"},
                    {"quantization_config", R"({"quant_method":"gptq"})", "'quantization_config'"},
                    {"partial_rotary_factor", "0.5", "'partial_rotary_factor' is 0.5"},
                    {"rope_parameters", R"({"rope_type":"default","partial_rotary_factor":0.5})", "part of a head"},
                    {"rope_scaling", R"({"rope_type":"yarn","factor":4,"beta_fast":0.5})", "below its beta_slow"},
                    {"rope_scaling", R"({"type":"longrope","short_factor":[1,1,1,1],"long_factor":[1]})",
                     "1 factors for 4 pairs"},
                    {"rope_scaling", R"({"type":"dynamic","factor":4})", "\"dynamic\""},
                    {"rope_scaling", R"({"factor":4})", "no 'rope_type'"},
                    {"rope_scaling", R"({"type":"linear"})", "'rope_scaling.factor' is missing"},
                    {"rope_scaling", R"({"type":"linear","factor":0})", "scaling factor is 0"},
                    {"rope_scaling", "4", "should be an object"},
                    {"layer_types", R"(["full_attention"])", "2 elements"},
                    {"final_logit_softcapping", "30", "soft-capping"},
                    {"layer_types", R"(["full_attention","sliding_attention"])", "\"sliding_attention\""},
                    {"rope_theta", "-1", "(theta) is -1"},
                    {"rms_norm_eps", "-0.5", "epsilon is -0.5"},
                    {"rms_norm_eps", "1e300", "epsilon is inf"},
                    {"rms_norm_eps", "NaN", "not valid JSON"},
                    {"num_hidden_layers", "4000000000", "number of layers is 4000000000"},
                    {"num_attention_heads", "0", "number of heads is 0"},
                    {"num_key_value_heads", "3", "do not divide"},
                    {"head_dim", "4000000000", "head size is 4000000000"},
                    {"head_dim", "7", "odd"},
                    {"hidden_size", R"("6")", "should be a whole number"},
                    {"vocab_size", "null", "'vocab_size' is missing"},
                });
    check_cases(tiny_gpt2_folder(), {
                                        {"activation_function", R"("gelu")", "\"gelu\""},
                                        {"scale_attn_weights", "false", "unscaled attention"},
                                        {"scale_attn_by_inverse_layer_idx", "true", "scaled by layer"},
                                    });
}

TEST_CASE("GGUF settings that are unsupported or absurd are refused by name") {
    struct Case {
        std::string key;
        formats::GgufValue value;
        std::string cause;
    };
    for (const auto& [key, value, cause] : std::vector<Case>{
             {"general.architecture", "mamba\x1B"s, "architecture 'mamba\\u001b'"},
             {"llama.expert_count", 8U, "mixture of experts"},
             {"llama.rope.dimension_count", 4U, "part of a head"},
             {"llama.rope.scaling.type", "dynamic"s, "\"dynamic\""},
             {"llama.attention.sliding_window_pattern", formats::GgufArray{std::vector{true}},
              "1 entries for 2 layers"},
             {"llama.attention.value_length", 4U, "'llama.attention.value_length' is 4"},
             {"llama.attention.causal", false, "bidirectional"},
             {"llama.rope.freq_base", NAN, "(theta) is nan"},
             {"llama.attention.layer_norm_rms_epsilon", NAN, "epsilon is nan"},
             {"llama.block_count", ~0U, "number of layers is 4294967295"},
             {"llama.block_count", 4096U, "'blk.2.attn_norm.weight' is missing"},
             {"llama.block_count", "2"s, "should be an integer"},
             {"llama.context_length", 0U, "context length is 0"},
             {"llama.vocab_size", 12U, "imply [12, 6]"},
         }) {
        check_refused(open_with(tiny_llama_gguf(), {{key, value}}), {"tiny.gguf", cause});
    }
}

TEST_CASE("settings that change nothing are accepted") {
    CHECK(open_with(tiny_llama_folder(), {{"sliding_window", "64"},
                                          {"partial_rotary_factor", "1.0"},
                                          {"rope_interleaved", "false"},
                                          {"quantization_config", "null"}})
              .has_value());
    CHECK(open_with(tiny_llama_folder(), {{"sliding_window", "8"}, {"use_sliding_window", "false"}}).has_value());
    CHECK(open_with(tiny_llama_gguf(), {{"llama.expert_count", 0U},
                                        {"llama.attention.causal", true},
                                        {"llama.attention.sliding_window", 0U},
                                        {"split.count", 0U}})
              .has_value());
}

}  // namespace
}  // namespace lanewise::llm
