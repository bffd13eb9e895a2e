// The host's sampler and the stop strings, against their definitions.

#include "llm/generation/sampler.hpp"
#include "llm/generation/stop_strings.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace lanewise::llm {
namespace {

std::vector<Token> survivors_by_sorting(const Sampling& sampling, const std::vector<float>& logits) {
    std::vector<Token> tokens(logits.size());
    std::iota(tokens.begin(), tokens.end(), 0);
    std::erase_if(tokens, [&](Token token) { return std::isinf(logits[token]); });
    std::ranges::stable_sort(tokens, std::greater{}, [&](Token token) { return logits[token]; });
    if (sampling.top_k != 0) tokens.resize(std::min<std::size_t>(tokens.size(), sampling.top_k));
    const auto weight = [&](Token token) {
        return std::exp(static_cast<double>(logits[token]) / sampling.temperature);
    };
    double total = 0;
    for (const Token token : tokens) total += weight(token);
    std::vector<Token> kept;
    double so_far = 0;
    for (const Token token : tokens) {
        const bool is_in_nucleus = kept.empty() || sampling.top_p == 1 || so_far < sampling.top_p * total;
        if (is_in_nucleus && weight(token) >= sampling.min_p * weight(tokens.front())) kept.push_back(token);
        so_far += weight(token);
    }
    std::ranges::sort(kept);
    return kept;
}

TEST_CASE("top-k, top-p and min-p keep what sorting would", "[generation]") {
    std::mt19937 random(1);
    const auto one_of = [&]<class T>(std::initializer_list<T> values) {
        return values.begin()[random() % values.size()];
    };
    for (int round = 0; round < 1000; ++round) {
        std::vector<float> logits(one_of({1, 2, 7, 300}));
        for (float& logit : logits) logit = random() % 9 == 0 ? -INFINITY : static_cast<float>(random() % 64) / 8;
        logits[random() % logits.size()] = 3;
        const Sampling sampling{.temperature = one_of({0.3F, 1.F, 2.5F}),
                                .top_k = one_of({0U, 1U, 5U, 40U}),
                                .top_p = one_of({1.F, 0.F, 0.3137F, 0.9519F}),
                                .min_p = one_of({0.F, 0.05F, 1.F})};
        CAPTURE(round);
        std::vector<Token> found = surviving_tokens(sampling, logits);
        std::ranges::sort(found);
        REQUIRE(found == survivors_by_sorting(sampling, logits));
    }
}

TEST_CASE("the bias and the penalties act on the tokens that they name", "[generation]") {
    std::vector<float> logits{4, -4, 4, 4, 4};
    const Sampling sampling{.logit_bias = {{4, -1}, {0, 2}},
                            .repetition_penalty = 2,
                            .repetition_window = 4,
                            .frequency_penalty = 0.25F,
                            .presence_penalty = 1};
    adjust_logits(sampling, std::vector<Token>{3, 0, 1, 2, 2}, 3, logits);
    CHECK(logits == std::vector<float>{3, -8, 0.5F, 4, 3});
}

TEST_CASE("a text is cut before its first stop string, however it is divided", "[generation]") {
    std::mt19937 random(2);
    const auto letters = [&](std::size_t size) {
        std::string words(size, ' ');
        for (char& letter : words) letter = "abc"[random() % 3];
        return words;
    };
    for (int round = 0; round < 2000; ++round) {
        const std::vector<std::string> stops{letters(2 + random() % 5), letters(3 + random() % 2)};
        const std::string whole = letters(30);
        std::optional<std::size_t> cut;
        for (std::size_t end = 0; end <= whole.size() && !cut; ++end) {
            for (const std::string& stop : stops) {
                if (whole.substr(0, end).ends_with(stop)) cut = std::min(cut.value_or(end), end - stop.size());
            }
        }
        StopStrings filter(stops);
        std::string passed;
        for (std::size_t at = 0, size = 0; at < whole.size() && !filter.has_stopped(); at += size) {
            size = random() % 7;
            passed += filter.push(whole.substr(at, size));
        }
        if (!filter.has_stopped()) passed += filter.take_held();
        CAPTURE(whole, stops);
        REQUIRE(filter.has_stopped() == cut.has_value());
        REQUIRE(passed == whole.substr(0, cut.value_or(whole.size())));
    }
}

}  // namespace
}  // namespace lanewise::llm
