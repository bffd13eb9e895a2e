#pragma once
// What Hopper's tensor copy engine knows of an array. Only the driver can write one.

#include <lanewise/detail/arguments.hpp>
#include <lanewise/result.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::detail {

inline constexpr std::size_t max_tensor_rank = 5;

/// CUtensorMap.
struct alignas(64) TensorDescriptor {
    std::byte opaque[128];
};

/// In elements, with the slowest dimension first.
struct TensorGeometry {
    std::uint32_t element_bytes = 0;
    std::uint32_t rank = 0;
    std::uint64_t extents[max_tensor_rank] = {};
    std::uint64_t strides[max_tensor_rank] = {};  ///< The last is 1.
    std::uint32_t box[max_tensor_rank] = {};      ///< What one copy moves.
    std::uint32_t swizzle_bytes = 0;              ///< 0, 32, 64 or 128.
};

/// Whether `region` is on a GPU that has the engine.
bool has_tensor_copy_engine(Region region);

/// An error that names the rule where the engine cannot address the array.
Result<TensorDescriptor> describe_tensor(Region region, const TensorGeometry& geometry);

/// Images with no gaps, for the engine's im2col mode. One copy takes 128 bytes of each of `pixels` pixels, and swizzles
/// them. It walks each image by `steps`, from `start` to `end` beyond the last pixel. Pairs are a height and a width.
struct PixelWalk {
    std::uint32_t element_bytes;
    std::uint32_t extents[4];  ///< Images, height, width and channels.
    std::int32_t start[2];     ///< From -128 to 127,
    std::int32_t end[2];       ///< and likewise.
    std::uint32_t steps[2];    ///< Up to 8.
    std::uint32_t pixels;
};

/// Needs: the engine, and pixels that start at multiples of 16 bytes.
Result<TensorDescriptor> describe_pixel_walk(Region region, const PixelWalk& walk);

}  // namespace lanewise::detail
