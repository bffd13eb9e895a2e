#pragma once
// The second step in opening a model: what its settings say that it is, and which tensors it must therefore have.

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/checkpoint/family.hpp"
#include "llm/checkpoint/model_files.hpp"

namespace lanewise::llm {

enum class Presence : std::uint8_t { forbidden, optional, required };

inline constexpr std::uint32_t max_context = 1 << 30;

struct Blueprint {
    const Family* family = nullptr;
    ModelConfig config;
    TensorNames names;
    bool learned_positions = false;
    Presence norm_biases = Presence::forbidden;
    Presence attention_biases = Presence::optional;
    Presence feed_forward_biases = Presence::optional;
    /// Whether the settings say that the output matrix is the embedding matrix. Absent where they are silent.
    std::optional<bool> tied;
};

/// All that follows from the family alone.
Blueprint start_blueprint(const Family& family, const TensorNames& names);

/// Refuses sizes that are absurd or contradict each other. A `head_size` of 0 becomes `width / heads`.
/// The scores get their usual scale, and every layer is marked for the window.
Result<void> settle_shape(ModelConfig& config, std::string_view file);

/// Refuses absurd values of the settings that are read after the shape.
Result<void> check_settings(const Blueprint& blueprint, std::string_view file);

/// Leaves the last of every `period` layers without the window. With a period of 0, none is left so.
void window_all_but_every(ModelConfig& config, std::uint32_t period);

/// Needs: `config.vocabulary`. An id outside the vocabulary can never be sampled, and files use one to mean "none".
void add_stop_token(ModelConfig& config, double id);

Result<Blueprint> read_blueprint(const ModelFiles& files);
Result<Blueprint> read_blueprint(const formats::GgufMetadata& metadata, const ModelFiles& files);
Result<Blueprint> read_blueprint(const HuggingFaceSettings& settings, const ModelFiles& files);
Result<Blueprint> read_blueprint(const formats::Llama2cHeader& header, const ModelFiles& files);

}  // namespace lanewise::llm
