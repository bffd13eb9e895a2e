#include "llm/checkpoint/hugging_face_rope.hpp"

#include "llm/checkpoint/refusal.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::llm {
namespace {

using formats::Json;

constexpr std::string_view original_context_key = "original_max_position_embeddings";

constexpr auto neutral_rope_settings = std::to_array<NeutralSetting>({
    {"rotary_pct", 1, "RoPE on part of a head"},
    {"rope_interleaved", 0, "interleaved RoPE in safetensors"},
    {"rope_traditional", 0, "interleaved RoPE in safetensors"},
});

Result<std::vector<float>> read_factors(const Json& block, std::string_view key) {
    std::vector<float> factors;
    for (const Json& factor : LW_TRY(LW_TRY(block.at(key)).elements())) {
        factors.push_back(static_cast<float>(LW_TRY(factor.as<double>())));
    }
    return factors;
}

class RopeReader {
public:
    RopeReader(const Json& root, const Blueprint& blueprint, RopeSettings& rope)
        : root_(root), family_(*blueprint.family), config_(blueprint.config), rope_(rope) {}

    /// The settings that may stand at the top of the file as well as in a block.
    Result<void> read_base(const Json& object) {
        LW_TRY(require_neutral(object, neutral_rope_settings));
        rope_.theta = LW_TRY(object.get_or("rope_theta", rope_.theta));
        const auto part = object.find("partial_rotary_factor");
        if (!part) return {};
        const auto share = LW_TRY(part->as<double>());
        if (share != 1 && !family_.turns_part_of_head) return refuse(part->statement(), "RoPE on part of a head");
        rope_.turned = static_cast<std::uint32_t>(config_.head_size * std::clamp(share, 0.0, 2.0));
        return {};
    }

    Result<void> read_block(const Json& block) {
        const std::vector<Json> members = LW_TRY(block.members());
        LW_TRY(read_base(block));
        const auto type = block.find("rope_type").or_else([&] { return block.find("type"); });
        if (type) return read_scaling(block, *type);
        for (const Json& member : members) {
            if (member.key() != "rope_theta" && member.key() != "partial_rotary_factor") {
                return refuse(member.statement(), "RoPE scaling with no 'rope_type'");
            }
        }
        return {};
    }

private:
    Result<void> read_scaling(const Json& block, const Json& type) {
        const auto name = LW_TRY(type.as<std::string_view>());
        const auto original =
            LW_TRY(root_.get_or(original_context_key, LW_TRY(block.get_or(original_context_key, config_.context))));
        rope_ = {.turned = rope_.turned, .theta = rope_.theta};
        // Phi-3's first files have LongRoPE under the other two names.
        if (name == "longrope" || name == "su" || (name == "yarn" && block.find("long_factor"))) {
            return read_long(block, original);
        }
        if (name == "yarn") return read_yarn(block, original);
        if (name == "linear") {
            rope_.linear_factor = LW_TRY(block.get<double>("factor"));
        } else if (name == "llama3") {
            rope_.llama3 = {.factor = LW_TRY(block.get<double>("factor")),
                            .low_turns = LW_TRY(block.get<double>("low_freq_factor")),
                            .high_turns = LW_TRY(block.get<double>("high_freq_factor")),
                            .original_context = static_cast<double>(original)};
        } else if (name != "default") {
            return refuse(type.statement(), "RoPE scaling other than linear, llama3, yarn and longrope");
        }
        return {};
    }

    Result<void> read_yarn(const Json& block, double original) {
        YarnScaling& yarn = rope_.yarn.emplace(LW_TRY(block.get_or("factor", config_.context / original)), original);
        yarn.low_turns = LW_TRY(block.get_or("beta_slow", yarn.low_turns));
        yarn.high_turns = LW_TRY(block.get_or("beta_fast", yarn.high_turns));
        yarn.whole_pairs = LW_TRY(block.get_or("truncate", true));
        const double weight = LW_TRY(block.get_or("mscale", 0.0));
        const double overall = LW_TRY(block.get_or("mscale_all_dim", 0.0));
        const double usual = weight != 0 && overall != 0
                                 ? yarn_magnitude(yarn.factor, weight) / yarn_magnitude(yarn.factor, overall)
                                 : yarn_magnitude(yarn.factor);
        rope_.magnitude = LW_TRY(block.get_or("attention_factor", usual));
        return {};
    }

    Result<void> read_long(const Json& block, std::uint32_t original) {
        rope_.pair_factors = LW_TRY(read_factors(block, "short_factor"));
        rope_.when_long = {LW_TRY(read_factors(block, "long_factor")), original};
        const double factor = LW_TRY(block.get_or("factor", static_cast<double>(config_.context) / original));
        const double usual = factor <= 1 ? 1 : std::sqrt(1 + std::log(factor) / std::log(original));
        rope_.magnitude = LW_TRY(block.get_or("attention_factor", usual));
        return {};
    }

    const Json& root_;
    const Family& family_;
    const ModelConfig& config_;
    RopeSettings& rope_;
};

}  // namespace

Result<void> read_hugging_face_rope(const Json& json, Blueprint& blueprint) {
    ModelConfig& config = blueprint.config;
    config.rope_pairing = RopePairing::halves;
    RopeSettings rope = config.rope.value_or(RopeSettings{});
    rope.turned = config.head_size;
    if (config.window_rope) config.window_rope->turned = config.head_size;
    RopeReader reader(json, blueprint, rope);
    LW_TRY(reader.read_base(json));
    // transformers 5 writes the first. Where someone has added the older one too, that one wins.
    for (const std::string_view key : {"rope_parameters", "rope_scaling"}) {
        const auto block = json.find(key);
        if (!block) continue;
        const auto full = block->find("full_attention");
        const auto sliding = block->find("sliding_attention");
        if (full || !sliding) LW_TRY(reader.read_block(full.value_or(*block)));
        if (!sliding) continue;
        if (!config.window_rope) return refuse(sliding->statement(), "another RoPE within this family's windows");
        LW_TRY(RopeReader(json, blueprint, *config.window_rope).read_block(*sliding));
    }
    LW_TRY(check_rope(rope, config.head_size, json.file()));
    // Qwen's instructions add YaRN to config.json, and leave its context as it was.
    if (rope.yarn && rope.yarn->original_context == config.context) {
        config.context = static_cast<std::uint32_t>(
            std::clamp<double>(config.context * rope.yarn->factor, config.context, max_context));
    }
    config.rope = std::move(rope);
    return {};
}

}  // namespace lanewise::llm
