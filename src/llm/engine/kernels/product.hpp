#pragma once
// A matrix times each vector of a batch, or times a vector for each of its experts. Only the norm before it and the
// bias are fused; projection.hpp does more, for one vector.

#include <lanewise/lanewise.hpp>

#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/weights/device_matrix.hpp"

#include <cstdint>
#include <optional>

namespace lanewise::llm {

struct Product {
    DeviceMatrix matrix;
    std::uint32_t count = 1;   ///< Of output vectors.
    BufferSlice<float> input;  ///< Activations.
    /// Where set, each input is divided by its root mean square, with this added to the mean.
    std::optional<float> rms_epsilon;
    BufferSlice<float> bias;  ///< One a row, or empty.
    /// Vector `v` starts at `v * stride + offset`.
    BufferSlice<float> output;
    std::uint32_t stride = 0, offset = 0;
    /// With experts: the expert of each output, and how many outputs in a run share an input.
    BufferSlice<Route> routes;
    std::uint32_t outputs_per_input = 1;
};

/// The part of a Product that a kernel takes by value, for one shard.
struct ProductShape {
    std::uint32_t count, stride, offset, outputs_per_input;
    ActivationLayout input;
    float inverse_columns;
    std::optional<float> rms_epsilon;
    std::uint32_t strips;                 ///< In a tile.
    std::uint32_t first_row, rows;        ///< Of the shard; with experts, 0 and those of one expert.
    std::uint32_t first_expert, experts;  ///< Of the shard. Without experts, both are 0.
    std::uint32_t run;                    ///< How many vectors a group takes.
};

Result<void> multiply(Launcher& launcher, const Product& product);

}  // namespace lanewise::llm
