#include <lanewise/window.hpp>

#include "message/message.hpp"
#include "window/events.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>

namespace lanewise {
namespace {

using windowing::sdl;

/// SDL's limit.
constexpr std::uint32_t longest_window_side = 16384;
constexpr int hidden_nap_milliseconds = 50;

struct DestroyWindow {
    SDL_MetalView view = nullptr;  ///< On Apple's systems, what is drawn into.

    void operator()(SDL_Window* window) const {
        if (view != nullptr) sdl().Metal_DestroyView(view);
        sdl().DestroyWindow(window);
    }
};
using OwnedWindow = std::unique_ptr<SDL_Window, DestroyWindow>;

Result<OwnedWindow> create_window(const WindowOptions& options) {
    // X11 and Windows count in pixels and have a scale. Wayland and macOS count in points, and this is 1.
    const float scale = std::max(sdl().GetDisplayContentScale(sdl().GetPrimaryDisplay()), 1.F);
    const auto scaled = [&](std::uint32_t points) {
        return std::min<long>(std::lround(static_cast<float>(points) * scale), longest_window_side);
    };
    const SDL_PropertiesID wishes = sdl().CreateProperties();
    sdl().SetStringProperty(wishes, SDL_PROP_WINDOW_CREATE_TITLE_STRING, options.title.c_str());
    sdl().SetNumberProperty(wishes, SDL_PROP_WINDOW_CREATE_WIDTH_NUMBER, scaled(options.width));
    sdl().SetNumberProperty(wishes, SDL_PROP_WINDOW_CREATE_HEIGHT_NUMBER, scaled(options.height));
    sdl().SetBooleanProperty(wishes, SDL_PROP_WINDOW_CREATE_RESIZABLE_BOOLEAN, options.resizable);
    sdl().SetBooleanProperty(wishes, SDL_PROP_WINDOW_CREATE_HIGH_PIXEL_DENSITY_BOOLEAN, true);
    sdl().SetBooleanProperty(wishes, SDL_PROP_WINDOW_CREATE_EXTERNAL_GRAPHICS_CONTEXT_BOOLEAN, true);
    sdl().SetBooleanProperty(wishes, SDL_PROP_WINDOW_CREATE_METAL_BOOLEAN, host::is_apple);
    OwnedWindow window(sdl().CreateWindowWithProperties(wishes));
    if (window && host::is_apple) window.get_deleter().view = sdl().Metal_CreateView(window.get());
    const std::string cause = sdl().GetError();
    sdl().DestroyProperties(wishes);
    if (window) return window;
    return failure(ErrorKind::io, "window: the display refused one: {}", cause);
}

Result<gfx::NativeWindow> native_handle(const OwnedWindow& window) {
    if (SDL_MetalView view = window.get_deleter().view) return gfx::MetalLayer{sdl().Metal_GetLayer(view)};
    const SDL_PropertiesID facts = sdl().GetWindowProperties(window.get());
    const auto pointer = [&](const char* name) { return sdl().GetPointerProperty(facts, name, nullptr); };
    if (void* display = pointer(SDL_PROP_WINDOW_WAYLAND_DISPLAY_POINTER)) {
        return gfx::WaylandSurface{display, pointer(SDL_PROP_WINDOW_WAYLAND_SURFACE_POINTER)};
    }
    if (void* display = pointer(SDL_PROP_WINDOW_X11_DISPLAY_POINTER)) {
        const Sint64 number = sdl().GetNumberProperty(facts, SDL_PROP_WINDOW_X11_WINDOW_NUMBER, 0);
        return gfx::XlibWindow{display, static_cast<std::uint64_t>(number)};
    }
    if (void* handle = pointer(SDL_PROP_WINDOW_WIN32_HWND_POINTER)) {
        return gfx::Win32Window{pointer(SDL_PROP_WINDOW_WIN32_INSTANCE_POINTER), handle};
    }
    // SDL has fallen back on windows that nobody sees.
    if (!windowing::uses_display_server)
        return failure(ErrorKind::not_found, "window: there is no display that SDL can reach");
    return failure(ErrorKind::not_found,
                   "window: there is no display that SDL can reach; check DISPLAY or WAYLAND_DISPLAY, and that "
                   "libX11 or libwayland-client is installed");
}

}  // namespace

class Window::State {
public:
    State(std::shared_ptr<void> display, OwnedWindow window, gfx::Surface surface)
        : display(std::move(display)), window(std::move(window)), surface(std::move(surface)) {}

    static Result<std::unique_ptr<State>> open(const Device& device, const WindowOptions& options) {
        std::shared_ptr<void> display = LW_TRY(windowing::connect_to_display());
        OwnedWindow window = LW_TRY(create_window(options));
        const gfx::NativeWindow handle = LW_TRY(native_handle(window));
        gfx::Surface surface = LW_TRY(gfx::Surface::create(device, handle, options.surface));
        return std::make_unique<State>(std::move(display), std::move(window), std::move(surface));
    }

    std::vector<input::Event> noted(std::vector<input::Event> events) {
        const auto is_close = [](const input::Event& event) { return std::holds_alternative<input::Close>(event); };
        if (std::ranges::any_of(events, is_close)) is_open = false;
        return events;
    }

    // Each must outlive the next.
    std::shared_ptr<void> display;
    OwnedWindow window;
    gfx::Surface surface;

    windowing::Inbox inbox{window.get()};
    std::chrono::steady_clock::time_point opened = std::chrono::steady_clock::now();
    bool is_open = true;
};

Window::Window(std::unique_ptr<State> state) : state_(std::move(state)) {}
Window::Window(Window&&) noexcept = default;
Window& Window::operator=(Window&&) noexcept = default;
Window::~Window() = default;

Result<Window> Window::open(const Device& device, const WindowOptions& options) {
    const auto [shortest, longest] = std::minmax(options.width, options.height);
    if (shortest == 0 || longest > longest_window_side) {
        return failure(ErrorKind::invalid_argument, "window: {} by {} was asked for, and a side has 1 to {}",
                       options.width, options.height, longest_window_side);
    }
    Result<std::unique_ptr<State>> state = State::open(device, options);
    if (!state && state.error().kind() == ErrorKind::unsupported && std::getenv("WAYLAND_DISPLAY") != nullptr) {
        // Some drivers, our lavapipe among them, know only X11, which a Wayland desktop offers too.
        sdl().SetHintWithPriority(SDL_HINT_VIDEO_DRIVER, "x11", SDL_HINT_OVERRIDE);
        if (auto through_x11 = State::open(device, options)) state = std::move(through_x11);
        sdl().ResetHint(SDL_HINT_VIDEO_DRIVER);
    }
    return Window(LW_TRY(std::move(state)));
}

std::vector<input::Event> Window::poll() {
    if (!state_) return {};
    return state_->noted(state_->inbox.poll());
}

std::vector<input::Event> Window::wait() {
    if (!state_) return {};
    return state_->noted(state_->inbox.wait());
}

bool Window::is_open() const { return state_ && state_->is_open; }

WindowSize Window::size() const {
    int width = 0;
    int height = 0;
    if (!state_ || !sdl().GetWindowSizeInPixels(state_->window.get(), &width, &height)) return {};
    return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height),
            sdl().GetWindowDisplayScale(state_->window.get())};
}

double Window::seconds() const {
    return state_ ? std::chrono::duration<double>(std::chrono::steady_clock::now() - state_->opened).count() : 0;
}

void Window::set_title(const std::string& title) {
    if (state_) sdl().SetWindowTitle(state_->window.get(), title.c_str());
}

Result<gfx::Texture> Window::acquire() {
    if (!state_) return failure(ErrorKind::invalid_argument, "acquire: the window was moved from");
    const WindowSize now = size();
    return state_->surface.acquire(now.width, now.height);
}

Result<void> Window::present() {
    if (!state_) return failure(ErrorKind::invalid_argument, "present: the window was moved from");
    constexpr SDL_WindowFlags unseen = SDL_WINDOW_HIDDEN | SDL_WINDOW_MINIMIZED | SDL_WINDOW_OCCLUDED;
    if ((sdl().GetWindowFlags(state_->window.get()) & unseen) == 0) {
        if (LW_TRY(state_->surface.present())) return {};
        state_->inbox.ask_for_redraw();
    }
    // Nothing else would slow a loop that draws all the time.
    sdl().WaitEventTimeout(nullptr, hidden_nap_milliseconds);
    return {};
}

}  // namespace lanewise
