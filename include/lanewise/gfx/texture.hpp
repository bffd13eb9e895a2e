#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/detail/awaitable_texels.hpp>
#include <lanewise/detail/gfx_states.hpp>
#include <lanewise/device.hpp>
#include <lanewise/image.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace lanewise::gfx {

/// Shaders read and write linear values: an `_srgb` format converts. Later releases may add formats.
enum class Format : std::uint8_t {
    rgba8_srgb,
    bgra8_srgb,
    r8,  ///< From 0 to 1, as are the next four.
    rg8,
    rgba8,
    bgra8,
    rgb10_a2,
    r16_float,
    rg16_float,
    rgba16_float,
    r32_float,
    rg32_float,
    rgba32_float,
    r32_uint,
    depth16,
    depth32_float,
    depth24_stencil8,
};

/// How a shader sees a texture: as `texture_2d`, `texture_2d_array`, `texture_cube` or `texture_cube_array`.
/// A cube's layers are its faces +X, -X, +Y, -Y, +Z and -Z.
enum class Shape : std::uint8_t { flat, array, cube, cube_array };

/// As many mipmap levels as reach one texel.
inline constexpr std::uint32_t all_levels = 0;

struct TextureOptions {
    std::uint32_t width = 1;
    std::uint32_t height = 1;
    Format format = Format::rgba8_srgb;
    Shape shape = Shape::flat;
    std::uint32_t layers = 0;  ///< 0 is the least that the shape allows: 1, or 6 for a cube.
    std::uint32_t levels = 1;
    std::uint32_t samples = 1;  ///< 1, or 4 for MSAA.

    bool operator==(const TextureOptions&) const = default;
};

struct UploadOptions {
    bool srgb = true;  ///< False for data, such as normals. An image of floats is always linear.
    bool mipmaps = true;
};

/// A texture, or a part of one, to sample or to draw into. A shared handle that any thread may use.
/// Texels in host memory or in a buffer are those of the first level: layer by layer, rows from the top, unpadded.
class Texture {
public:
    /// Empty: to use it is an error.
    Texture() = default;

    /// Its bytes are zero.
    [[nodiscard]] static Result<Texture> create(const Device& device, const TextureOptions& options);
    /// An image of 8 bits becomes `rgba8_srgb` or `rgba8`, and any other `rgba16_float`.
    [[nodiscard]] static Result<Texture> upload(const Device& device, const Image& image,
                                                const UploadOptions& options = {});

    explicit operator bool() const { return state_ != nullptr; }
    /// Of this part, with `layers` and `levels` counted. The size of an empty texture is 0.
    [[nodiscard]] const TextureOptions& info() const;
    [[nodiscard]] Result<Device> device() const;

    /// One layer, or one face of a cube, as a flat texture. It shares the texels and keeps them alive.
    [[nodiscard]] Result<Texture> layer(std::uint32_t index) const;
    /// One mipmap level, likewise.
    [[nodiscard]] Result<Texture> level(std::uint32_t index) const;

    /// Writes every texel from a contiguous range, in the stream's order. The caller may reuse it on return.
    template <class Range>
        requires detail::Plain<detail::RangeElement<Range>>
    [[nodiscard]] Result<void> write(const Stream& stream, const Range& texels) const {
        return write_bytes(stream, std::as_bytes(std::span(texels)));
    }
    /// Queues the filling of each later level from the one before, in linear light.
    [[nodiscard]] Result<void> generate_mipmaps(const Stream& stream) const;

    /// Queue a copy of every texel, so that kernels can make and use pictures. Rows of a multiple of 256 bytes are
    /// fastest, and a depth texture needs them.
    template <class T>
    [[nodiscard]] Result<void> copy_from(const Stream& stream, const BufferSlice<T>& from) const {
        return copy_from_region(stream, region_of(from));
    }
    template <class T>
    [[nodiscard]] Result<void> copy_to(const Stream& stream, const BufferSlice<T>& to) const {
        return copy_to_region(stream, region_of(to));
    }

    /// The texels as the work queued so far on any stream leaves them. `T` is a texel or a part of one.
    template <detail::Plain T = std::byte>
    [[nodiscard]] Result<std::vector<T>> read() const {
        const detail::PaddedTexels texels = LW_TRY(queue_read(sizeof(T)));
        return texels.rows.packed<T>([&](void* to) { return detail::read(region_of(texels.buffer), to); });
    }
    /// `co_await` gives what `read` would have given at this call.
    template <detail::Plain T = std::byte>
    detail::AwaitableTexels<T> read_async() const {
        return detail::AwaitableTexels<T>(queue_read(sizeof(T)));
    }
    /// For RGBA and BGRA formats of 8 bits, and RGBA ones of floats. Layers come one below another.
    [[nodiscard]] Result<Image> read_image() const;

private:
    friend detail::GfxInternals;
    explicit Texture(std::shared_ptr<const detail::TextureState> state) : state_(std::move(state)) {}

    Result<void> write_bytes(const Stream& stream, std::span<const std::byte> bytes) const;
    Result<void> copy_from_region(const Stream& stream, detail::Region from) const;
    Result<void> copy_to_region(const Stream& stream, detail::Region to) const;
    Result<detail::PaddedTexels> queue_read(std::size_t element_bytes) const;

    std::shared_ptr<const detail::TextureState> state_;
};

/// The most texels along a side of a texture on this device, or 0 if it cannot draw.
[[nodiscard]] std::uint32_t max_texture_side(const Device& device);

}  // namespace lanewise::gfx
