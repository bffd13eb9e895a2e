#pragma once
// The X server that tests/cli/x_server.py starts for this program. A user's own display is never touched.

#include "gfx/drawing.hpp"

#include <lanewise/window.hpp>

#include <xcb/xcb.h>

#include <chrono>
#include <thread>

namespace lanewise::test {

class TestScreen {
public:
    TestScreen() {
        if (std::getenv("LANEWISE_TEST_DISPLAY") == nullptr) SKIP("it needs Xvfb and xdotool, and to be run by ctest");
        connection_ = xcb_connect(nullptr, nullptr);
        REQUIRE(xcb_connection_has_error(connection_) == 0);
        root_ = xcb_setup_roots_iterator(xcb_get_setup(connection_)).data->root;
    }
    TestScreen(const TestScreen&) = delete;
    TestScreen& operator=(const TestScreen&) = delete;
    ~TestScreen() { xcb_disconnect(connection_); }

    /// At the top left.
    [[nodiscard]] gfx::XcbWindow open_window(std::uint16_t width, std::uint16_t height) const {
        const xcb_window_t window = xcb_generate_id(connection_);
        finish(xcb_create_window_checked(connection_, XCB_COPY_FROM_PARENT, window, root_, 0, 0, width, height, 0,
                                         XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT, 0, nullptr));
        finish(xcb_map_window_checked(connection_, window));
        return {connection_, window};
    }

    void resize(gfx::XcbWindow window, std::uint32_t side) const { resize(window, side, side); }

    void resize(gfx::XcbWindow window, std::uint32_t width, std::uint32_t height) const {
        const std::uint32_t sides[] = {width, height};
        finish(xcb_configure_window_checked(connection_, window.window,
                                            XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT, sides));
    }

    void destroy(gfx::XcbWindow window) const { finish(xcb_destroy_window_checked(connection_, window.window)); }

    /// Row by row.
    [[nodiscard]] std::vector<Pixel> pixels(std::int16_t x, std::int16_t y, std::uint16_t width,
                                            std::uint16_t height) const {
        const auto request = xcb_get_image(connection_, XCB_IMAGE_FORMAT_Z_PIXMAP, root_, x, y, width, height, ~0U);
        xcb_get_image_reply_t* image = xcb_get_image_reply(connection_, request, nullptr);
        REQUIRE(image != nullptr);
        std::vector<Pixel> found(width * height);
        const std::uint8_t* bytes = xcb_get_image_data(image);
        for (Pixel& each : found) {
            each = {bytes[2], bytes[1], bytes[0], 255};
            bytes += 4;
        }
        std::free(image);
        return found;
    }

    [[nodiscard]] Pixel pixel(std::int16_t x, std::int16_t y) const { return pixels(x, y, 1, 1).front(); }

private:
    void finish(xcb_void_cookie_t request) const { REQUIRE(xcb_request_check(connection_, request) == nullptr); }

    xcb_connection_t* connection_ = nullptr;
    xcb_window_t root_ = 0;
};

/// Whether `holds` comes true within a minute.
bool eventually(auto holds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!holds()) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return true;
}

inline void fill(const gfx::Texture& frame, gfx::Colour colour) {
    must(gfx::render(must(frame.device()).stream(), {.colours = {{frame, colour}}}));
}

}  // namespace lanewise::test
