#pragma once
// A program's window as a WebGPU surface.

#include "runtime/webgpu/platform.hpp"

#include <lanewise/gfx/surface.hpp>

#include <cstdint>
#include <memory>

namespace lanewise::gfx {

/// While it lives no other can be made for the same window, since drivers refuse a window a second swap chain.
class ClaimedWindow {
public:
    /// Refuses each handle that wgpu-native would abort on: a null one, and one of a window system that is not here.
    static Result<ClaimedWindow> claim(const webgpu::Adapter& adapter, const NativeWindow& window);

    [[nodiscard]] webgpu::Owned<WGPUSurface> create_surface(const webgpu::Adapter& adapter) const;

private:
    /// The last two tell the window from every other.
    static Result<ClaimedWindow> take(const NativeWindow& window, const void* connection, std::uint64_t number);

    NativeWindow window_;
    std::shared_ptr<void> claim_;
};

}  // namespace lanewise::gfx
