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

struct Draw {
    BufferSlice<float> logits;
    BufferSlice<Candidate> candidates;  ///< Scratch, `candidate_count` long.
    BufferSlice<std::uint32_t> tokens;
    BufferSlice<Progress> progress;
};

/// Draws the token after the current position from the softmax of the logits over the temperature.
/// The draw depends on the seed and the position alone. A tie goes to the lower id.
Result<void> sample(Launcher& launcher, const Draw& draw);

/// Moves on to a token that is already known.
Result<void> advance(Launcher& launcher, const BufferSlice<Progress>& progress);

}  // namespace lanewise::llm
