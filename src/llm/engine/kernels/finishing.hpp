#pragma once
// What follows a product that has no epilogue of its own. Each takes `count` vectors of plain floats.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/kernels/projection.hpp"

#include <cstdint>

namespace lanewise::llm {

/// Normalises and turns the query and key heads, and stores the keys and values in the cache.
struct HeadPlacement {
    std::uint32_t count = 1;
    HeadLayout layout;
    BufferSlice<float> products;  ///< Each token's query heads, key heads and value heads.
    BufferSlice<float> gains;     ///< A query head's and then a key head's, or empty.
    float epsilon = 0;
    BufferSlice<float> rope;  ///< May be empty.
    BufferSlice<Progress> progress;
    BufferSlice<float> queries, cache;
};

Result<void> place_heads(Launcher& launcher, const HeadPlacement& placement);

/// Writes `width` activations a vector, as the epilogue `function` would.
Result<void> activate(Launcher& launcher, Epilogue function, std::uint32_t count, std::uint32_t width,
                      const BufferSlice<float>& products, const BufferSlice<float>& output);

/// Picks each token's `active` experts of highest score, and weighs them by the softmax of the scores.
struct Routing {
    std::uint32_t count = 1, experts = 0, active = 0;
    bool normalises = true;  ///< The softmax is over the active experts alone.
    BufferSlice<float> scores;
    BufferSlice<Route> routes;
};

Result<void> route(Launcher& launcher, const Routing& routing);

Result<void> cap_logits(Launcher& launcher, const BufferSlice<float>& logits, float cap);

}  // namespace lanewise::llm
