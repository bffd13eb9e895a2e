#pragma once
// The launches that work on the residual stream with no matrix product: its start, and layer normalisation.

#include <lanewise/lanewise.hpp>

#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/weights/device_matrix.hpp"

#include <cstdint>

namespace lanewise::llm {

/// Starts the residual stream with the row of the token at the current position.
struct Embedding {
    DeviceMatrix matrix;
    BufferSlice<float> positions;  ///< A row to add for each position, or empty.
    BufferSlice<std::uint32_t> tokens;
    BufferSlice<Progress> progress;
    BufferSlice<float> gain;  ///< Of the first norm.
    BufferSlice<float> residual;
    BufferSlice<float> output;  ///< Activations.
};

/// It opens a pass, so it does not overlap the launch before it, which changes Progress.
Result<void> embed(Launcher& launcher, const Embedding& embedding);

/// Unlike an RMS norm, this does not commute with the product that follows, so it is a launch of its own.
struct LayerNorm {
    BufferSlice<float> residual, gain;
    BufferSlice<float> bias;  ///< May be empty.
    float epsilon = 0;
    BufferSlice<float> output;  ///< Activations.
};

Result<void> normalise(Launcher& launcher, const LayerNorm& norm);

}  // namespace lanewise::llm
