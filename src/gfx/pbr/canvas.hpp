#pragma once

#include "gfx/pbr/draw_lists.hpp"

#include <lanewise/gfx.hpp>

namespace lanewise::gfx {

/// The depth and the samples behind a target, kept from frame to frame while its size and format stay.
class Canvas {
public:
    /// A pass with no draws yet.
    Result<Pass> begin(const Device& device, const Texture& target, std::uint32_t samples, Colour clear) {
        const TextureOptions& info = target.info();
        TextureOptions wanted{.width = info.width, .height = info.height, .format = info.format, .samples = samples};
        if (!depth_ || wanted != made_for_) {
            *this = {};
            made_for_ = wanted;
            if (samples > 1) samples_ = LW_TRY(Texture::create(device, wanted));
            wanted.format = depth_format;
            depth_ = LW_TRY(Texture::create(device, wanted));
        }
        const ColourTarget colour =
            samples_ ? ColourTarget{samples_, clear, target, false} : ColourTarget{target, clear};
        return Pass{.colours = {colour}, .depth = DepthTarget{.texture = depth_, .clear = 0, .keep = false}};
    }

private:
    TextureOptions made_for_;
    Texture samples_;
    Texture depth_;
};

}  // namespace lanewise::gfx
