// gfx/webgpu/native_window.hpp, where the only window is a canvas.

#include "gfx/webgpu/native_window.hpp"
#include "message/message.hpp"
#include "runtime/browser/library.hpp"

#include <functional>

namespace lanewise::gfx {

Result<ClaimedWindow> ClaimedWindow::claim(const webgpu::Adapter& /*adapter*/, const NativeWindow& window) {
    const auto* canvas = std::get_if<HtmlCanvas>(&window);
    if (canvas == nullptr) return failure(ErrorKind::unsupported, "surface: a browser draws only into an HtmlCanvas");
    if (!lanewise_is_canvas(canvas->selector.c_str())) {
        return failure(ErrorKind::not_found, "surface: '{}' finds no canvas that is free for WebGPU", canvas->selector);
    }
    return take(window, nullptr, std::hash<std::string>()(canvas->selector));
}

webgpu::Owned<WGPUSurface> ClaimedWindow::create_surface(const webgpu::Adapter& adapter) const {
    const WGPUSurfaceDescriptorFromCanvasHTMLSelector source{
        {.sType = WGPUSType_SurfaceDescriptorFromCanvasHTMLSelector}, std::get<HtmlCanvas>(window_).selector.c_str()};
    const WGPUSurfaceDescriptor descriptor{.nextInChain = &source.chain};
    return webgpu::Owned<WGPUSurface>(wgpuInstanceCreateSurface(adapter.instance, &descriptor));
}

}  // namespace lanewise::gfx
