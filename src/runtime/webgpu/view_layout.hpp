#pragma once
// Spreads the views of a launch over storage bindings, by WebGPU's rules on aliasing.

#include "runtime/webgpu/context.hpp"
#include "wgsl_interface/bindings.hpp"

#include <span>
#include <vector>

namespace lanewise::webgpu {

struct ViewRange {
    Position start;
    std::size_t bytes;
    bool written;
};

/// The part of a buffer that one binding shows.
struct Window {
    const GpuBuffer* buffer;
    std::size_t begin;
    std::size_t end;

    [[nodiscard]] std::size_t bytes() const { return end - begin; }
};

struct ViewLayout {
    wgsl_interface::Pattern pattern;
    std::vector<Window> windows;  ///< For each binding.
};

/// Guarantees: a buffer that is written has only writable windows, and they do not overlap. The limits are kept where
/// that is possible; the caller checks.
ViewLayout lay_out_views(std::span<const ViewRange> views, std::size_t most_bindings, std::size_t most_bytes);

}  // namespace lanewise::webgpu
