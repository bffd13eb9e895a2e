#include "llm/checkpoint/rope.hpp"

#include "message/message.hpp"

#include <cmath>
#include <numbers>

namespace lanewise::llm {
namespace {

/// The bounds keep any product of these settings finite and above zero.
Result<void> check_positive(std::string_view file, std::string_view what, double value) {
    if (value >= 1e-6 && value <= 1e30) return {};
    return failure(ErrorKind::bad_data, "{}: RoPE's {} is {}, but should be from 1e-6 to 1e30", file, what, value);
}

Result<void> check(const RopeSettings& settings, std::string_view file) {
    LW_TRY(check_positive(file, "base frequency (theta)", settings.theta));
    LW_TRY(check_positive(file, "scaling factor", settings.linear_factor));
    for (const float factor : settings.pair_factors) LW_TRY(check_positive(file, "factor for one pair", factor));
    if (!settings.llama3) return {};
    const Llama3Scaling& scaling = *settings.llama3;
    LW_TRY(check_positive(file, "scaling factor", scaling.factor));
    LW_TRY(check_positive(file, "low_freq_factor", scaling.low_turns));
    LW_TRY(check_positive(file, "original context length", scaling.original_context));
    if (!(scaling.high_turns >= scaling.low_turns)) {
        return failure(ErrorKind::bad_data, "{}: RoPE's high_freq_factor {} is below its low_freq_factor {}", file,
                       scaling.high_turns, scaling.low_turns);
    }
    return {};
}

double scale(double frequency, const Llama3Scaling& scaling) {
    const double turns = scaling.original_context * frequency / (2 * std::numbers::pi);
    if (turns >= scaling.high_turns) return frequency;
    if (turns <= scaling.low_turns) return frequency / scaling.factor;
    const double blend = (turns - scaling.low_turns) / (scaling.high_turns - scaling.low_turns);
    return std::lerp(frequency / scaling.factor, frequency, blend);
}

}  // namespace

Result<std::vector<double>> rope_frequencies(std::uint32_t head_size, const RopeSettings& settings,
                                             std::string_view file) {
    LW_TRY(check(settings, file));
    std::vector<double> frequencies(head_size / 2);
    for (std::uint32_t pair = 0; pair < frequencies.size(); ++pair) {
        double frequency = std::pow(settings.theta, -2.0 * pair / head_size);
        if (settings.llama3) frequency = scale(frequency, *settings.llama3);
        if (!settings.pair_factors.empty()) frequency /= settings.pair_factors[pair];
        frequencies[pair] = frequency / settings.linear_factor;
    }
    return frequencies;
}

}  // namespace lanewise::llm
