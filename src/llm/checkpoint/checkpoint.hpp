#pragma once
// A model as the engine sees it, whichever format it came from. Needs no device.
// Invariant: every tensor of an opened checkpoint has the shape that its config implies, and all of its bytes.

#include <lanewise/result.hpp>

#include "formats/element_type.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lanewise::llm {

/// A row-major matrix with one row an output, or a vector with one row. Its bytes may have any alignment.
struct Tensor {
    std::string name;
    formats::ElementType type = formats::ElementType::f32;
    std::uint32_t rows = 0;
    std::uint32_t columns = 0;
    std::span<const std::byte> bytes;

    [[nodiscard]] std::span<const std::byte> row(std::uint32_t index) const {
        const std::size_t size = bytes.size() / rows;
        return bytes.subspan(index * size, size);
    }
};

/// The weights of a projection or of a norm.
struct Affine {
    Tensor weight;
    std::optional<Tensor> bias;
};

enum class Norm : std::uint8_t { rms, layer };
enum class Activation : std::uint8_t { swiglu, gelu_tanh };
/// Which two elements of a head RoPE turns together: (2i, 2i + 1), or (i, i + head_size / 2).
enum class RopePairing : std::uint8_t { adjacent, halves };

struct ModelConfig {
    std::string family;
    std::uint32_t layers = 0;
    std::uint32_t width = 0;
    std::uint32_t hidden = 0;  ///< The feed-forward width.
    std::uint32_t heads = 0;
    std::uint32_t kv_heads = 0;   ///< Divides `heads`.
    std::uint32_t head_size = 0;  ///< Even.
    std::uint32_t vocabulary = 0;
    std::uint32_t context = 0;  ///< The length that the file declares.
    Norm norm = Norm::rms;
    float norm_epsilon = 0;
    Activation activation = Activation::swiglu;
    RopePairing rope_pairing = RopePairing::adjacent;
    /// Radians a position for each of the head_size / 2 pairs, scaling included. Empty where there is no RoPE.
    std::vector<double> rope_frequencies;
    /// Tokens that end a text, as the model's own files give them.
    std::vector<std::uint32_t> stop_tokens;
};

struct LayerWeights {
    Affine attention_norm, query, key, value, attention_output;
    Affine feed_forward_norm, up, down;
    std::optional<Affine> gate;  ///< Present exactly for Activation::swiglu.
};

struct Checkpoint {
    ModelConfig config;
    Tensor token_embedding;
    std::optional<Tensor> position_embedding;  ///< `context` rows.
    std::vector<LayerWeights> layers;
    Affine output_norm;
    std::optional<Tensor> output;  ///< Absent where the embedding matrix serves.
    /// The mappings and copies that the tensors point into.
    std::vector<std::shared_ptr<const void>> storage;
};

/// Maps a GGUF file (or any shard of one), a llama2.c file, or a Hugging Face folder (or a safetensors file in one).
Result<Checkpoint> open_checkpoint(const std::filesystem::path& path);

}  // namespace lanewise::llm
