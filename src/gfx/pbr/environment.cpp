// Makes and filters environments, with a render pass for each face of each level.

#include "gfx/pbr/environment.hpp"

#include "gfx/pbr/shader_source.hpp"

#include <lanewise/gfx.hpp>
#include <lanewise/gfx/environment.hpp>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <tuple>

namespace lanewise::gfx {
namespace {

constexpr Format radiance_format = Format::rgba16_float;
/// The studio is smooth, and a panorama may have a sun.
constexpr std::uint32_t studio_side = 128;
constexpr std::uint32_t panorama_side = 256;
constexpr std::uint32_t roughest_side = 8;
constexpr std::uint32_t table_side = 48;

struct Lobe {
    float alpha;
    std::uint32_t sample_count;
};

Result<Pipeline> compile_filter(const Device& device, FilterShader shader) {
    return Pipeline::compile(device, filter_source(shader), {.name = "environment", .colours = {{radiance_format}}});
}

/// Draws each face of one level, giving the shader the face as its instance.
Result<void> draw_faces(const Device& device, const Texture& cube, std::uint32_t level, Draw draw) {
    const Texture faces = LW_TRY(cube.level(level));
    for (std::uint32_t face = 0; face < faces.info().layers; ++face) {
        draw.ranges = {{.count = 3, .first_instance = face}};
        const Texture target = LW_TRY(faces.layer(face));
        LW_TRY(render(device.stream(), {.colours = {{target}}, .draws = {draw}}));
    }
    return {};
}

Lobe lobe_of(std::uint32_t level, std::uint32_t levels) {
    // Far narrower than a texel, but not 0, which has no density.
    if (level == 0) return {3e-4F, 1};
    const float roughness = static_cast<float>(level) / static_cast<float>(levels - 1);
    // A level has a quarter of the texels of the one before, so it can afford more samples for its wider lobe.
    return {roughness * roughness, 12U << level};
}

/// `source` is what the shader reads besides its lobe.
Result<Texture> filtered(const Device& device, std::uint32_t side, FilterShader shader, std::vector<Binding> source) {
    const std::uint32_t levels = std::bit_width(side / roughest_side);
    Texture radiance = LW_TRY(Texture::create(device, {side, side, radiance_format, Shape::cube, 6, levels}));
    const Pipeline blur = LW_TRY(compile_filter(device, shader));
    source.insert(source.begin(), Binding::uniform(Lobe{}));
    for (std::uint32_t level = 0; level < levels; ++level) {
        source.front() = Binding::uniform(lobe_of(level, levels));
        const BindGroup group = LW_TRY(blur.bind(source));
        LW_TRY(draw_faces(device, radiance, level, {.pipeline = blur, .bindings = {group}}));
    }
    return radiance;
}

}  // namespace

Result<Texture> albedo_table(const Device& device) {
    // Kept as long as their devices: until the process ends.
    static std::mutex mutex;
    static auto& known = *new std::map<std::string, Texture>;
    const std::scoped_lock lock(mutex);
    Texture& kept = known[device.info().name];
    if (kept) return kept;
    const Texture table = LW_TRY(Texture::create(device, {table_side, table_side, radiance_format}));
    const Pipeline pipeline = LW_TRY(compile_filter(device, FilterShader::albedo_table));
    LW_TRY(render(device.stream(), {.colours = {{table}}, .draws = {{.pipeline = pipeline, .count = 3}}}));
    return kept = table;
}

Result<Environment> Environment::studio(const Device& device) {
    // Made now, as a caller may be loading its scene meanwhile.
    std::ignore = LW_TRY(albedo_table(device));
    return Environment(LW_TRY(filtered(device, studio_side, FilterShader::studio, {})));
}

Result<Environment> Environment::from_panorama(const Device& device, const Image& panorama) {
    std::ignore = LW_TRY(albedo_table(device));
    const Texture picture = LW_TRY(Texture::upload(device, panorama));
    const Sampler around = LW_TRY(Sampler::create(device, {.wrap_u = Wrap::repeat}));
    const Pipeline pipeline = LW_TRY(compile_filter(device, FilterShader::panorama));
    const BindGroup group = LW_TRY(pipeline.bind({picture, around}));
    const std::uint32_t side = std::clamp(std::bit_ceil(panorama.width / 4), studio_side, panorama_side);
    const Texture cube = LW_TRY(Texture::create(device, {side, side, radiance_format, Shape::cube, 6, all_levels}));
    LW_TRY(draw_faces(device, cube, 0, {.pipeline = pipeline, .bindings = {group}}));
    LW_TRY(cube.generate_mipmaps(device.stream()));
    const Sampler trilinear = LW_TRY(Sampler::create(device));
    return Environment(LW_TRY(filtered(device, side, FilterShader::prefilter, {cube, trilinear})));
}

}  // namespace lanewise::gfx
