// Windows of ours, and the events that they give. tests/cli/view_test.py has resizing, dropped files and density.

#include "runtime/scoped_variable.hpp"
#include "window/screen.hpp"

namespace lanewise::test {
namespace {

void xdotool(const std::string& words) {
    // NOLINTNEXTLINE(bugprone-command-processor): the words are this file's own.
    REQUIRE(std::system(("xdotool " + words).c_str()) == 0);
}

/// The first of that kind, among the events in `pending` and those to come, that `fits`.
template <class Kind>
Kind next_event(Window& window, std::vector<input::Event>& pending, auto fits) {
    std::optional<Kind> found;
    REQUIRE(eventually([&] {
        pending.append_range(window.poll());
        for (; !pending.empty() && !found; pending.erase(pending.begin())) {
            if (const Kind* event = std::get_if<Kind>(&pending.front()); event && fits(*event)) found = *event;
        }
        return found.has_value();
    }));
    return *found;
}

TEST_CASE("each window shows its own frames and gets its own input", "[window]") {
    const TestScreen screen;
    const Device device = webgpu_device();
    Window left = must(Window::open(device, {.title = "left one", .width = 100, .height = 80}));
    Window right = must(Window::open(device, {.width = 60, .height = 50}));
    right.set_title("right one");
    CHECK(left.size().width == 100);
    CHECK(left.size().scale == 1);
    CHECK(!left.wait().empty());
    xdotool("search --name 'left one' windowmove --sync 0 0");
    xdotool("search --name 'right one' windowmove --sync 200 0 windowfocus --sync");
    CHECK(eventually([&] {
        left.poll();
        right.poll();
        fill(must(left.acquire()), {1, 0, 0});
        fill(must(right.acquire()), {0, 0, 1});
        must(left.present());
        must(right.present());
        return screen.pixel(99, 79) == red && screen.pixel(259, 49) == blue;
    }));

    xdotool("mousemove 210 20 key ctrl+a F1 mousedown 3 mousemove 225 12 mouseup 3 click 4");
    std::vector<input::Event> pending;
    const auto any = [](const auto&) { return true; };
    const auto key = next_event<input::Key>(right, pending, [](const auto& each) { return each.name == "a"; });
    CHECK((key.pressed && key.modifiers.control && !key.modifiers.shift && !key.repeated));
    next_event<input::Key>(right, pending, [](const auto& each) { return each.name == "f1" && !each.pressed; });
    const auto button = next_event<input::Button>(right, pending, any);
    CHECK((button.which == input::Button::Which::right && button.pressed && button.position == Vector2(10, 20)));
    const auto motion =
        next_event<input::Motion>(right, pending, [](const auto& each) { return each.position.x > 10; });
    CHECK((motion.right && !motion.left && motion.position == Vector2(25, 12) && motion.change == Vector2(15, -8)));
    CHECK(next_event<input::Wheel>(right, pending, any).notches == Vector2(0, 1));
    for (const input::Event& event : left.poll()) CHECK(!std::holds_alternative<input::Key>(event));
    CHECK((left.is_open() && right.is_open()));
}

TEST_CASE("a window opens again after the last has gone", "[window]") {
    const TestScreen screen;
    for (int time = 0; time < 2; ++time) {
        Window window = must(Window::open(webgpu_device(), {.width = 20, .height = 20}));
        fill(must(window.acquire()), {0, 1, 0});
        must(window.present());
        CHECK(eventually([&] { return screen.pixel(400, 300) == green; }));
    }
}

TEST_CASE("with no display, or an absurd size, opening is an error", "[window]") {
    const Device device = webgpu_device();
    const ScopedVariable x11("DISPLAY", "");
    const ScopedVariable wayland("WAYLAND_DISPLAY", "");
    const ScopedVariable socket("WAYLAND_SOCKET", "");
    expect_error(Window::open(device), ErrorKind::not_found, {"no display"});
    expect_error(Window::open(device, {.width = 0}), ErrorKind::invalid_argument, {"0 by 720"});
    expect_error(Window::open(device, {.height = 1 << 30}), ErrorKind::invalid_argument, {"16384"});
}

}  // namespace
}  // namespace lanewise::test
