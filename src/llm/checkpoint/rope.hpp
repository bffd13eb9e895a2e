#pragma once
// The frequencies of rotary position embedding, with the scalings that change nothing but those frequencies.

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

struct RopeSettings {
    double theta = 10000;
    double linear_factor = 1;  ///< Divides every frequency.
    std::optional<Llama3Scaling> llama3;
    std::vector<float> pair_factors;  ///< Each divides its pair's frequency. Empty, or one a pair.
};

/// Guarantees: every frequency is finite and positive.
Result<std::vector<double>> rope_frequencies(std::uint32_t head_size, const RopeSettings& settings,
                                             std::string_view file);

}  // namespace lanewise::llm
