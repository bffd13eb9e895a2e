#pragma once
// SDL has one queue for all windows. Each window's events are moved from it to a list of its own, as ours.

#include "window/sdl.hpp"

#include <lanewise/input.hpp>

#include <vector>

namespace lanewise::windowing {

class Inbox {
public:
    explicit Inbox(SDL_Window* window);
    Inbox(const Inbox&) = delete;
    Inbox& operator=(const Inbox&) = delete;
    ~Inbox();

    std::vector<input::Event> poll();
    /// Until any window has an event.
    std::vector<input::Event> wait();
    void ask_for_redraw();

private:
    static void deliver_all();
    void add(const SDL_Event& event);
    [[nodiscard]] Vector2 in_pixels(float x, float y) const;

    SDL_Window* window_;
    std::vector<input::Event> events_;
    input::Drop drop_;  ///< The files so far of a drop that has not ended.
};

}  // namespace lanewise::windowing
