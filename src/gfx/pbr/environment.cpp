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

/// `sharp` draws the faces of the light itself.
Result<Texture> filtered(const Device& device, std::uint32_t side, const Draw& sharp) {
    TextureOptions options{side, side, radiance_format, Shape::cube, 6, all_levels};
    const Texture source = LW_TRY(Texture::create(device, options));
    LW_TRY(draw_faces(device, source, 0, sharp));
    LW_TRY(source.generate_mipmaps(device.stream()));

    options.levels = std::bit_width(side / roughest_side);
    Texture radiance = LW_TRY(Texture::create(device, options));
    LW_TRY(draw_faces(device, radiance, 0, sharp));
    const Pipeline blur = LW_TRY(compile_filter(device, FilterShader::prefilter));
    const Sampler trilinear = LW_TRY(Sampler::create(device));
    for (std::uint32_t level = 1; level < options.levels; ++level) {
        const float roughness = static_cast<float>(level) / static_cast<float>(options.levels - 1);
        // A level has a quarter of the texels of the one before, so it can afford more samples for its wider lobe.
        const Lobe lobe{roughness * roughness, 12U << level};
        const BindGroup group = LW_TRY(blur.bind({source, trilinear, Binding::uniform(lobe)}));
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
    const Pipeline pipeline = LW_TRY(compile_filter(device, FilterShader::studio));
    return Environment(LW_TRY(filtered(device, studio_side, {.pipeline = pipeline})));
}

Result<Environment> Environment::from_panorama(const Device& device, const Image& panorama) {
    std::ignore = LW_TRY(albedo_table(device));
    const Texture picture = LW_TRY(Texture::upload(device, panorama));
    const Sampler around = LW_TRY(Sampler::create(device, {.wrap_u = Wrap::repeat}));
    const Pipeline pipeline = LW_TRY(compile_filter(device, FilterShader::panorama));
    const BindGroup group = LW_TRY(pipeline.bind({picture, around}));
    const std::uint32_t side = std::clamp(std::bit_ceil(panorama.width / 4), studio_side, panorama_side);
    return Environment(LW_TRY(filtered(device, side, {.pipeline = pipeline, .bindings = {group}})));
}

}  // namespace lanewise::gfx
