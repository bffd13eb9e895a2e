#pragma once

#include "flags.hpp"

#include <lanewise/nn.hpp>

/// A cosine decay over `steps`, after a short warm-up, in the flags' precision.
lanewise::nn::TrainerOptions options_for(const Flags& flags, std::uint32_t steps);

/// Trains until `steps` have been taken in all, with a progress bar, and the flags' checkpoints and loss curve.
lanewise::Result<void> train(const lanewise::nn::Graph& graph, const lanewise::nn::Trainer& trainer,
                             std::uint32_t steps, const Flags& flags);
