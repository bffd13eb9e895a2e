#pragma once
// The images that a window shows. wgpu-native aborts on nearly any fault in their use: a configuration that the window
// lacks or that meets another thread's submission, a second image while one is out, work on an image that has been
// shown, and the release of one that could not be. So an image never outlives the one call that lends it.

#include "gfx/webgpu/native_window.hpp"
#include "runtime/webgpu/context.hpp"

#include <lanewise/gfx/surface.hpp>

#include <functional>
#include <optional>

namespace lanewise::gfx {

class SwapChain {
public:
    struct Settings {
        std::uint32_t width;  ///< From 1 to the device's limit, as is `height`.
        std::uint32_t height;
        bool vsync;

        bool operator==(const Settings&) const = default;
    };
    /// Queues a pass into the image, whose format stores plain numbers, and keeps no handle to it.
    using Painter = std::function<Result<void>(const Texture& image)>;

    static Result<std::unique_ptr<SwapChain>> create(const Device& device, const NativeWindow& window);
    SwapChain(const SwapChain&) = delete;
    SwapChain& operator=(const SwapChain&) = delete;
    ~SwapChain();

    /// False, with nothing painted, if the window has no image to give just now.
    Result<bool> show(const Settings& settings, const Painter& paint);

private:
    struct Abilities {
        Format format;
        WGPUPresentMode unsynchronised;
    };

    SwapChain(Device device, webgpu::Context& context, ClaimedWindow window);

    // These need the context's lock.
    [[nodiscard]] Result<Abilities> abilities() const;
    Result<void> configure(const Settings& settings);
    Result<webgpu::Owned<WGPUTexture>> next_image(const Settings& settings);

    Result<void> paint_image(WGPUTexture image, const Settings& settings, const Painter& paint);

    Device device_;
    webgpu::Context& context_;
    ClaimedWindow window_;
    webgpu::Owned<WGPUSurface> surface_;
    std::optional<Settings> configured_;
    Format format_ = Format::bgra8;
};

}  // namespace lanewise::gfx
