#pragma once

#include "nn/graph/state.hpp"
#include "nn/kernels/update.hpp"

#include <lanewise/recording.hpp>

namespace lanewise::nn::detail {

/// A stretch of a step, after which a bucket of gradients is ready to be summed over the ranks.
struct Segment {
    Recording work;
    BufferSlice<float> bucket;
};

struct TrainerState {
    std::shared_ptr<GraphState> graph;
    Rule rule;
    std::vector<std::string> names = {};
    std::vector<Trained> trained = {};
    StepState step = {};
    std::vector<Segment> segments = {};  ///< None with one rank.
    Recording rest = {};
    std::vector<float> losses = {};
};

/// Gives each gradient and the loss their bytes, and records the step. Needs: the rest of `state`.
Result<void> record_step(TrainerState& state, const Gradients& gradients, const TrainerOptions& options);

}  // namespace lanewise::nn::detail
