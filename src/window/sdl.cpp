#include "window/sdl.hpp"

#include "message/message.hpp"
#include "runtime/host/symbol_binder.hpp"
#include "runtime/webgpu/api.hpp"
#include "window/late_wakeups.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace lanewise::windowing {
namespace {

constexpr const char* library_name = host::is_windows ? "SDL3.dll"
                                     : host::is_apple ? "libSDL3.0.dylib"
                                                      : "libSDL3.so.0";

/// What suits a library better than a game. The user's environment and the program's own hints still win.
constexpr std::pair<const char*, const char*> hints[] = {
    {SDL_HINT_NO_SIGNAL_HANDLERS, "1"},       {SDL_HINT_QUIT_ON_LAST_WINDOW_CLOSE, "0"},
    {SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1"},  {SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0"},
    {SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1"},
};

Result<void*> open_library() {
    // By name first: a program that links the library must share that copy.
    Result<void*> by_name = host::open_library(library_name);
    if (by_name) return by_name;
    if (webgpu::library()) {
        if (auto beside_wgpu = host::open_library(text("{}/{}", webgpu::api().folder, library_name)))
            return beside_wgpu;
    }
    return failure(ErrorKind::not_found, "window: SDL3 is not here ({}); install it, or put it beside wgpu-native",
                   by_name.error().message());
}

Result<Sdl> bind_library() {
    host::SymbolBinder bind{LW_TRY(open_library())};
    Sdl bound;
#define LW_BIND(name) bind(bound.name, "SDL_" #name);
    LW_SDL_FUNCTIONS(LW_BIND)
#undef LW_BIND
    if (bind.missing != nullptr) {
        return failure(ErrorKind::not_found, "window: this {} lacks {}; use SDL 3.2 or later", library_name,
                       bind.missing);
    }
    for (const auto& [name, value] : hints) bound.SetHintWithPriority(name, value, SDL_HINT_DEFAULT);
    return bound;
}

const Result<Sdl>& library() {
    static const Result<Sdl>& bound = *new Result<Sdl>(bind_library());
    return bound;
}

bool is_set(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0';
}

}  // namespace

Result<std::shared_ptr<void>> connect_to_display() {
    if (uses_display_server &&
        std::ranges::none_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"}, is_set)) {
        return failure(ErrorKind::not_found, "window: there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set");
    }
    if (!library()) return std::unexpected(library().error());
    if (uses_display_server) tolerate_late_wakeups();
    if (!sdl().InitSubSystem(SDL_INIT_VIDEO)) {
        return failure(ErrorKind::not_found, "window: there is no display that SDL can reach: {}", sdl().GetError());
    }
    return std::shared_ptr<void>(nullptr, [](void*) { sdl().QuitSubSystem(SDL_INIT_VIDEO); });
}

const Sdl& sdl() { return *library(); }

}  // namespace lanewise::windowing
