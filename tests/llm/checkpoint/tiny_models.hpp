#pragma once
// Tiny models that a test edits and then saves. Every value in one is a different number.

#include "formats/file_bytes.hpp"
#include "formats/gguf/writer.hpp"
#include "llm/checkpoint/checkpoint.hpp"
#include "support/temporary_folder.hpp"

#include <map>
#include <vector>

namespace lanewise::test {

struct TinyTensor {
    std::vector<std::uint64_t> shape;
    std::vector<float> values;
};

struct TinyWeights {
    std::map<std::string, TinyTensor> tensors;
    float next_value = 1;

    void add(const std::string& name, std::vector<std::uint64_t> shape);
    [[nodiscard]] const std::vector<float>& values(const std::string& name) const { return tensors.at(name).values; }
    [[nodiscard]] std::string safetensors() const;
};

struct TinyFolder : TinyWeights {
    std::map<std::string, std::string> config;  ///< Each value is JSON.

    [[nodiscard]] std::string config_json() const;
    /// Returns the folder's path.
    std::filesystem::path save(const TemporaryFolder& folder) const;
    [[nodiscard]] Result<llm::Checkpoint> open() const;
};

struct TinyGguf : TinyWeights {
    formats::GgufValues metadata;

    /// Returns the path of "tiny.gguf".
    std::filesystem::path save(const TemporaryFolder& folder) const;
    [[nodiscard]] Result<llm::Checkpoint> open() const;
};

/// 2 layers, width 6, feed-forward width 10, 4 heads and 2 key-value heads of size 8, vocabulary 11, context 64.
TinyFolder tiny_llama_folder();
TinyGguf tiny_llama_gguf();
/// 1 layer, width 20, feed-forward width 80, 2 heads, vocabulary 11, context 5.
TinyFolder tiny_gpt2_folder(const std::string& prefix = "");
TinyGguf tiny_gpt2_gguf();

std::vector<float> values_of(const llm::Tensor& tensor);
/// At the whole context. Empty without RoPE.
std::vector<double> rope_of(const llm::ModelConfig& config);

/// Every tensor of the model, in a fixed order. Requires the invariant that checkpoint.hpp states.
std::vector<llm::Tensor> checked_tensors(const llm::Checkpoint& model);

}  // namespace lanewise::test
