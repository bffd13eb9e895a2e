// Fills a texture's later levels, with a render pass for each.

#include "gfx/formats.hpp"
#include "message/message.hpp"
#include "runtime/internals.hpp"
#include "shaders.hpp"

#include <lanewise/gfx.hpp>

#include <map>
#include <mutex>
#include <tuple>

namespace lanewise::gfx {
namespace {

struct Halver {
    Pipeline pipeline;
    Sampler sampler;  ///< Empty for a pipeline that loads texels itself.
};

/// Made once, and kept as long as its device: until the process ends.
Result<Halver> halver_for(const Device& device, Format format, bool filters) {
    static std::mutex mutex;
    static auto& known = *new std::map<std::tuple<const void*, Format, bool>, Halver>;
    const std::scoped_lock lock(mutex);
    Halver& halver = known[{&detail::Internals::of(device), format, filters}];
    if (halver.pipeline) return halver;
    if (filters) halver.sampler = LW_TRY(Sampler::create(device));
    halver.pipeline = LW_TRY(Pipeline::compile(
        device, text("{}{}", shaders::full_screen, shaders::mipmap),
        {.name = "mipmap.wgsl", .fragment_entry = filters ? "halve" : "halve_by_area", .colours = {{format}}}));
    return halver;
}

Result<void> halve(const Stream& stream, const Texture& larger, const Texture& smaller) {
    const TextureOptions& info = larger.info();
    const auto is_simple = [](std::uint32_t side) { return side % 2 == 0 || side == 1; };
    const bool has_wide_floats =
        info.format == Format::r32_float || info.format == Format::rg32_float || info.format == Format::rgba32_float;
    const bool filters = is_simple(info.width) && is_simple(info.height) && !has_wide_floats;
    const Halver halver = LW_TRY(halver_for(LW_TRY(larger.device()), info.format, filters));
    std::vector<Binding> bindings{larger};
    if (filters) bindings.emplace_back(halver.sampler);
    const BindGroup group = LW_TRY(halver.pipeline.bind(bindings));
    return render(stream,
                  {.colours = {{smaller}}, .draws = {{.pipeline = halver.pipeline, .bindings = {group}, .count = 3}}});
}

}  // namespace

Result<void> Texture::generate_mipmaps(const Stream& stream) const {
    LW_TRY(device());
    if (const FormatFacts format = facts_of(info().format);
        format.has_depth() || format.kind == FormatFacts::Kind::integer) {
        return failure(ErrorKind::invalid_argument, "generate_mipmaps: texels of {} cannot be averaged", format.name);
    }
    for (std::uint32_t index = 0; index < info().layers; ++index) {
        const Texture flat = LW_TRY(layer(index));
        Texture larger = LW_TRY(flat.level(0));
        for (std::uint32_t next = 1; next < info().levels; ++next) {
            Texture smaller = LW_TRY(flat.level(next));
            LW_TRY(halve(stream, larger, smaller));
            larger = std::move(smaller);
        }
    }
    return {};
}

}  // namespace lanewise::gfx
