#include "llm/generation/sampler.hpp"

#include "llm/engine/kernels/gumbel.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace lanewise::llm {
namespace {

constexpr float largest_float = std::numeric_limits<float>::max();
constexpr float largest_adjustment = 1000;

Result<void> check_range(std::string_view name, float value, float least, float most) {
    if (value >= least && value <= most) return {};
    return failure(ErrorKind::invalid_argument, "{} is {}, and must be from {} to {}", name, value, least, most);
}

auto likelier_in(std::span<const float> logits) {
    return [logits](Token a, Token b) { return logits[a] > logits[b] || (logits[a] == logits[b] && a < b); };
}

/// Halves the range in which the last token lies, so that nothing is sorted.
void keep_nucleus(std::vector<Token>& tokens, std::span<const float> logits, float top, const Sampling& sampling) {
    const auto weight_of = [&](auto first, auto last) {
        return std::accumulate(first, last, 0.0, [&](double sum, Token token) {
            return sum + std::exp((logits[token] - top) / sampling.temperature);
        });
    };
    double lacking = sampling.top_p * weight_of(tokens.begin(), tokens.end());
    auto first = tokens.begin();
    auto last = tokens.end();
    while (last - first > 1) {
        const auto middle = first + (last - first) / 2;
        std::nth_element(first, middle, last, likelier_in(logits));
        if (const double weight = weight_of(first, middle); weight >= lacking) {
            last = middle;
        } else {
            lacking -= weight;
            first = middle;
        }
    }
    tokens.erase(last, tokens.end());
}

}  // namespace

Result<void> check_sampling(const Sampling& sampling, std::uint32_t vocabulary) {
    if (!std::isfinite(sampling.temperature) || sampling.temperature < 0) {
        return failure(ErrorKind::invalid_argument, "the temperature must be a finite number, 0 or more");
    }
    LW_TRY(check_range("top_p", sampling.top_p, 0, 1));
    LW_TRY(check_range("min_p", sampling.min_p, 0, 1));
    LW_TRY(check_range("repetition_penalty", sampling.repetition_penalty, 1 / largest_adjustment, largest_adjustment));
    LW_TRY(check_range("frequency_penalty", sampling.frequency_penalty, -largest_adjustment, largest_adjustment));
    LW_TRY(check_range("presence_penalty", sampling.presence_penalty, -largest_adjustment, largest_adjustment));
    for (const auto& [token, bias] : sampling.logit_bias) {
        LW_TRY(check_range("a logit's bias", bias, -largest_adjustment, largest_adjustment));
        if (token < vocabulary) continue;
        return failure(ErrorKind::invalid_argument, "logit_bias names token {}, and the vocabulary has {}", token,
                       vocabulary);
    }
    return {};
}

bool is_plain(const Sampling& sampling) {
    const bool filters =
        sampling.temperature != 0 && (sampling.top_k != 0 || sampling.top_p != 1 || sampling.min_p != 0);
    return !filters && sampling.logit_bias.empty() && sampling.repetition_penalty == 1 &&
           sampling.frequency_penalty == 0 && sampling.presence_penalty == 0;
}

void adjust_logits(const Sampling& sampling, std::span<const Token> tokens, std::size_t prompt_size,
                   std::span<float> logits) {
    for (const auto& [token, bias] : sampling.logit_bias) logits[token] += bias;
    const auto for_each_distinct = [&](std::span<const Token> some, const auto& adjust) {
        std::vector sorted(some.begin(), some.end());
        std::ranges::sort(sorted);
        for (auto run = sorted.begin(); run != sorted.end();) {
            const auto end = std::upper_bound(run, sorted.end(), *run);
            adjust(logits[*run], static_cast<float>(end - run));
            run = end;
        }
    };
    if (const float penalty = sampling.repetition_penalty; penalty != 1) {
        for_each_distinct(tokens.last(std::min<std::size_t>(sampling.repetition_window, tokens.size())),
                          [&](float& logit, float) { logit = logit > 0 ? logit / penalty : logit * penalty; });
    }
    if (sampling.frequency_penalty != 0 || sampling.presence_penalty != 0) {
        for_each_distinct(tokens.subspan(prompt_size), [&](float& logit, float count) {
            logit -= count * sampling.frequency_penalty + sampling.presence_penalty;
        });
    }
}

std::vector<Token> surviving_tokens(const Sampling& sampling, std::span<const float> logits) {
    const float top = std::ranges::max(logits);
    const bool is_greedy = sampling.temperature == 0;
    const float least =
        std::max(is_greedy ? top : top + sampling.temperature * std::log(sampling.min_p), -largest_float);
    // Top-p weighs what min-p will drop.
    const bool has_nucleus = !is_greedy && sampling.top_p != 1;
    const float least_weighed = has_nucleus ? -largest_float : least;
    std::vector<Token> tokens;
    for (Token token = 0; token < logits.size(); ++token) {
        if (logits[token] >= least_weighed) tokens.push_back(token);
    }
    if (sampling.top_k != 0 && sampling.top_k < tokens.size()) {
        std::ranges::nth_element(tokens, tokens.begin() + sampling.top_k, likelier_in(logits));
        tokens.resize(sampling.top_k);
    }
    if (has_nucleus) {
        keep_nucleus(tokens, logits, top, sampling);
        std::erase_if(tokens, [&](Token token) { return logits[token] < least; });
    }
    return tokens;
}

Token draw_among(std::span<const Token> tokens, std::span<const float> logits, const Progress& progress) {
    Token best = no_token;
    float best_score = -std::numeric_limits<float>::infinity();
    for (const Token token : tokens) {
        if (score_bound(progress, token, logits[token]) < best_score) continue;
        const float score = noisy_score(progress, token, logits[token]);
        if (score > best_score || (score == best_score && token < best)) {
            best = token;
            best_score = score;
        }
    }
    return best;
}

float log_sum_exp(std::span<const float> logits) {
    const float top = std::ranges::max(logits);
    double total = 0;
    for (const float logit : logits) total += std::exp(logit - top);
    return top + static_cast<float>(std::log(total));
}

std::vector<ScoredToken> likeliest_tokens(std::span<const float> logits, float log_total, std::uint32_t count) {
    if (count == 0) return {};
    std::vector<Token> tokens(logits.size());
    std::iota(tokens.begin(), tokens.end(), 0);
    const std::span best = std::span(tokens).first(std::min<std::size_t>(count, tokens.size()));
    std::ranges::partial_sort(tokens, tokens.begin() + std::ssize(best), likelier_in(logits));
    std::vector<ScoredToken> scored;
    for (const Token token : best) scored.push_back({token, logits[token] - log_total});
    return scored;
}

}  // namespace lanewise::llm
