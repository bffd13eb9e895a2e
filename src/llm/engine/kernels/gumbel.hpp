#pragma once
// The noise behind sampling. The host uses it too, so that a seed means the same wherever a token is drawn.

#include "llm/engine/geometry.hpp"

#include <cmath>
#include <cstdint>

namespace lanewise::llm {

/// A bijection in which each input bit reaches every output bit (the finaliser of MurmurHash3).
inline std::uint32_t scramble(std::uint32_t x) {
    x = (x ^ x >> 16) * 0x85EB'CA6BU;
    x = (x ^ x >> 13) * 0xC2B2'AE35U;
    return x ^ x >> 16;
}

inline float gumbel_noise(const Progress& progress, std::uint32_t token) {
    const std::uint32_t inner = scramble(scramble(progress.position) ^ progress.seed_low);
    const std::uint32_t outer = scramble(inner + 0x9E37'79B9U) ^ progress.seed_high;
    const std::uint32_t bits = scramble(scramble(token ^ inner) + outer);
    // log1p keeps all 32 bits of resolution in the tail that decides whether a rare token wins.
    return -std::log(-std::log1p((static_cast<float>(bits) + 0.5F) * -0x1.FFFFFEp-33F));
}

/// The token with the largest of these is a draw from the softmax of the logits over the temperature.
inline float noisy_score(const Progress& progress, std::uint32_t token, float logit) {
    if (progress.temperature == 0) return logit;
    // Either form has the same argmax; each is used where it cannot overflow.
    const float noise = gumbel_noise(progress, token);
    return progress.temperature > 1 ? logit / progress.temperature + noise : logit + progress.temperature * noise;
}

}  // namespace lanewise::llm
