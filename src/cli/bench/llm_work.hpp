#pragma once
// The work that `bench llm` times.

#include "llm/engine/engine.hpp"

#include <cstdint>
#include <vector>

namespace lanewise::cli {

struct LlmWork {
    std::uint32_t tokens = 128;  ///< Of each text.
    std::uint32_t depth = 0;     ///< Positions already in the cache.
    std::uint32_t texts = 1;
    std::uint32_t repetitions = 5;
    bool is_prompt = false;
};

/// Tokens a second over the repetitions.
struct Rate {
    double mean = 0;
    double deviation = 0;

    static Rate of(const std::vector<double>& samples);
};

struct TimedWork {
    Rate rate;
    /// The first text as the last run left it. The engine's first logits are those that follow it.
    std::vector<std::uint32_t> tokens;
};

llm::EngineOptions options_for(const LlmWork& work);

/// Sampling and each token's return to the host are counted.
Result<TimedWork> time_work(llm::Engine& engine, const LlmWork& work);

}  // namespace lanewise::cli
