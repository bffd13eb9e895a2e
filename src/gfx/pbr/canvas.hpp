#pragma once

#include "gfx/pbr/draw_lists.hpp"

#include <lanewise/gfx.hpp>

namespace lanewise::gfx {

/// The depth and the samples behind a target, kept from frame to frame while its size and format stay.
class Canvas {
public:
    /// A pass with no draws yet.
    Result<Pass> begin(const Device& device, const Texture& target, std::uint32_t samples, Colour clear) {
        const TextureOptions& wanted = target.info();
        if (!depth_ || wanted.width != size_.width || wanted.height != size_.height || wanted.format != size_.format) {
            *this = {};
            TextureOptions options{
                .width = wanted.width, .height = wanted.height, .format = wanted.format, .samples = samples};
            if (samples > 1) samples_ = LW_TRY(Texture::create(device, options));
            options.format = depth_format;
            depth_ = LW_TRY(Texture::create(device, options));
            size_ = wanted;
        }
        const ColourTarget colour =
            samples_ ? ColourTarget{samples_, clear, target, false} : ColourTarget{target, clear};
        return Pass{.colours = {colour}, .depth = DepthTarget{.texture = depth_, .clear = 0, .keep = false}};
    }

private:
    TextureOptions size_;
    Texture samples_;
    Texture depth_;
};

}  // namespace lanewise::gfx
