#include "window/events.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::windowing {
namespace {

std::vector<Inbox*>& inboxes() {
    static std::vector<Inbox*>& list = *new std::vector<Inbox*>;
    return list;
}

/// As of the last key event that was taken. SDL's own state is that of the last one queued, which may be later than the
/// mouse event in hand.
SDL_Keymod held_modifiers = SDL_KMOD_NONE;

input::Modifiers modifiers() {
    return {(held_modifiers & SDL_KMOD_SHIFT) != 0, (held_modifiers & SDL_KMOD_CTRL) != 0,
            (held_modifiers & SDL_KMOD_ALT) != 0};
}

std::string name_of(SDL_Keycode key) {
    std::string name = sdl().GetKeyName(key);
    for (char& letter : name) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return name;
}

}  // namespace

Inbox::Inbox(SDL_Window* window) : window_(window), events_{input::Redraw{}} { inboxes().push_back(this); }

Inbox::~Inbox() { std::erase(inboxes(), this); }

Vector2 Inbox::in_pixels(float x, float y) const { return Vector2(x, y) * sdl().GetWindowPixelDensity(window_); }

void Inbox::ask_for_redraw() {
    const auto is_redraw = [](const input::Event& event) { return std::holds_alternative<input::Redraw>(event); };
    if (std::ranges::none_of(events_, is_redraw)) events_.emplace_back(input::Redraw{});
}

void Inbox::add(const SDL_Event& event) {
    switch (event.type) {
        case SDL_EVENT_KEY_DOWN:
        case SDL_EVENT_KEY_UP:
            events_.emplace_back(input::Key{name_of(event.key.key), event.key.down, event.key.repeat, modifiers()});
            break;
        case SDL_EVENT_MOUSE_BUTTON_DOWN:
        case SDL_EVENT_MOUSE_BUTTON_UP:
            if (event.button.button > SDL_BUTTON_X2) break;
            events_.emplace_back(input::Button{static_cast<input::Button::Which>(event.button.button - SDL_BUTTON_LEFT),
                                               event.button.down, in_pixels(event.button.x, event.button.y),
                                               modifiers()});
            break;
        case SDL_EVENT_MOUSE_MOTION:
            events_.emplace_back(input::Motion{
                in_pixels(event.motion.x, event.motion.y), in_pixels(event.motion.xrel, event.motion.yrel),
                (event.motion.state & SDL_BUTTON_LMASK) != 0, (event.motion.state & SDL_BUTTON_MMASK) != 0,
                (event.motion.state & SDL_BUTTON_RMASK) != 0, modifiers()});
            break;
        case SDL_EVENT_MOUSE_WHEEL:
            events_.emplace_back(input::Wheel{
                {event.wheel.x, event.wheel.y}, in_pixels(event.wheel.mouse_x, event.wheel.mouse_y), modifiers()});
            break;
        case SDL_EVENT_DROP_FILE: drop_.files.emplace_back(event.drop.data); break;
        case SDL_EVENT_DROP_COMPLETE:
            if (!drop_.files.empty()) events_.emplace_back(std::exchange(drop_, {}));
            break;
        case SDL_EVENT_WINDOW_EXPOSED:
        case SDL_EVENT_WINDOW_SHOWN:
        case SDL_EVENT_WINDOW_RESTORED:
        case SDL_EVENT_WINDOW_PIXEL_SIZE_CHANGED:
        case SDL_EVENT_WINDOW_DISPLAY_SCALE_CHANGED: ask_for_redraw(); break;
        case SDL_EVENT_WINDOW_CLOSE_REQUESTED:
        case SDL_EVENT_QUIT: events_.emplace_back(input::Close{}); break;
        default: break;
    }
}

void Inbox::deliver_all() {
    for (SDL_Event event; sdl().PollEvent(&event);) {
        if (event.type == SDL_EVENT_KEY_DOWN || event.type == SDL_EVENT_KEY_UP) held_modifiers = event.key.mod;
        const SDL_Window* window = sdl().GetWindowFromEvent(&event);
        for (Inbox* inbox : inboxes()) {
            if (inbox->window_ == window || event.type == SDL_EVENT_QUIT) inbox->add(event);
        }
    }
    held_modifiers = sdl().GetModState();
}

std::vector<input::Event> Inbox::poll() {
    deliver_all();
    return std::exchange(events_, {});
}

std::vector<input::Event> Inbox::wait() {
    const auto has_events = [](const Inbox* inbox) { return !inbox->events_.empty(); };
    for (deliver_all(); std::ranges::none_of(inboxes(), has_events); deliver_all()) sdl().WaitEventTimeout(nullptr, -1);
    return std::exchange(events_, {});
}

}  // namespace lanewise::windowing
