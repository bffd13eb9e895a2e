#pragma once

#include <lanewise/device.hpp>
#include <lanewise/gfx/texture.hpp>
#include <lanewise/image.hpp>
#include <lanewise/result.hpp>

#include <utility>

namespace lanewise::gfx {

/// Distant light from every direction, filtered for each roughness. A shared handle that any thread may use.
/// Making one only queues the filtering.
class Environment {
public:
    /// A grey room with soft boxes, which shows base colours as they were authored.
    [[nodiscard]] static Result<Environment> studio(const Device& device);
    /// From an equirectangular picture, whose middle lies along +X. One of 8 or 16 bits is taken as sRGB.
    [[nodiscard]] static Result<Environment> from_panorama(const Device& device, const Image& panorama);

    /// A cube. Roughness rises evenly through its levels from 0 to 1, and the last is also the diffuse light.
    [[nodiscard]] const Texture& radiance() const { return radiance_; }

private:
    explicit Environment(Texture radiance) : radiance_(std::move(radiance)) {}

    Texture radiance_;
};

}  // namespace lanewise::gfx
