#pragma once
// The sampling that the device does not do. It uses the device's noise, so a filter that spares the token which the
// device drew changes nothing.

#include <lanewise/llm/options.hpp>
#include <lanewise/result.hpp>

#include "llm/engine/geometry.hpp"

#include <span>
#include <vector>

namespace lanewise::llm {

inline constexpr std::uint32_t max_likeliest = 20;

Result<void> check_sampling(const Sampling& sampling, std::uint32_t vocabulary);

/// Whether the device's own draw is all that these settings ask for.
bool is_plain(const Sampling& sampling);

/// Applies the bias and the penalties. `tokens` is the text so far, whose first `prompt_size` were not generated.
void adjust_logits(const Sampling& sampling, std::span<const Token> tokens, std::size_t prompt_size,
                   std::span<float> logits);

/// The tokens that top-k, top-p and min-p leave, in any order. A logit of minus infinity is never among them.
std::vector<Token> surviving_tokens(const Sampling& sampling, std::span<const float> logits);

/// `no_token` if there is none to draw from.
Token draw_among(std::span<const Token> tokens, std::span<const float> logits, const Progress& progress);

/// What to subtract from a logit for its log-probability.
float log_sum_exp(std::span<const float> logits);

/// The likeliest first. Of equals, the lower id.
std::vector<ScoredToken> likeliest_tokens(std::span<const float> logits, float log_total, std::uint32_t count);

}  // namespace lanewise::llm
