#pragma once
// The launches that turn vectors of floats into a HalfBatch.

#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/kernels/residual.hpp"
#include "llm/engine/kernels/tensor/half_batch.hpp"

namespace lanewise::llm::tensor {

/// A vector passes through shared memory, four floats at a time.
constexpr bool can_narrow(std::uint32_t width) { return width % 4 == 0 && width <= 56 * 1024; }

struct FloatVectors {
    BufferSlice<float> values;
    /// Vector `v` starts at `v * stride + offset`, a multiple of 4.
    std::uint32_t width = 0, stride = 0, offset = 0;

    static FloatVectors plain(const BufferSlice<float>& values, std::uint32_t width) { return {values, width, width}; }
    static FloatVectors of_activations(const BufferSlice<float>& activations, std::uint32_t width) {
        const auto layout = ActivationLayout::for_values(width);
        return {activations, width, layout.floats(), layout.values()};
    }
};

Result<void> narrow(Launcher& launcher, const FloatVectors& input, bool applies_gelu, const HalfBatch& output);

/// Adds to the residual stream, unless `addend.values` is empty, and writes the stream's RMS norm. There are no
/// experts, and `stream.output` is left alone.
Result<void> add_and_narrow(Launcher& launcher, const Addend& addend, const ResidualStream& stream,
                            const HalfBatch& output);

}  // namespace lanewise::llm::tensor
