// Surfaces on XCB windows that the test owns. A Window's is made from Xlib's handle.

#include "window/screen.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <atomic>

namespace lanewise::test {
namespace {

TEST_CASE("a surface shows frames of each format", "[surface]") {
    const TestScreen screen;
    auto surface = must(gfx::Surface::create(webgpu_device(), screen.open_window(40, 30)));
    using enum gfx::Format;
    // In sRGB, light of 0.5 and 0.2 is 188 and 124.
    constexpr Pixel encoded{188, 124, 0, 255};
    constexpr Pixel stored{128, 51, 0, 255};
    bool vsync = false;
    for (const auto& [format, expected] : {std::pair{rgba8_srgb, encoded},
                                           {rgba8, stored},
                                           {bgra8_srgb, encoded},
                                           {bgra8, stored},
                                           {rgba16_float, encoded},
                                           {rgb10_a2, stored}}) {
        must(surface.configure({format, vsync = !vsync}));
        const gfx::Texture frame = must(surface.acquire(40, 30));
        CHECK(frame.info().format == format);
        fill(frame, {0.5F, 0.2F, 0, 0});
        CHECK(must(surface.present()));
        CHECK(eventually([&] { return is_near(screen.pixel(39, 29), expected); }));
    }
}

TEST_CASE("every level of sRGB reaches the screen exactly, the right way up", "[surface]") {
    const TestScreen screen;
    const Device device = webgpu_device();
    auto surface = must(gfx::Surface::create(device, screen.open_window(16, 16)));
    std::vector<Pixel> levels(256);
    for (int level = 0; level < 256; ++level) levels[level] = {std::uint8_t(level), std::uint8_t(~level), 9, 255};
    const Stream other = must(device.create_stream());
    must(must(surface.acquire(16, 16)).write(other, levels));
    must(surface.present());
    REQUIRE(eventually([&] { return screen.pixel(15, 15) == levels.back(); }));
    for (int level = 0; level < 256; ++level) CHECK(screen.pixel(level % 16, level / 16) == levels[level]);
}

TEST_CASE("a surface follows its window's size, while another thread keeps the device busy", "[surface]") {
    const TestScreen screen;
    const Device device = webgpu_device();
    const gfx::XcbWindow window = screen.open_window(8, 8);
    auto surface = must(gfx::Surface::create(device, window));
    std::atomic<bool> failed = false;
    const std::jthread busy([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) failed = failed || !device.upload(std::vector{1, 2, 3});
    });
    for (int side = 10; side < 200; side += 17) {
        screen.resize(window, side);
        // Frames for the size that it had, and for none, do no harm.
        must(surface.acquire(side - 3, side + 3));
        must(surface.present());
        fill(must(surface.acquire(0, side)), {});
        CHECK(!must(surface.present()));
        CHECK(eventually([&] {
            fill(must(surface.acquire(side, side)), {0, 1, 0});
            return must(surface.present()) && screen.pixel(side - 1, side - 1) == green;
        }));
    }
    CHECK(!failed);
}

TEST_CASE("frames may be skipped, shown twice, and used after their surface is gone", "[surface]") {
    const TestScreen screen;
    const gfx::XcbWindow window = screen.open_window(4, 1);
    gfx::Texture frame;
    for (const Pixel colour : {red, blue}) {
        auto surface = must(gfx::Surface::create(webgpu_device(), window));
        for (int skipped = 0; skipped < 9; ++skipped) frame = must(surface.acquire(4, 1));
        fill(frame, {colour[0] / 255.F, 0, colour[2] / 255.F});
        for (int shown = 0; shown < 9; ++shown) must(surface.present());
        CHECK(eventually([&] { return screen.pixel(0, 0) == colour; }));
    }
    fill(frame, {0, 1, 0});
    CHECK(pixels_of(frame) == std::vector(4, green));
}

TEST_CASE("a surface's misuse is an error, and so is the loss of its window", "[surface]") {
    const TestScreen screen;
    const Device device = webgpu_device();
    const gfx::XcbWindow window = screen.open_window(4, 4);
    auto surface = must(gfx::Surface::create(device, window));
    expect_error(gfx::Surface::create(device, window), ErrorKind::invalid_argument, {"already has one"});
    expect_error(surface.present(), ErrorKind::invalid_argument, {"acquire"});
    expect_error(surface.acquire(1 << 20, 4), ErrorKind::invalid_argument, {"1048576"});
    expect_error(surface.configure({gfx::Format::depth16}), ErrorKind::invalid_argument, {"depth16"});
    must(surface.acquire(4, 4));
    must(surface.present());

    screen.destroy(window);
    if (GENERATE(false, true)) must(surface.acquire(5, 5));
    REQUIRE(eventually([&] { return !surface.present(); }));
    expect_error(surface.present(), ErrorKind::unsupported, {"the window is gone"});
    {
        const gfx::Surface moved = std::move(surface);
    }
    // NOLINTNEXTLINE(bugprone-use-after-move)
    expect_error(surface.present(), ErrorKind::invalid_argument, {"moved from"});
    expect_error(gfx::Surface::create(device, window), ErrorKind::unsupported, {"the window is gone"});
    CHECK(pixels_of(strip(device)).size() == 4);
}

TEST_CASE("handles that are null or of another platform are refused", "[surface]") {
    const Device device = webgpu_device();
    int object = 0;
    for (const gfx::NativeWindow& handle :
         std::vector<gfx::NativeWindow>{gfx::XlibWindow{nullptr, 1}, gfx::XcbWindow{&object, 0},
                                        gfx::WaylandSurface{&object, nullptr}, gfx::MetalLayer{}}) {
        expect_error(gfx::Surface::create(device, handle), ErrorKind::invalid_argument, {"null"});
    }
    expect_error(gfx::Surface::create(device, gfx::Win32Window{&object, &object}), ErrorKind::unsupported, {"Win32"});
    expect_error(gfx::Surface::create(device, gfx::MetalLayer{&object}), ErrorKind::unsupported, {"Metal"});
    expect_error(gfx::Surface::create(device, gfx::AndroidWindow{&object}), ErrorKind::unsupported, {"Android"});
    CHECK(error_of(gfx::Surface::create(must(Device::open("cpu")), gfx::XlibWindow{})).message().contains("cpu"));
}

}  // namespace
}  // namespace lanewise::test
