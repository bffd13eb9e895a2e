#include "llm/engine/kernels/sampling.hpp"

#include "llm/engine/fixtures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lanewise::test {
namespace {

/// The tokens drawn from the same logits at `count` positions.
std::vector<std::uint32_t> draw(const Device& device, const std::vector<float>& logits, llm::Progress progress,
                                std::uint32_t count = 1) {
    llm::Launcher launcher = llm::Launcher::for_device(device);
    const llm::Draw draw{.vocabulary = static_cast<std::uint32_t>(logits.size()),
                         .logits = must(device.upload(logits)),
                         .candidates = must(device.alloc<llm::Candidate>(llm::candidate_count)),
                         .pages = must(device.alloc<std::uint32_t>(count + 1)),
                         .tokens = must(device.alloc<std::uint32_t>(2)),
                         .progress = must(device.upload(std::vector{progress}))};
    const Recording one = must(launcher.stream.record([&] { return sample(launcher, draw); }));
    const auto tokens = must(device.alloc<std::uint32_t>(count));
    for (std::uint32_t i = 0; i < count; ++i) {
        must(one.replay());
        must(launcher.stream.copy(must(tokens.slice(i, 1)), must(draw.tokens.slice(llm::drawn_index(0, i), 1))));
    }
    return must(tokens.read());
}

}  // namespace

TEST_CASE("greedy sampling takes the first of the largest logits", "[engine]") {
    const Device device = GENERATE(every_device());
    const std::uint32_t size = GENERATE(1, 2, 257, 16'385, 151'936);
    std::vector<float> logits = normal_values(size, size);
    const auto best = std::ranges::max_element(logits);
    CHECK(draw(device, logits, {})[0] == best - logits.begin());
    logits.back() = *best;
    CHECK(draw(device, logits, {})[0] == best - logits.begin());
    logits.back() = *best + 1;
    CHECK(draw(device, logits, {})[0] == size - 1);
}

TEST_CASE("sampling follows the softmax of the logits over the temperature", "[engine]") {
    const Device device = GENERATE(every_device());
    const float temperature = GENERATE(0.5F, 1.F, 3.F);
    constexpr std::uint32_t draws = 6000;
    const std::vector<float> logits = normal_values(20, 7, 0.7F);
    Doubles expected;
    for (const float logit : logits) expected.push_back(std::exp(logit / temperature));
    const double total = std::reduce(expected.begin(), expected.end());

    const auto tokens = draw(device, logits, {0, temperature, 11, 12}, draws);
    double chi_square = 0;
    for (std::uint32_t token = 0; token < logits.size(); ++token) {
        const double want = draws * expected[token] / total;
        chi_square += std::pow(static_cast<double>(std::ranges::count(tokens, token)) - want, 2) / want;
    }
    CHECK(chi_square < 43.8);  // The 99.9th percentile at 19 degrees of freedom.
}

TEST_CASE("a seed repeats its draws, and either half of it changes them", "[engine]") {
    const Device device = GENERATE(every_device());
    const std::vector<float> logits = normal_values(1000, 8);
    const auto first = draw(device, logits, {0, 1, 5, 6}, 20);
    CHECK(draw(device, logits, {0, 1, 5, 6}, 20) == first);
    CHECK(draw(device, logits, {0, 1, 4, 6}, 20) != first);
    CHECK(draw(device, logits, {0, 1, 5, 7}, 20) != first);
    CHECK(draw(device, logits, {0, 1e-30F, 5, 6}) == draw(device, logits, {}));
}

TEST_CASE("a logit that is not finite yields no token", "[engine]") {
    const Device device = GENERATE(every_device());
    std::vector<float> logits = normal_values(1000, 9);
    logits[777] = GENERATE(NAN, INFINITY);
    CHECK(draw(device, logits, {0, GENERATE(0.F, 1.F)})[0] == llm::no_token);
}

}  // namespace lanewise::test
