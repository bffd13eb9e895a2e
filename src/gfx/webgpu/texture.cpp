// Makes textures, their parts and samplers.

#include "gfx/formats.hpp"
#include "gfx/webgpu/enums.hpp"
#include "gfx/webgpu/states.hpp"
#include "message/message.hpp"
#include "runtime/internals.hpp"
#include "runtime/webgpu/wgsl_kernel.hpp"

#include <algorithm>
#include <bit>

namespace lanewise::gfx {
namespace {

using detail::GfxInternals;
using detail::TextureState;

Result<TextureOptions> completed(TextureOptions options, const WGPULimits& limits) {
    const std::uint32_t longest = std::max(options.width, options.height);
    if (options.width == 0 || options.height == 0 || longest > limits.maxTextureDimension2D) {
        return failure(ErrorKind::invalid_argument, "texture: {} by {} texels were asked for, and a side has 1 to {}",
                       options.width, options.height, limits.maxTextureDimension2D);
    }
    const bool has_faces = options.shape == Shape::cube || options.shape == Shape::cube_array;
    if (options.layers == 0) options.layers = has_faces ? 6 : 1;
    if (options.shape == Shape::flat && options.layers > 1) {
        return failure(ErrorKind::invalid_argument, "texture: a flat one has 1 layer, not {}; use Shape::array",
                       options.layers);
    }
    if (options.levels == all_levels) options.levels = std::bit_width(longest);
    return options;
}

/// Gives `state` its view.
Result<Texture> with_view(TextureState state) {
    const WGPUTextureViewDescriptor descriptor{.dimension = native(state.info.shape),
                                               .baseMipLevel = state.first_level,
                                               .mipLevelCount = state.info.levels,
                                               .baseArrayLayer = state.first_layer,
                                               .arrayLayerCount = state.info.layers,
                                               .aspect = WGPUTextureAspect_All};
    LW_TRY(create_on(state.device, "texture", [&](webgpu::Context&) {
        state.view.reset(webgpu::api().TextureCreateView(state.texture->get(), &descriptor));
    }));
    return GfxInternals::handle_of<Texture>(std::move(state));
}

TextureState without_view(const TextureState& whole) {
    return {whole.device, whole.owner, whole.texture, nullptr, whole.info, whole.first_layer, whole.first_level};
}

WGPUFilterMode filter_mode(Filter filter) {
    return filter == Filter::linear ? WGPUFilterMode_Linear : WGPUFilterMode_Nearest;
}

}  // namespace

Result<Texture> adopt_texture(const Device& device, webgpu::Owned<WGPUTexture> texture, const TextureOptions& info) {
    auto shared = std::make_shared<const webgpu::Owned<WGPUTexture>>(std::move(texture));
    return with_view({detail::Internals::of(device), device, std::move(shared), nullptr, info});
}

std::uint32_t max_texture_side(const Device& device) {
    const Result<webgpu::Gpu*> gpu = detail::gpu_for(detail::Internals::of(device), "texture");
    return gpu ? (*gpu)->context.adapter.limits.maxTextureDimension2D : 0;
}

Result<Texture> Texture::create(const Device& device, const TextureOptions& options) {
    detail::DeviceState& state = detail::Internals::of(device);
    const webgpu::Gpu* gpu = LW_TRY(detail::gpu_for(state, "texture"));
    const TextureOptions info = LW_TRY(completed(options, gpu->context.adapter.limits));
    const std::uint32_t copies = info.samples == 1 ? WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst : 0;
    const WGPUTextureDescriptor descriptor{
        .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_RenderAttachment | copies,
        .dimension = WGPUTextureDimension_2D,
        .size = {info.width, info.height, info.layers},
        .format = native(info.format),
        .mipLevelCount = info.levels,
        .sampleCount = info.samples};
    webgpu::Owned<WGPUTexture> texture;
    const std::string subject = text("texture: {} by {} of {}", info.width, info.height, facts_of(info.format).name);
    LW_TRY(create_on(state, subject, [&](webgpu::Context& context) {
        texture.reset(webgpu::api().DeviceCreateTexture(context.device(), &descriptor));
    }));
    return adopt_texture(device, std::move(texture), info);
}

const TextureOptions& Texture::info() const {
    static constexpr TextureOptions none{.width = 0, .height = 0};
    return state_ ? state_->info : none;
}

Result<Device> Texture::device() const { return LW_TRY(state_of(*this, "the texture"))->owner; }

Result<Texture> Texture::layer(std::uint32_t index) const {
    TextureState part = without_view(*LW_TRY(state_of(*this, "layer: the texture")));
    if (index >= part.info.layers) {
        return failure(ErrorKind::invalid_argument, "layer: there is no layer {} in a texture of {}", index,
                       part.info.layers);
    }
    part.first_layer += index;
    part.info.layers = 1;
    part.info.shape = Shape::flat;
    return with_view(std::move(part));
}

Result<Texture> Texture::level(std::uint32_t index) const {
    TextureState part = without_view(*LW_TRY(state_of(*this, "level: the texture")));
    if (index >= part.info.levels) {
        return failure(ErrorKind::invalid_argument, "level: there is no level {} in a texture of {}", index,
                       part.info.levels);
    }
    part.first_level += index;
    part.info.levels = 1;
    part.info.width = std::max(part.info.width >> index, 1U);
    part.info.height = std::max(part.info.height >> index, 1U);
    return with_view(std::move(part));
}

Result<Sampler> Sampler::create(const Device& device, const SamplerOptions& options) {
    // A level of detail of 0 would always choose the magnifying filter.
    constexpr float within_first_level = 0.25F;
    const WGPUSamplerDescriptor descriptor{
        .addressModeU = native(options.wrap_u),
        .addressModeV = native(options.wrap_v),
        .addressModeW = WGPUAddressMode_ClampToEdge,
        .magFilter = filter_mode(options.magnify),
        .minFilter = filter_mode(options.minify),
        .mipmapFilter = options.mipmaps == Filter::linear ? WGPUMipmapFilterMode_Linear : WGPUMipmapFilterMode_Nearest,
        .lodMaxClamp = options.mipmaps ? 32 : within_first_level,
        .compare = options.compare ? native(*options.compare) : WGPUCompareFunction_Undefined,
        .maxAnisotropy = options.anisotropy};
    detail::SamplerState state{detail::Internals::of(device)};
    LW_TRY(create_on(state.device, "sampler", [&](webgpu::Context& context) {
        state.handle.reset(webgpu::api().DeviceCreateSampler(context.device(), &descriptor));
    }));
    return GfxInternals::handle_of<Sampler>(std::move(state));
}

}  // namespace lanewise::gfx
