#pragma once
// What happens to a window. Places are in its pixels, from the top left.

#include <lanewise/maths.hpp>

#include <cstdint>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

namespace lanewise::input {

struct Modifiers {
    bool shift = false;
    bool control = false;
    bool alt = false;
};

struct Key {
    /// What the key gives alone in the user's layout, or SDL's name for it, in lower case: "a", "1", "+", "space",
    /// "escape", "return", "left", "f1", "keypad +".
    std::string name;
    bool pressed = true;    ///< Else released.
    bool repeated = false;  ///< It is being held.
    Modifiers modifiers;
};

struct Button {
    enum class Which : std::uint8_t { left, middle, right, back, forward };

    Which which = Which::left;
    bool pressed = true;
    Vector2 position{0};
    Modifiers modifiers;
};

/// A drag goes on outside the window.
struct Motion {
    Vector2 position{0};
    Vector2 change{0};
    /// The buttons that are held.
    bool left = false;
    bool middle = false;
    bool right = false;
    Modifiers modifiers;
};

struct Wheel {
    Vector2 notches{0};  ///< To the right, and away from the user. A touchpad gives fractions.
    Vector2 position{0};
    Modifiers modifiers;
};

/// The files that were dropped together.
struct Drop {
    std::vector<std::filesystem::path> files;
};

/// The window's size or scale has changed, or it has been uncovered, and it needs a new frame.
struct Redraw {};

/// The user asks for the window to close.
struct Close {};

/// Later releases may add kinds.
using Event = std::variant<Key, Button, Motion, Wheel, Drop, Redraw, Close>;

}  // namespace lanewise::input
