#include "gfx/webgpu/native_window.hpp"

#include "message/message.hpp"

#include <algorithm>

namespace lanewise::gfx {
namespace {

#ifdef __APPLE__
constexpr bool has_metal = true;
#else
constexpr bool has_metal = false;
#endif
#ifdef _WIN32
constexpr bool has_direct3d = true;
#else
constexpr bool has_direct3d = false;
#endif

template <class Source>
struct WindowFacts {
    std::string_view system;
    std::string_view vulkan_extension;
    const void* connection;  ///< With `window`, what tells it from every other.
    std::uint64_t window;
    Source source;
    bool needs_vulkan = true;
};

std::uint64_t number_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

WindowFacts<WGPUSurfaceSourceXlibWindow> window_facts(const XlibWindow& handle) {
    const WGPUChainedStruct chain{.sType = WGPUSType_SurfaceSourceXlibWindow};
    return {"Xlib", "VK_KHR_xlib_surface", handle.display, handle.window, {chain, handle.display, handle.window}};
}

WindowFacts<WGPUSurfaceSourceXCBWindow> window_facts(const XcbWindow& handle) {
    const WGPUChainedStruct chain{.sType = WGPUSType_SurfaceSourceXCBWindow};
    return {"XCB", "VK_KHR_xcb_surface", handle.connection, handle.window, {chain, handle.connection, handle.window}};
}

WindowFacts<WGPUSurfaceSourceWaylandSurface> window_facts(const WaylandSurface& handle) {
    const WGPUSurfaceSourceWaylandSurface source{
        {.sType = WGPUSType_SurfaceSourceWaylandSurface}, handle.display, handle.surface};
    return {"Wayland", "VK_KHR_wayland_surface", handle.display, number_of(handle.surface), source};
}

WindowFacts<WGPUSurfaceSourceWindowsHWND> window_facts(const Win32Window& handle) {
    const WGPUSurfaceSourceWindowsHWND source{
        {.sType = WGPUSType_SurfaceSourceWindowsHWND}, handle.instance, handle.window};
    return {"Win32", "VK_KHR_win32_surface", handle.instance, number_of(handle.window), source, !has_direct3d};
}

WindowFacts<WGPUSurfaceSourceMetalLayer> window_facts(const MetalLayer& handle) {
    const WGPUSurfaceSourceMetalLayer source{{.sType = WGPUSType_SurfaceSourceMetalLayer}, handle.layer};
    return {"Metal", "VK_EXT_metal_surface", handle.layer, number_of(handle.layer), source, !has_metal};
}

WindowFacts<WGPUSurfaceSourceAndroidNativeWindow> window_facts(const AndroidWindow& handle) {
    const WGPUSurfaceSourceAndroidNativeWindow source{{.sType = WGPUSType_SurfaceSourceAndroidNativeWindow},
                                                      handle.window};
    return {"Android", "VK_KHR_android_surface", handle.window, number_of(handle.window), source};
}

/// Never reached: `claim` refuses it.
WindowFacts<WGPUSurfaceSourceMetalLayer> window_facts(const HtmlCanvas& /*handle*/) {
    return window_facts(MetalLayer{});
}

}  // namespace

Result<ClaimedWindow> ClaimedWindow::claim(const webgpu::Adapter& adapter, const NativeWindow& window) {
    if (std::holds_alternative<HtmlCanvas>(window))
        return failure(ErrorKind::unsupported, "surface: only a browser draws into an HtmlCanvas");
    const auto check_and_take = [&](const auto& handle) -> Result<ClaimedWindow> {
        const auto facts = window_facts(handle);
        if (facts.connection == nullptr || facts.window == 0) {
            return failure(ErrorKind::invalid_argument, "surface: a part of the {} handle is null", facts.system);
        }
        if (facts.needs_vulkan && !std::ranges::contains(adapter.vulkan_extensions, facts.vulkan_extension)) {
            return failure(ErrorKind::unsupported, "surface: no driver here draws into {} windows, for want of {}",
                           facts.system, facts.vulkan_extension);
        }
        return take(window, facts.connection, facts.window);
    };
    return std::visit(check_and_take, window);
}

webgpu::Owned<WGPUSurface> ClaimedWindow::create_surface(const webgpu::Adapter& adapter) const {
    const auto create = [&](const auto& handle) {
        const auto source = window_facts(handle).source;
        const WGPUSurfaceDescriptor descriptor{.nextInChain = &source.chain};
        return webgpu::Owned<WGPUSurface>(webgpu::api().InstanceCreateSurface(adapter.instance, &descriptor));
    };
    return std::visit(create, window_);
}

}  // namespace lanewise::gfx
