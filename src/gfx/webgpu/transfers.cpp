// Moves texels between a texture and host memory or a buffer.

#include "gfx/formats.hpp"
#include "gfx/webgpu/states.hpp"
#include "gfx/webgpu/work.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::gfx {
namespace {

using detail::TexelRows;

/// Of a copy between a buffer and more than one row of a texture.
constexpr std::size_t row_alignment = 256;

enum class Direction : std::uint8_t { to_texture, to_buffer };

Result<TexelRows> packed_rows(const TextureOptions& info, std::string_view operation) {
    const FormatFacts format = facts_of(info.format);
    if (info.samples > 1) {
        return failure(ErrorKind::invalid_argument, "{}: the texture is multisampled; resolve it into another first",
                       operation);
    }
    if (format.texel_bytes == 0) {
        return failure(ErrorKind::invalid_argument, "{}: texels of {} cannot be copied; use depth32_float", operation,
                       format.name);
    }
    const std::size_t bytes = std::size_t{info.width} * format.texel_bytes;
    return TexelRows{std::size_t{info.height} * info.layers, bytes, bytes};
}

Result<void> check_size(const TextureOptions& info, TexelRows rows, std::size_t given, std::string_view operation) {
    if (given == rows.count * rows.bytes) return {};
    return failure(ErrorKind::invalid_argument, "{}: {} by {} by {} texels of {} take {} bytes, and {} were given",
                   operation, info.width, info.height, info.layers, facts_of(info.format).name, rows.count * rows.bytes,
                   given);
}

/// `row` counts through the layers.
WGPUTexelCopyTextureInfo place_of_row(const detail::TextureState& texture, std::size_t row) {
    const auto layer = static_cast<std::uint32_t>(row / texture.info.height);
    return {.texture = texture.texture->get(),
            .mipLevel = texture.first_level,
            .origin = {0, static_cast<std::uint32_t>(row % texture.info.height), texture.first_layer + layer},
            .aspect = WGPUTextureAspect_All};
}

Result<void> queue_copy(detail::StreamState& stream, const detail::TextureState& texture, detail::Region region,
                        TexelRows rows, Direction direction, std::string_view operation) {
    const auto encode = [&](WGPUCommandEncoder encoder) {
        const TextureOptions& info = texture.info;
        const bool at_once = rows.stride % row_alignment == 0;
        const WGPUExtent3D extent{info.width, at_once ? info.height : 1, at_once ? info.layers : 1};
        const auto stride = static_cast<std::uint32_t>(at_once ? rows.stride : WGPU_COPY_STRIDE_UNDEFINED);
        for (std::size_t row = 0; row < (at_once ? 1 : rows.count); ++row) {
            const WGPUTexelCopyBufferInfo buffer{.layout = {.offset = region.offset + row * rows.stride,
                                                            .bytesPerRow = stride,
                                                            .rowsPerImage = extent.height},
                                                 .buffer = buffer_of(region)};
            const WGPUTexelCopyTextureInfo place = place_of_row(texture, row);
            if (direction == Direction::to_buffer) {
                webgpu::api().CommandEncoderCopyTextureToBuffer(encoder, &place, &buffer, &extent);
            } else {
                webgpu::api().CommandEncoderCopyBufferToTexture(encoder, &buffer, &place, &extent);
            }
        }
    };
    const BufferUse uses[] = {{region.allocation, direction == Direction::to_buffer}};
    return queue_work(stream, operation, uses,
                      [&](webgpu::Timeline& timeline) { return timeline.encode_apart(encode); });
}

Result<void> copy_packed(const Stream& stream, const Texture& texture, detail::Region region, Direction direction,
                         std::string_view operation) {
    detail::StreamState& queue = *LW_TRY(stream_for(stream, operation));
    const detail::TextureState& state = *LW_TRY(state_on(queue.device, texture, text("{}: the texture", operation)));
    if (!queue.device.owns(region)) return queue.device.not_owned(region, text("{}: the buffer", operation));
    const TexelRows rows = LW_TRY(packed_rows(state.info, operation));
    LW_TRY(check_size(state.info, rows, region.bytes, operation));
    return queue_copy(queue, state, region, rows, direction, operation);
}

}  // namespace

Result<void> Texture::write_bytes(const Stream& stream, std::span<const std::byte> bytes) const {
    detail::StreamState& queue = *LW_TRY(stream_for(stream, "write"));
    const detail::TextureState& state = *LW_TRY(state_on(queue.device, *this, "write: the texture"));
    const TexelRows rows = LW_TRY(packed_rows(state.info, "write"));
    LW_TRY(check_size(state.info, rows, bytes.size(), "write"));
    WGPUQueue native_queue = webgpu::gpu_of(queue.device.backend()).context.queue();
    // In bands, so that the driver's copies of a large picture never pile up.
    for (std::size_t row = 0; row < rows.count;) {
        const WGPUTexelCopyTextureInfo place = place_of_row(state, row);
        const auto height = static_cast<std::uint32_t>(
            std::min<std::size_t>(state.info.height - place.origin.y, webgpu::transfer_bytes / rows.bytes));
        const std::span band = bytes.subspan(row * rows.bytes, height * rows.bytes);
        const WGPUTexelCopyBufferLayout layout{.bytesPerRow = static_cast<std::uint32_t>(rows.bytes),
                                               .rowsPerImage = height};
        const WGPUExtent3D extent{state.info.width, height, 1};
        LW_TRY(queue_work(queue, "write", {}, [&](webgpu::Timeline& timeline) {
            return timeline.write_with(band.size(), [&] {
                webgpu::api().QueueWriteTexture(native_queue, &place, band.data(), band.size(), &layout, &extent);
            });
        }));
        row += height;
    }
    return {};
}

Result<void> Texture::copy_from_region(const Stream& stream, detail::Region from) const {
    return copy_packed(stream, *this, from, Direction::to_texture, "copy_from");
}

Result<void> Texture::copy_to_region(const Stream& stream, detail::Region to) const {
    return copy_packed(stream, *this, to, Direction::to_buffer, "copy_to");
}

Result<detail::PaddedTexels> Texture::queue_read(std::size_t element_bytes) const {
    const detail::TextureState& state = *LW_TRY(state_of(*this, "read: the texture"));
    TexelRows rows = LW_TRY(packed_rows(state.info, "read"));
    if (const FormatFacts format = facts_of(state.info.format); format.texel_bytes % element_bytes != 0) {
        return failure(ErrorKind::invalid_argument,
                       "read: a texel of {} has {} bytes, which elements of {} do not fill", format.name,
                       format.texel_bytes, element_bytes);
    }
    rows.stride = host::round_up(rows.bytes, row_alignment);
    // The device has one queue, so a copy on the default stream follows every stream's earlier work.
    detail::StreamState& queue = *LW_TRY(stream_for(state.owner.stream(), "read"));
    Buffer<std::byte> buffer = LW_TRY(state.owner.alloc<std::byte>(rows.count * rows.stride));
    LW_TRY(queue_copy(queue, state, region_of(buffer), rows, Direction::to_buffer, "read"));
    return detail::PaddedTexels{std::move(buffer), rows};
}

}  // namespace lanewise::gfx
