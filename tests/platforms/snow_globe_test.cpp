// What the iOS and Android apps share, put through an app's life in X windows.

#include "snow_globe.hpp"
#include "window/screen.hpp"

#include <algorithm>

namespace lanewise::test {
namespace {

using Picture = std::vector<Pixel>;

constexpr std::uint16_t side = 96;
constexpr Pixel night{0, 0, 63, 255};
constexpr Pixel snow{255, 255, 255, 255};

bool is_foliage(Pixel pixel) { return pixel[1] > pixel[0] + 20 && pixel[1] > pixel[2] + 20; }
bool is_bark(Pixel pixel) { return pixel[0] > pixel[1] + 10; }
bool is_night(Pixel pixel) { return is_near(pixel, night); }

struct App {
    TestScreen screen;
    SnowGlobe globe = must(SnowGlobe::create(webgpu_device()));

    /// Draws until the screen shows a whole scene, and one that `suits`.
    Picture show(int width, int height, double seconds, auto suits) {
        Picture picture;
        REQUIRE(eventually([&] {
            if (!must(globe.draw(width, height, seconds))) return false;
            picture = screen.pixels(0, 0, width, height);
            return std::ranges::any_of(picture, is_foliage) && std::ranges::contains(picture, snow) &&
                   !std::ranges::contains(picture, black) && suits(picture);
        }));
        return picture;
    }

    Picture show(int width, int height, double seconds) {
        return show(width, height, seconds, [](const Picture&) { return true; });
    }
};

TEST_CASE("the globe's kernel moves the snow, and a drag turns the model", "[mobile]") {
    App app;
    must(app.globe.attach(app.screen.open_window(side, side)));
    const Picture first = app.show(side, side, 0);
    const Picture later = app.show(side, side, 0.1, [&](const Picture& picture) { return picture != first; });
    for (std::size_t index = 0; index < first.size(); ++index) {
        if (first[index] != snow && later[index] != snow) REQUIRE(first[index] == later[index]);
    }

    // From above, the branches hide the trunk.
    CHECK(std::ranges::any_of(later, is_bark));
    app.globe.turn(0, 0.5F);
    app.show(side, side, 0.1, [](const Picture& picture) { return std::ranges::none_of(picture, is_bark); });
}

TEST_CASE("the globe keeps its model in view as the window is rotated", "[mobile]") {
    App app;
    const gfx::XcbWindow window = app.screen.open_window(1, 1);
    must(app.globe.attach(window));
    for (const auto& [width, height] : {std::pair{40, 130}, {130, 40}, {40, 130}}) {
        app.screen.resize(window, width, height);
        const Picture picture = app.show(width, height, 0);
        for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) {
                const Pixel pixel = picture[y * width + x];
                if (x == 0 || y == 0 || x == width - 1 || y == height - 1) REQUIRE((is_night(pixel) || pixel == snow));
            }
        }
        CHECK(!must(app.globe.draw(0, height, 0)));
    }
}

TEST_CASE("the globe carries on where it was, in a new window", "[mobile]") {
    App app;
    CHECK(!must(app.globe.draw(side, side, 0)));
    gfx::XcbWindow window = app.screen.open_window(side, side);
    must(app.globe.attach(window));
    app.globe.turn(0.1F, 0.1F);
    const Picture first = app.show(side, side, 0);
    const Picture before = app.show(side, side, 0.1, [&](const Picture& picture) { return picture != first; });
    const auto is_as_before = [&](const Picture& picture) { return picture == before; };

    INFO("after an hour in the background");
    must(app.globe.detach());
    app.screen.destroy(window);
    CHECK(!must(app.globe.draw(side, side, 1800)));
    must(app.globe.attach(window = app.screen.open_window(side, side)));
    app.show(side, side, 3600, is_as_before);

    INFO("and after the window went with no warning");
    app.screen.destroy(window);
    REQUIRE(eventually([&] { return !app.globe.draw(side, side, 3600); }));
    CHECK(!must(app.globe.draw(side, side, 3600)));
    must(app.globe.attach(app.screen.open_window(side, side)));
    app.show(side, side, 7200, is_as_before);
}

}  // namespace
}  // namespace lanewise::test
