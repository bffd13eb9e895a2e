#pragma once
// A window to draw into, with its keyboard and mouse. Link lanewise::window. SDL3 is loaded as the first one opens.

#include <lanewise/device.hpp>
#include <lanewise/gfx/surface.hpp>
#include <lanewise/gfx/view.hpp>
#include <lanewise/input.hpp>
#include <lanewise/result.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace lanewise {

struct WindowOptions {
    std::string title = "Lanewise";
    std::uint32_t width = 1280;  ///< In points, as is `height`.
    std::uint32_t height = 720;
    bool resizable = true;
    gfx::SurfaceOptions surface;
};

struct WindowSize {
    std::uint32_t width = 0;  ///< In pixels, as is `height`.
    std::uint32_t height = 0;
    float scale = 1;  ///< Pixels to a point: 2 on a display of high density.

    /// The width over the height, or 1 with no area.
    [[nodiscard]] float aspect() const {
        return width > 0 && height > 0 ? static_cast<float>(width) / static_cast<float>(height) : 1;
    }
};

/// One thread opens, uses and drops all of a program's windows. A window stays on the screen until it is dropped.
class Window {
public:
    /// With no display, or no SDL3, the error is `not_found`.
    [[nodiscard]] static Result<Window> open(const Device& device, const WindowOptions& options = {});

    /// What has happened to it since the last call. Call this or `wait` for each frame.
    std::vector<input::Event> poll();
    /// The same, once there is anything to give, or another window has. It uses no processor meanwhile.
    std::vector<input::Event> wait();
    /// False once either has given a `Close`.
    [[nodiscard]] bool is_open() const;

    [[nodiscard]] WindowSize size() const;
    /// Since it opened.
    [[nodiscard]] double seconds() const;
    /// UTF-8.
    void set_title(const std::string& title);

    /// The frame to draw into, of the window's size. See gfx::Surface.
    [[nodiscard]] Result<gfx::Texture> acquire();
    /// Shows that frame. While the window is hidden it naps instead. A frame that is lost brings a `Redraw`.
    [[nodiscard]] Result<void> present();

    Window(Window&&) noexcept;
    Window& operator=(Window&&) noexcept;
    ~Window();

private:
    class State;
    explicit Window(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

/// Moves a camera as `lanewise view` does, and says whether the event was one that does. The left button and the arrows
/// orbit; the other buttons, or shift with those, pan; the wheel, + and - zoom.
bool steer(gfx::Orbit& orbit, const input::Event& event, const WindowSize& window);

}  // namespace lanewise
