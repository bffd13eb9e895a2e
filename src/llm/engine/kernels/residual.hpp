#pragma once
// The launches that work on the residual stream with no matrix product. Each takes `count` tokens.

#include <lanewise/lanewise.hpp>

#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/weights/device_matrix.hpp"

#include <cstdint>

namespace lanewise::llm {

struct ResidualStream {
    std::uint32_t count = 1, width = 0;
    BufferSlice<float> sums;
    BufferSlice<float> gain;    ///< Of the norm that follows.
    BufferSlice<float> output;  ///< Activations.
};

/// Starts the residual stream with each token's row.
struct Embedding {
    DeviceMatrix matrix;
    float scale = 1;
    BufferSlice<float> positions;  ///< A row to add for each position, or empty.
    BufferSlice<Progress> progress;
};

/// It opens a pass, so it does not overlap the launch before it, which changes Progress.
Result<void> embed(Launcher& launcher, const Embedding& embedding, const ResidualStream& stream);

/// What a block adds to the residual stream.
struct Addend {
    BufferSlice<float> values;
    /// Of an RMS norm of `values`, or empty.
    BufferSlice<float> gain;
    float epsilon = 0;
    /// With experts, `values` has this many vectors for each token, which are added up under their routes' weights.
    std::uint32_t experts = 0;
    BufferSlice<Route> routes;
};

Result<void> add(Launcher& launcher, const Addend& addend, const ResidualStream& stream);

/// A layer norm. Unlike an RMS norm it does not commute with the product that follows, so it is a launch of its own.
/// `bias` may be empty.
Result<void> normalise(Launcher& launcher, const ResidualStream& stream, const BufferSlice<float>& bias, float epsilon);

}  // namespace lanewise::llm
