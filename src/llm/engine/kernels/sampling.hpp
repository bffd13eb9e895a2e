#pragma once
// The launches that close a pass, and move on to the next position.

#include <lanewise/lanewise.hpp>

#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/launcher.hpp"

#include <cstdint>

namespace lanewise::llm {

struct Candidate {
    float score;
    std::uint32_t token;
};

inline constexpr std::uint32_t candidate_count = 64;

/// Where the token that follows `position` is left, for a pass's token number `index`. There are two places, so that
/// the host can read one while the next pass runs.
constexpr std::uint32_t drawn_index(std::uint32_t index, std::uint32_t position) { return 2 * index + position % 2; }

struct Draw {
    std::uint32_t count = 1, vocabulary = 0;
    BufferSlice<float> logits;
    BufferSlice<Candidate> candidates;  ///< Scratch, `candidate_count` a token.
    BufferSlice<std::uint32_t> pages, tokens;
    BufferSlice<Progress> progress;
};

/// For each of the pass's first `count` tokens, draws the next from the softmax of the logits over the temperature,
/// and moves its Progress on to that one. A draw depends on the seed and the position alone. A tie goes to the lower
/// id.
Result<void> sample(Launcher& launcher, const Draw& draw);

}  // namespace lanewise::llm
