#pragma once
// A render pass is data: what is drawn into, and a list of draws.

#include <lanewise/buffer.hpp>
#include <lanewise/gfx/pipeline.hpp>
#include <lanewise/gfx/texture.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace lanewise::gfx {

/// Linear.
struct Colour {
    float red = 0;
    float green = 0;
    float blue = 0;
    float alpha = 1;
};

struct ColourTarget {
    Texture texture;                         ///< One layer of one level.
    std::optional<Colour> clear = Colour{};  ///< With none, the pass draws over what is there.
    Texture resolve;                         ///< Takes the mean of a multisampled texture's samples.
    bool keep = true;                        ///< False if nothing later reads `texture`, which saves bandwidth.
};

struct DepthTarget {
    Texture texture;
    std::optional<float> clear = 1;
    std::optional<std::uint8_t> clear_stencil = 0;
    bool keep = true;
};

/// A buffer or a slice of any element type. It keeps the allocation alive.
class AnyBuffer {
public:
    AnyBuffer() = default;
    template <class T>
    AnyBuffer(const BufferSlice<T>& buffer) : memory_(region_of(buffer)), element_bytes_(sizeof(T)) {}

private:
    friend detail::GfxInternals;

    detail::OwnedRegion memory_;
    std::size_t element_bytes_ = 0;
};

/// In pixels, from the top left.
struct Rectangle {
    std::uint32_t x = 0;
    std::uint32_t y = 0;
    std::uint32_t width = 0;
    std::uint32_t height = 0;

    bool operator==(const Rectangle&) const = default;
};

/// Vertices to draw, or indices if the draw has them.
struct Range {
    std::uint32_t count = 0;
    std::uint32_t instances = 1;
    std::uint32_t first = 0;
    std::int32_t base_vertex = 0;  ///< Added to each index.
    std::uint32_t first_instance = 0;
};

struct Draw {
    Pipeline pipeline;
    std::vector<BindGroup> bindings;
    std::vector<AnyBuffer> vertices;  ///< One for each of the pipeline's layouts.
    AnyBuffer indices;                ///< Of 16 or 32 bits.

    // What to draw with that state. All that is given is drawn, in this order.
    std::uint32_t count = 0;  ///< The first vertices, or indices.
    std::uint32_t instances = 1;
    std::vector<Range> ranges;  ///< Far cheaper than a Draw for each.
    /// Arguments that a kernel may write, for one draw after another: each a Range if there are indices, else four
    /// words, without `base_vertex`.
    AnyBuffer indirect;

    std::optional<Rectangle> viewport;  ///< By default the whole target, as is `scissor`.
    std::optional<Rectangle> scissor;
    std::uint8_t stencil_reference = 0;
    std::optional<Colour> blend_constant;
};

/// Its targets are all of one size and sample count.
struct Pass {
    std::vector<ColourTarget> colours;
    std::optional<DepthTarget> depth;
    std::vector<Draw> draws;
};

/// Queues the pass: it sees what the stream's earlier kernels wrote, and its buffers live until it ends. Where WebGPU
/// refuses any of it, nothing is drawn and the device carries on. It cannot be recorded.
[[nodiscard]] Result<void> render(const Stream& stream, const Pass& pass);

}  // namespace lanewise::gfx
