#include "llm/checkpoint/rope.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lanewise::llm {
namespace {

constexpr double turn = 2 * std::numbers::pi;

/// The bounds keep any product of these settings finite and above zero.
Result<void> check_positive(std::string_view file, std::string_view what, double value) {
    if (value >= 1e-6 && value <= 1e30) return {};
    return failure(ErrorKind::bad_data, "{}: RoPE's {} is {}, but should be from 1e-6 to 1e30", file, what, value);
}

Result<void> check_factors(const std::vector<float>& factors, std::uint32_t pairs, std::string_view file) {
    if (factors.size() != pairs) {
        return failure(ErrorKind::bad_data, "{}: RoPE has {} factors for {} pairs", file, factors.size(), pairs);
    }
    for (const float factor : factors) LW_TRY(check_positive(file, "factor for one pair", factor));
    return {};
}

template <class Scaling>
Result<void> check_blend(const Scaling& scaling, std::string_view low, std::string_view high, std::string_view file) {
    LW_TRY(check_positive(file, "scaling factor", scaling.factor));
    LW_TRY(check_positive(file, low, scaling.low_turns));
    LW_TRY(check_positive(file, high, scaling.high_turns));
    LW_TRY(check_positive(file, "original context length", scaling.original_context));
    if (scaling.high_turns >= scaling.low_turns) return {};
    return failure(ErrorKind::bad_data, "{}: RoPE's {} {} is below its {} {}", file, high, scaling.high_turns, low,
                   scaling.low_turns);
}

double scale(double frequency, const Llama3Scaling& scaling) {
    const double turns = scaling.original_context * frequency / turn;
    if (turns >= scaling.high_turns) return frequency;
    if (turns <= scaling.low_turns) return frequency / scaling.factor;
    const double blend = (turns - scaling.low_turns) / (scaling.high_turns - scaling.low_turns);
    return std::lerp(frequency / scaling.factor, frequency, blend);
}

/// How much of YaRN's slowing a pair gets.
double yarn_share(const RopeSettings& settings, const YarnScaling& yarn, std::uint32_t pair) {
    const auto pair_that_turns = [&](double turns) {
        return settings.turned * std::log(yarn.original_context / (turns * turn)) / (2 * std::log(settings.theta));
    };
    const double fast = pair_that_turns(yarn.high_turns);
    const double slow = pair_that_turns(yarn.low_turns);
    const double first = std::max(yarn.whole_pairs ? std::floor(fast) : fast, 0.0);
    const double last = std::min(yarn.whole_pairs ? std::ceil(slow) : slow, settings.turned - 1.0);
    return std::clamp((pair - first) / std::max(last - first, 0.001), 0.0, 1.0);
}

}  // namespace

double yarn_magnitude(double factor, double weight) { return factor <= 1 ? 1 : 1 + 0.1 * weight * std::log(factor); }

Result<void> check_rope(const RopeSettings& settings, std::uint32_t head_size, std::string_view file) {
    if (settings.turned == 0 || settings.turned % 2 != 0 || settings.turned > head_size) {
        return failure(ErrorKind::bad_data, "{}: RoPE cannot turn {} of a head's {} elements", file, settings.turned,
                       head_size);
    }
    LW_TRY(check_positive(file, "base frequency (theta)", settings.theta));
    LW_TRY(check_positive(file, "scaling factor", settings.linear_factor));
    if (!settings.pair_factors.empty()) LW_TRY(check_factors(settings.pair_factors, settings.turned / 2, file));
    if (settings.when_long) LW_TRY(check_factors(settings.when_long->pair_factors, settings.turned / 2, file));
    if (settings.llama3) LW_TRY(check_blend(*settings.llama3, "low_freq_factor", "high_freq_factor", file));
    if (settings.yarn) {
        LW_TRY(check_blend(*settings.yarn, "beta_slow", "beta_fast", file));
        if (settings.theta <= 1) return failure(ErrorKind::bad_data, "{}: YaRN needs a theta above 1", file);
    }
    return check_positive(file, "attention factor", settings.magnitude);
}

std::vector<double> rope_frequencies(const RopeSettings& settings, std::uint32_t context) {
    const bool is_long = settings.when_long && context > settings.when_long->original_context;
    const std::vector<float>& factors = is_long ? settings.when_long->pair_factors : settings.pair_factors;
    std::vector<double> frequencies(settings.turned / 2);
    for (std::uint32_t pair = 0; pair < frequencies.size(); ++pair) {
        double frequency = std::pow(settings.theta, -2.0 * pair / settings.turned);
        if (settings.llama3) frequency = scale(frequency, *settings.llama3);
        if (const auto& yarn = settings.yarn) {
            frequency = std::lerp(frequency, frequency / yarn->factor, yarn_share(settings, *yarn, pair));
        }
        if (!factors.empty()) frequency /= factors[pair];
        frequencies[pair] = frequency / settings.linear_factor;
    }
    return frequencies;
}

}  // namespace lanewise::llm
