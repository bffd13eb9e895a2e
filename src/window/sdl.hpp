#pragma once
// SDL3, found at run time, so that a program still starts where it is absent.

#include <lanewise/result.hpp>

#include "runtime/host/system.hpp"

#include <SDL3/SDL.h>

#include <memory>
#include <type_traits>

#define LW_SDL_FUNCTIONS(X)       \
    X(CreateProperties)           \
    X(CreateWindowWithProperties) \
    X(DestroyProperties)          \
    X(DestroyWindow)              \
    X(GetDisplayContentScale)     \
    X(GetError)                   \
    X(GetKeyName)                 \
    X(GetModState)                \
    X(GetNumberProperty)          \
    X(GetPointerProperty)         \
    X(GetPrimaryDisplay)          \
    X(GetWindowDisplayScale)      \
    X(GetWindowFlags)             \
    X(GetWindowFromEvent)         \
    X(GetWindowPixelDensity)      \
    X(GetWindowProperties)        \
    X(GetWindowSizeInPixels)      \
    X(InitSubSystem)              \
    X(Metal_CreateView)           \
    X(Metal_DestroyView)          \
    X(Metal_GetLayer)             \
    X(PollEvent)                  \
    X(QuitSubSystem)              \
    X(ResetHint)                  \
    X(SetBooleanProperty)         \
    X(SetHintWithPriority)        \
    X(SetNumberProperty)          \
    X(SetStringProperty)          \
    X(SetWindowTitle)             \
    X(WaitEventTimeout)

namespace lanewise::windowing {

/// X11 or Wayland, which a machine may lack.
inline constexpr bool uses_display_server = !host::is_windows && !host::is_apple && !host::is_android;

/// The functions that are called, without their prefix.
struct Sdl {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name being declared.
#define LW_DECLARE(name) std::add_pointer_t<decltype(SDL_##name)> name = nullptr;
    LW_SDL_FUNCTIONS(LW_DECLARE)
#undef LW_DECLARE
};

/// Connects to the display, for as long as any result lives. SDL itself stays loaded until the process ends.
Result<std::shared_ptr<void>> connect_to_display();
/// Needs: `connect_to_display` has succeeded.
const Sdl& sdl();

}  // namespace lanewise::windowing
