// A frame: shadow maps, then the backdrop that glass shows, then the picture. Shaders tone-map as they draw, so there
// is no pass after that, and MSAA smooths bright edges too.

#include <lanewise/gfx/scene_renderer.hpp>

#include "gfx/formats.hpp"
#include "gfx/pbr/canvas.hpp"
#include "gfx/pbr/draw_lists.hpp"
#include "gfx/pbr/environment.hpp"
#include "gfx/srgb.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <bit>

namespace lanewise::gfx {
namespace {

constexpr Format backdrop_format = Format::rgba16_float;

Colour stored_background(Colour colour, const Output& output) {
    const auto stored = [&](float linear) {
        return (output.needs_encoding() ? srgb_from_linear(linear) : linear) * colour.alpha;
    };
    return {stored(colour.red), stored(colour.green), stored(colour.blue), colour.alpha};
}

/// For sRGB pixels that were blended in linear light.
void divide_by_alpha(Image& image) {
    for (std::size_t at = 0; at < image.pixels.size(); at += 4) {
        const auto alpha = static_cast<float>(image.pixels[at + 3]) / 255;
        if (alpha == 0 || alpha == 1) continue;
        for (std::byte& channel : std::span(image.pixels).subspan(at, 3)) {
            const float linear = std::min(linear_from_srgb(static_cast<float>(channel) / 255) / alpha, 1.F);
            channel = static_cast<std::byte>(std::lround(srgb_from_linear(linear) * 255));
        }
    }
}

}  // namespace

class SceneRenderer::State {
public:
    State(SceneResources resources, const Pose& pose, std::uint32_t samples)
        : resources_(std::move(resources)),
          scene_(pose.scene()),
          shown_nodes_(pose.shown_nodes().begin(), pose.shown_nodes().end()),
          samples_(samples) {}

    Result<void> draw(const Pose& pose, const Texture& target, const FrameOptions& options) {
        return draw_frame(pose, target, options, samples_);
    }

    Result<Texture> draw_picture(const Pose& pose, std::uint32_t width, std::uint32_t height,
                                 const FrameOptions& options) {
        if (!is_faster_supersampled(pose, width, height)) {
            Texture target = LW_TRY(Texture::create(device(), {width, height}));
            LW_TRY(draw(pose, target, options));
            return target;
        }
        const Texture doubled =
            LW_TRY(Texture::create(device(), {.width = 2 * width, .height = 2 * height, .levels = 2}));
        LW_TRY(draw_frame(pose, LW_TRY(doubled.level(0)), options, 1));
        LW_TRY(doubled.generate_mipmaps(device().stream()));
        return doubled.level(1);
    }

private:
    [[nodiscard]] const Device& device() const { return resources_.device; }
    [[nodiscard]] const Batch& batch_of(const Run& run) const { return resources_.stage.batches[run.batch]; }

    /// Lavapipe's MSAA is slow on triangles of a pixel or so: a million of them take six times as long as they do at
    /// twice the width and height without it. A GPU does likewise, so as to give the same picture. Points and lines
    /// would fade at that size.
    [[nodiscard]] bool is_faster_supersampled(const Pose& pose, std::uint32_t width, std::uint32_t height) const {
        const auto has_area = [](const Batch& batch) { return batch.topology == Topology::triangles; };
        return samples_ > 1 && std::min(width, height) > 0 &&
               std::max(width, height) <= max_texture_side(device()) / 2 &&
               std::ranges::all_of(resources_.stage.batches, has_area) &&
               pose.triangle_count() > std::max<std::uint64_t>(std::uint64_t{width} * height / 8, 100'000);
    }

    Result<void> draw_frame(const Pose& pose, const Texture& target, const FrameOptions& options,
                            std::uint32_t samples) {
        LW_TRY(check(pose, target));
        const TextureOptions& size = target.info();
        const float aspect = static_cast<float>(size.width) / static_cast<float>(size.height);
        const Projection camera =
            LW_TRY(projection_of(options.view ? *options.view : Orbit::around(pose.bounds(), aspect).view(), aspect));
        LW_TRY(resources_.instances.update(device(), resources_.stage, pose, camera));
        LW_TRY(
            resources_.lights.update(device(), pose, camera.origin, resources_.instances.bounds(), options.exposure));
        LW_TRY(draw_shadow_maps());

        const Matrix4 sight(camera.sight);
        LW_TRY(set_frame({.to_clip = camera.to_clip,
                          .sight = {sight[0], sight[1], sight[2]},
                          .eye = camera.eye,
                          .exposure = options.exposure,
                          .environment_intensity = options.environment_intensity * options.exposure,
                          .light_count = static_cast<std::uint32_t>(resources_.lights.records.values.size())}));
        const std::vector<Run> runs = resources_.instances.runs(resources_.stage, Frustum(camera.to_clip));
        LW_TRY(draw_backdrop(runs, std::max(size.width, size.height), samples, options.background));
        const Output output{size.format, samples, options.tone_mapping == ToneMapping::pbr_neutral};
        return draw_runs(canvas_, target, output, runs, options.background);
    }

    Result<void> check(const Pose& pose, const Texture& target) const {
        if (&pose.scene() != &scene_ || !std::ranges::equal(pose.shown_nodes(), shown_nodes_)) {
            return failure(ErrorKind::invalid_argument,
                           "draw: the pose is of another scene or stage than the renderer was created for");
        }
        if (!target) return failure(ErrorKind::invalid_argument, "draw: the target is empty");
        if (facts_of(target.info().format).has_depth() || target.info().samples != 1) {
            return failure(ErrorKind::invalid_argument,
                           "draw: the target must hold colour, with 1 sample; the renderer has its own for MSAA");
        }
        return {};
    }

    Result<void> set_frame(const FrameRecord& record) {
        return device().stream().write(resources_.frame, {&record, 1});
    }

    Result<void> draw_shadow_maps() {
        const Lights& lights = resources_.lights;
        for (std::size_t layer = 0; layer < lights.shadow_layers.size(); ++layer) {
            const Matrix4& to_clip = lights.to_shadow_maps.values[layer];
            std::vector<Run> runs = resources_.instances.runs(resources_.stage, Frustum(to_clip));
            std::erase_if(runs, [&](const Run& run) {
                return batch_of(run).layer > Layer::masked || batch_of(run).topology != Topology::triangles;
            });
            Pass pass{.depth = DepthTarget{.texture = lights.shadow_layers[layer], .clear = 0}};
            LW_TRY(lists_.add(runs, {shadow_format}, pass.draws));
            LW_TRY(set_frame({.to_clip = to_clip}));
            LW_TRY(render(device().stream(), pass));
        }
        return {};
    }

    /// Its mipmaps are the blur of rough glass.
    Result<void> draw_backdrop(const std::vector<Run>& runs, std::uint32_t longest, std::uint32_t samples,
                               const std::optional<Colour>& background) {
        const auto is_glass = [&](const Run& run) { return batch_of(run).material.transmission; };
        if (std::ranges::none_of(runs, is_glass)) return {};
        const std::uint32_t side = longest > 2048 ? 2048 : std::min(std::bit_ceil(longest), 1024U);
        if (resources_.backdrop.info().width != side) {
            resources_.backdrop =
                LW_TRY(Texture::create(device(), {side, side, backdrop_format, Shape::flat, 1, all_levels}));
            lists_.forget_bindings();
        }
        std::vector<Run> behind = runs;
        std::erase_if(behind, is_glass);
        const Texture first_level = LW_TRY(resources_.backdrop.level(0));
        LW_TRY(draw_runs(backdrop_canvas_, first_level, {backdrop_format, samples}, behind, background));
        return resources_.backdrop.generate_mipmaps(device().stream());
    }

    Result<void> draw_runs(Canvas& canvas, const Texture& target, const Output& output, std::span<const Run> runs,
                           const std::optional<Colour>& background) {
        Pass pass = LW_TRY(
            canvas.begin(device(), target, output.samples, stored_background(background.value_or(Colour{}), output)));
        const auto blended =
            std::ranges::partition_point(runs, [&](const Run& run) { return batch_of(run).layer != Layer::blended; });
        LW_TRY(lists_.add({runs.begin(), blended}, output, pass.draws));
        if (!background) pass.draws.push_back(LW_TRY(lists_.sky(output)));
        LW_TRY(lists_.add({blended, runs.end()}, output, pass.draws));
        return render(device().stream(), pass);
    }

    SceneResources resources_;
    DrawLists lists_{resources_};
    const Scene& scene_;
    std::vector<std::uint32_t> shown_nodes_;
    std::uint32_t samples_;
    Canvas canvas_;
    Canvas backdrop_canvas_;
};

SceneRenderer::SceneRenderer(std::unique_ptr<State> state) : state_(std::move(state)) {}
SceneRenderer::SceneRenderer(SceneRenderer&&) noexcept = default;
SceneRenderer& SceneRenderer::operator=(SceneRenderer&&) noexcept = default;
SceneRenderer::~SceneRenderer() = default;

Result<SceneRenderer> SceneRenderer::create(const Device& device, const Pose& pose, const RendererOptions& options) {
    if (options.samples != 1 && options.samples != 4) {
        return failure(ErrorKind::invalid_argument, "a scene is drawn with 1 or 4 samples, not {}", options.samples);
    }
    const Environment environment = options.environment ? *options.environment : LW_TRY(Environment::studio(device));
    Lights lights = LW_TRY(Lights::create(device, pose, options.shadows));
    SceneResources resources{device, LW_TRY(upload_stage(device, pose, options)), std::move(lights)};
    resources.frame = LW_TRY(device.alloc<FrameRecord>(1));
    resources.environment = environment.radiance();
    resources.albedo_table = LW_TRY(albedo_table(device));
    resources.trilinear = LW_TRY(Sampler::create(device));
    return SceneRenderer(std::make_unique<State>(std::move(resources), pose, options.samples));
}

Result<void> SceneRenderer::draw(const Pose& pose, const Texture& target, const FrameOptions& options) {
    if (!state_) return failure(ErrorKind::invalid_argument, "draw: the renderer was moved from");
    return state_->draw(pose, target, options);
}

Result<Image> SceneRenderer::picture(const Pose& pose, std::uint32_t width, std::uint32_t height,
                                     const FrameOptions& options) {
    if (!state_) return failure(ErrorKind::invalid_argument, "picture: the renderer was moved from");
    const Texture target = LW_TRY(state_->draw_picture(pose, width, height, options));
    Image image = LW_TRY(target.read_image());
    if (options.background && options.background->alpha < 1) divide_by_alpha(image);
    return image;
}

}  // namespace lanewise::gfx
