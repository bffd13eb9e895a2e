// A program draws into a texture of ours, which one pass copies to the display. That keeps the display's own images,
// which wgpu-native lets nobody misuse, out of its hands, and gives it the same format on every display.

#include <lanewise/gfx/surface.hpp>

#include "gfx/formats.hpp"
#include "gfx/pbr/shader_text.hpp"
#include "gfx/webgpu/swap_chain.hpp"
#include "message/message.hpp"
#include "shaders.hpp"

#include <lanewise/gfx/pass.hpp>

namespace lanewise::gfx {

class Surface::State {
public:
    State(Device device, std::unique_ptr<SwapChain> chain) : device_(std::move(device)), chain_(std::move(chain)) {}

    Result<void> configure(const SurfaceOptions& options) {
        const FormatFacts format = facts_of(options.format);
        if (format.has_depth() || format.kind == FormatFacts::Kind::integer) {
            return failure(ErrorKind::invalid_argument, "surface: frames of {} hold no colour", format.name);
        }
        options_ = options;
        return {};
    }

    Result<Texture> acquire(std::uint32_t width, std::uint32_t height) {
        const bool has_area = width > 0 && height > 0;
        const TextureOptions wanted{has_area ? width : 1, has_area ? height : 1, options_.format};
        const TextureOptions& present = frame_.info();
        if (wanted.width != present.width || wanted.height != present.height || wanted.format != present.format) {
            frame_ = LW_TRY(Texture::create(device_, wanted));
            bindings_ = {};
        }
        settings_ = {width, height, options_.vsync};
        return frame_;
    }

    Result<bool> present() {
        if (!frame_) return failure(ErrorKind::invalid_argument, "present: there is no frame; call acquire first");
        if (settings_.width == 0 || settings_.height == 0) return false;
        return chain_->show(settings_, [&](const Texture& image) { return copy_frame(image); });
    }

private:
    Result<void> copy_frame(const Texture& image) {
        const std::pair formats(frame_.info().format, image.info().format);
        if (!pipeline_ || formats != pipeline_formats_) {
            ShaderText source;
            source.define("ENCODES_SRGB", facts_of(formats.first).kind != FormatFacts::Kind::normalised);
            source.add({shaders::full_screen, shaders::display, shaders::present});
            pipeline_ = LW_TRY(
                Pipeline::compile(device_, source.source(), {.name = "present.wgsl", .colours = {{formats.second}}}));
            pipeline_formats_ = formats;
            bindings_ = {};
        }
        if (!bindings_) bindings_ = LW_TRY(pipeline_.bind({frame_}));
        return render(device_.stream(),
                      {.colours = {{image}}, .draws = {{.pipeline = pipeline_, .bindings = {bindings_}, .count = 3}}});
    }

    Device device_;
    std::unique_ptr<SwapChain> chain_;
    SurfaceOptions options_;
    SwapChain::Settings settings_{};
    Texture frame_;
    Pipeline pipeline_;
    std::pair<Format, Format> pipeline_formats_;
    BindGroup bindings_;
};

Surface::Surface(std::unique_ptr<State> state) : state_(std::move(state)) {}
Surface::Surface(Surface&&) noexcept = default;
Surface& Surface::operator=(Surface&&) noexcept = default;
Surface::~Surface() = default;

Result<Surface> Surface::create(const Device& device, const NativeWindow& window, const SurfaceOptions& options) {
    auto state = std::make_unique<State>(device, LW_TRY(SwapChain::create(device, window)));
    LW_TRY(state->configure(options));
    return Surface(std::move(state));
}

Result<void> Surface::configure(const SurfaceOptions& options) {
    if (!state_) return failure(ErrorKind::invalid_argument, "configure: the surface was moved from");
    return state_->configure(options);
}

Result<Texture> Surface::acquire(std::uint32_t width, std::uint32_t height) {
    if (!state_) return failure(ErrorKind::invalid_argument, "acquire: the surface was moved from");
    return state_->acquire(width, height);
}

Result<bool> Surface::present() {
    if (!state_) return failure(ErrorKind::invalid_argument, "present: the surface was moved from");
    return state_->present();
}

}  // namespace lanewise::gfx
