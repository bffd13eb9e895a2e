#pragma once
// Shows frames in a window that the program owns. It needs no SDL; for a window of ours see <lanewise/window.hpp>.

#include <lanewise/device.hpp>
#include <lanewise/gfx/texture.hpp>
#include <lanewise/result.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <variant>

namespace lanewise::gfx {

struct XlibWindow {
    void* display = nullptr;  ///< A `Display*`.
    std::uint64_t window = 0;
};

struct XcbWindow {
    void* connection = nullptr;  ///< An `xcb_connection_t*`.
    std::uint32_t window = 0;
};

struct WaylandSurface {
    void* display = nullptr;  ///< A `wl_display*`.
    void* surface = nullptr;  ///< A `wl_surface*`.
};

struct Win32Window {
    void* instance = nullptr;  ///< An `HINSTANCE`.
    void* window = nullptr;    ///< An `HWND`.
};

struct MetalLayer {
    void* layer = nullptr;  ///< A `CAMetalLayer*`.
};

struct AndroidWindow {
    void* window = nullptr;  ///< An `ANativeWindow*`.
};

/// In a browser.
struct HtmlCanvas {
    std::string selector;  ///< In CSS, such as "#view".
};

/// What its pointers point at must outlive the surface.
using NativeWindow =
    std::variant<XlibWindow, XcbWindow, WaylandSurface, Win32Window, MetalLayer, AndroidWindow, HtmlCanvas>;

struct SurfaceOptions {
    /// Of the frames: any that holds colour, whatever the display has. An `_srgb` one, or one of floats, holds linear
    /// light; any other is shown as it is stored. Alpha is ignored.
    Format format = Format::rgba8_srgb;
    /// Whether `present` keeps to the display's rate. A driver that has no other way does so anyway.
    bool vsync = true;
};

/// One thread may use it at a time. A window has one surface at a time.
class Surface {
public:
    [[nodiscard]] static Result<Surface> create(const Device& device, const NativeWindow& window,
                                                const SurfaceOptions& options = {});

    /// From the next `acquire` on.
    [[nodiscard]] Result<void> configure(const SurfaceOptions& options);

    /// The frame to draw into, for a window of that size in pixels. It is an ordinary texture, and the same one, with
    /// its texels, until the size or the format changes. A window with no area gets one texel, which is never shown.
    [[nodiscard]] Result<Texture> acquire(std::uint32_t width, std::uint32_t height);

    /// Shows the frame as the work queued so far on any stream leaves it. False if the window cannot show one now, as
    /// when it has no area or is being resized: try again later. It is an error if the window is gone.
    [[nodiscard]] Result<bool> present();

    Surface(Surface&&) noexcept;
    Surface& operator=(Surface&&) noexcept;
    ~Surface();

private:
    class State;
    explicit Surface(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace lanewise::gfx
