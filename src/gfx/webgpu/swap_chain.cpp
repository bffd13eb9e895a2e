#include "gfx/webgpu/swap_chain.hpp"

#include "gfx/webgpu/enums.hpp"
#include "gfx/webgpu/states.hpp"
#include "message/message.hpp"
#include "runtime/internals.hpp"
#include "runtime/webgpu/wgsl_kernel.hpp"

#include <algorithm>
#include <tuple>

namespace lanewise::gfx {

SwapChain::SwapChain(Device device, webgpu::Context& context, ClaimedWindow window)
    : device_(std::move(device)), context_(context), window_(std::move(window)) {}

Result<std::unique_ptr<SwapChain>> SwapChain::create(const Device& device, const NativeWindow& window) {
    webgpu::Context& context = LW_TRY(detail::gpu_for(detail::Internals::of(device), "surface"))->context;
    ClaimedWindow claimed = LW_TRY(ClaimedWindow::claim(context.adapter, window));
    std::unique_ptr<SwapChain> chain(new SwapChain(device, context, std::move(claimed)));
    const webgpu::Lock lock = context.lock();
    LW_TRY(context.usable());
    chain->surface_ = chain->window_.create_surface(context.adapter);
    LW_TRY(chain->abilities());
    return chain;
}

SwapChain::~SwapChain() {
    // Its release waits for the device to be idle, which no other thread's submission may meet.
    const webgpu::Lock lock = context_.lock();
    if (!context_.usable()) std::ignore = surface_.release();
    surface_.reset();
}

Result<SwapChain::Abilities> SwapChain::abilities() const {
    WGPUSurfaceCapabilities found{};
    webgpu::api().SurfaceGetCapabilities(surface_.get(), context_.adapter.handle, &found);
    std::optional<Abilities> best;
    for (const Format format : {Format::rgb10_a2, Format::rgba8, Format::bgra8}) {
        if (std::ranges::contains(std::span(found.formats, found.formatCount), native(format))) {
            best = {format, WGPUPresentMode_Fifo};
        }
    }
    for (const WGPUPresentMode mode : {WGPUPresentMode_Immediate, WGPUPresentMode_Mailbox}) {
        if (best && std::ranges::contains(std::span(found.presentModes, found.presentModeCount), mode)) {
            best->unsynchronised = mode;
        }
    }
    webgpu::api().SurfaceCapabilitiesFreeMembers(found);
    if (best) return *best;
    return failure(ErrorKind::unsupported,
                   "surface: the window is gone, or {} ({}) cannot draw on its display; another webgpu:N may",
                   context_.info().name, context_.info().model);
}

Result<void> SwapChain::configure(const Settings& settings) {
    // Asked each time, since it is how a window that has gone is noticed.
    const Abilities offered = LW_TRY(abilities());
    WGPUSurfaceConfiguration configuration{
        .device = context_.device(),
        .format = native(offered.format),
        .usage = WGPUTextureUsage_RenderAttachment,
        .width = settings.width,
        .height = settings.height,
        .presentMode = settings.vsync ? WGPUPresentMode_Fifo : offered.unsynchronised};
    configuration.alphaMode = WGPUCompositeAlphaMode_Auto;
    webgpu::api().SurfaceConfigure(surface_.get(), &configuration);
    configured_ = settings;
    format_ = offered.format;
    return {};
}

Result<webgpu::Owned<WGPUTexture>> SwapChain::next_image(const Settings& settings) {
    for (int attempt = 0; attempt < 2; ++attempt) {
        LW_TRY(context_.usable());
        if (configured_ != settings) LW_TRY(configure(settings));
        WGPUSurfaceTexture next{.status = WGPUSurfaceGetCurrentTextureStatus_Error};
        webgpu::api().SurfaceGetCurrentTexture(surface_.get(), &next);
        if (next.texture != nullptr) return webgpu::Owned<WGPUTexture>(next.texture);
        if (next.status == WGPUSurfaceGetCurrentTextureStatus_Timeout) break;
        configured_.reset();
        if (next.status == WGPUSurfaceGetCurrentTextureStatus_Lost) {
            surface_.reset();
            surface_ = window_.create_surface(context_.adapter);
        }
    }
    return nullptr;
}

Result<void> SwapChain::paint_image(WGPUTexture image, const Settings& settings, const Painter& paint) {
    webgpu::api().TextureAddRef(image);
    const TextureOptions info{.width = settings.width, .height = settings.height, .format = format_, .layers = 1};
    return paint(LW_TRY(adopt_texture(device_, webgpu::Owned<WGPUTexture>(image), info)));
}

Result<bool> SwapChain::show(const Settings& settings, const Painter& paint) {
    detail::DeviceState& device = detail::Internals::of(device_);
    webgpu::Timeline& timeline = webgpu::gpu_of(device.backend()).timeline;
    webgpu::Lock lock = context_.lock();
    // The device draws the frame while the display finds an image for it.
    LW_TRY(timeline.submit());
    webgpu::Owned<WGPUTexture> image = LW_TRY(next_image(settings));
    if (!image) return false;

    lock.unlock();
    const Result<void> painted = paint_image(image.get(), settings, paint);
    lock.lock();
    const Result<void> submitted = timeline.submit();
    if (submitted && !painted) {
        // Its release discards it, and only a new swap chain has all of its images again.
        configured_.reset();
        return std::unexpected(painted.error());
    }
    if (submitted && webgpu::present(surface_.get())) return true;
    std::ignore = image.release();
    return context_.lose("a frame could not be shown");
}

}  // namespace lanewise::gfx
