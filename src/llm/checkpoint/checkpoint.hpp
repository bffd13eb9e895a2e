#pragma once
// A model as the engine sees it, whichever format it came from. Needs no device.
// Invariant: every tensor of an opened checkpoint has the shape that its config implies, and all of its bytes.

#include <lanewise/result.hpp>

#include "formats/element_type.hpp"
#include "llm/checkpoint/rope.hpp"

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

    [[nodiscard]] std::vector<float> decoded() const {
        std::vector<float> values(std::size_t{rows} * columns);
        formats::decode(type, bytes, values);
        return values;
    }
};

/// The weights of a projection or of a norm.
struct Affine {
    Tensor weight;
    std::optional<Tensor> bias;
};

enum class Norm : std::uint8_t { rms, layer };
/// The first two have a gate. GELU is its approximation by tanh.
enum class Activation : std::uint8_t { swiglu, geglu, gelu_tanh };
/// Which two elements of a head RoPE turns together: (2i, 2i + 1), or (i, i + half of those that are turned).
enum class RopePairing : std::uint8_t { adjacent, halves };

struct ModelConfig {
    std::string family;
    std::uint32_t layers = 0;
    std::uint32_t width = 0;
    std::uint32_t hidden = 0;  ///< The feed-forward width, of one expert where there are several.
    std::uint32_t heads = 0;
    std::uint32_t kv_heads = 0;   ///< Divides `heads`.
    std::uint32_t head_size = 0;  ///< Even.
    std::uint32_t vocabulary = 0;
    std::uint32_t context = 0;  ///< The length that the file declares.
    Norm norm = Norm::rms;
    float norm_epsilon = 0;
    float gain_offset = 0;  ///< Is added to each weight of a norm.
    Activation activation = Activation::swiglu;
    float embedding_scale = 1;
    float attention_scale = 0;  ///< Multiplies the product of a query and a key.
    /// Where not 0, a score or a logit x becomes cap · tanh(x / cap).
    float attention_cap = 0, logit_cap = 0;

    RopePairing rope_pairing = RopePairing::adjacent;
    std::optional<RopeSettings> rope;         ///< Absent for learned positions.
    std::optional<RopeSettings> window_rope;  ///< Of the layers with a window, where theirs differs.
    /// How many positions a token sees in the layers marked in `is_windowed`, its own included. 0 is all.
    std::uint32_t window = 0;
    std::vector<bool> is_windowed;

    std::uint32_t experts = 0;
    std::uint32_t active_experts = 0;  ///< For each token.
    bool normalises_routes = true;     ///< The active experts' weights add up to 1.

    /// Tokens that end a text, as the model's own files give them.
    std::vector<std::uint32_t> stop_tokens;

    [[nodiscard]] std::uint32_t window_of(std::size_t layer) const { return is_windowed[layer] ? window : 0; }
    [[nodiscard]] bool has_window_rope(std::size_t layer) const { return window_rope && window_of(layer) != 0; }
};

struct FeedForward {
    std::optional<Affine> gate;  ///< Present exactly where the activation has one.
    Affine up, down;
};

struct LayerWeights {
    Affine attention_norm, query, key, value, attention_output, feed_forward_norm;
    std::optional<Affine> query_norm, key_norm;  ///< RMS norms of each head. Both or neither.
    /// RMS norms of what each block adds to the residual stream. Both or neither.
    std::optional<Affine> post_attention_norm, post_feed_forward_norm;
    std::optional<Affine> router;            ///< Present exactly with experts.
    std::vector<FeedForward> feed_forwards;  ///< One, or one an expert.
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
