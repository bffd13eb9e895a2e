#pragma once
// The frequencies of rotary position embedding, and the ways in which models scale them.

#include <lanewise/result.hpp>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace lanewise::llm {

/// Llama 3.1's scaling. Pairs that turn fewer than `low_turns` times in the original context are slowed by `factor`,
/// those that turn more than `high_turns` times are left alone, and those between are blended.
struct Llama3Scaling {
    double factor;
    double low_turns;
    double high_turns;
    double original_context;
};

/// Likewise, but the blend is even in the pair's number.
struct YarnScaling {
    double factor;
    double original_context;
    double low_turns = 1;
    double high_turns = 32;
    bool whole_pairs = true;  ///< The blend begins and ends at a pair.
};

/// LongRoPE: other factors take the place of `pair_factors` where the context is longer than the original one.
struct LongScaling {
    std::vector<float> pair_factors;
    std::uint32_t original_context;
};

struct RopeSettings {
    std::uint32_t turned = 0;  ///< How many of a head's elements, from its first, are turned.
    double theta = 10000;
    double linear_factor = 1;  ///< Divides every frequency.
    std::optional<Llama3Scaling> llama3;
    std::optional<YarnScaling> yarn;
    std::vector<float> pair_factors;  ///< Each divides its pair's frequency. Empty, or one a pair.
    std::optional<LongScaling> when_long;
    double magnitude = 1;  ///< Multiplies the elements that are turned.
};

/// The magnitude that YaRN gives a factor.
double yarn_magnitude(double factor, double weight = 1);

/// Guarantees: every frequency is finite and positive.
Result<void> check_rope(const RopeSettings& settings, std::uint32_t head_size, std::string_view file);

/// Radians a position for each pair that is turned, where a text may have `context` tokens. Needs: checked settings.
std::vector<double> rope_frequencies(const RopeSettings& settings, std::uint32_t context);

}  // namespace lanewise::llm
