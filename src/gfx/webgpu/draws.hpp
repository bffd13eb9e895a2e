#pragma once
// The draws of a pass: first checked for what WebGPU would abort on or explain badly, and then encoded.

#include "gfx/webgpu/work.hpp"

#include <lanewise/gfx/pass.hpp>

#include <span>
#include <vector>

namespace lanewise::gfx {

/// Returns the buffers that they use.
Result<std::vector<BufferUse>> check_draws(const detail::DeviceState& device, std::span<const Draw> draws);

/// Needs: `check_draws` has passed them. `whole` is the target.
void encode_draws(WGPURenderPassEncoder pass, std::span<const Draw> draws, Rectangle whole);

}  // namespace lanewise::gfx
