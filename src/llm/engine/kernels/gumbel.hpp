#pragma once
// The noise behind sampling. The host uses it too, so that a seed means the same wherever a token is drawn.

#include "llm/engine/geometry.hpp"

#include <bit>
#include <cmath>
#include <cstdint>

namespace lanewise::llm {

/// A bijection in which each input bit reaches every output bit (the finaliser of MurmurHash3).
inline std::uint32_t scramble(std::uint32_t x) {
    x = (x ^ x >> 16) * 0x85EB'CA6BU;
    x = (x ^ x >> 13) * 0xC2B2'AE35U;
    return x ^ x >> 16;
}

inline std::uint32_t random_bits(const Progress& progress, std::uint32_t token) {
    const std::uint32_t inner = scramble(scramble(progress.position) ^ progress.seed_low);
    const std::uint32_t outer = scramble(inner + 0x9E37'79B9U) ^ progress.seed_high;
    return scramble(scramble(token ^ inner) + outer);
}

inline float gumbel_noise(std::uint32_t bits) {
    // log1p keeps all 32 bits of resolution in the tail that decides whether a rare token wins.
    return -std::log(-std::log1p((static_cast<float>(bits) + 0.5F) * -0x1.FFFFFEp-33F));
}

inline float with_noise(float logit, float temperature, float noise) {
    // Either form has the same argmax; each is used where it cannot overflow.
    return temperature > 1 ? logit / temperature + noise : logit + temperature * noise;
}

/// The token with the largest of these is a draw from the softmax of the logits over the temperature.
inline float noisy_score(const Progress& progress, std::uint32_t token, float logit) {
    if (progress.temperature == 0) return logit;
    return with_noise(logit, progress.temperature, gumbel_noise(random_bits(progress, token)));
}

/// At least `noisy_score`, with no logarithm: the noise is below minus the logarithm of its uniform number.
inline float score_bound(const Progress& progress, std::uint32_t token, float logit) {
    const auto zeros = static_cast<float>(std::countl_zero(random_bits(progress, token)));
    return with_noise(logit, progress.temperature, 0.7F * (zeros + 1));
}

}  // namespace lanewise::llm
