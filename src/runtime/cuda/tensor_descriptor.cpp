#include <lanewise/detail/tensor_descriptor.hpp>

#include "message/message.hpp"
#include "runtime/allocation.hpp"
#include "runtime/cuda/raw/device_context.hpp"

#include <bit>

namespace lanewise::detail {
namespace {

constexpr std::uint32_t first_level_with_engine = 90;
constexpr std::uint64_t engine_alignment = 16;
constexpr std::uint32_t largest_box_side = 256;
/// CU_TENSOR_MAP_L2_PROMOTION_L2_128B.
constexpr unsigned fetch_whole_lines = 2;

/// The driver's own refusal names no rule.
Result<void> check_geometry(std::uint64_t address, const TensorGeometry& geometry) {
    const auto refuse = [](const std::string& rule) {
        return failure(ErrorKind::invalid_argument, "tensor_map: {}", rule);
    };
    if (address % engine_alignment != 0) return refuse("the first element must lie at a multiple of 16 bytes");
    for (std::uint32_t dimension = 0; dimension < geometry.rank; ++dimension) {
        if (geometry.extents[dimension] == 0) return refuse("the array is empty");
        if (const std::uint32_t side = geometry.box[dimension]; side == 0 || side > largest_box_side) {
            return refuse(text("a side of the box is {}, and must be from 1 to {}", side, largest_box_side));
        }
        const std::uint64_t stride = geometry.strides[dimension] * geometry.element_bytes;
        if (dimension + 1 < geometry.rank && stride % engine_alignment != 0) {
            return refuse(text("a stride is {} bytes, and must be a multiple of 16", stride));
        }
    }
    const std::uint32_t row = geometry.box[geometry.rank - 1] * geometry.element_bytes;
    if (row % engine_alignment != 0) {
        return refuse(text("a row of the box is {} bytes, and must be a multiple of 16", row));
    }
    if (geometry.swizzle_bytes != 0 && row > geometry.swizzle_bytes) {
        return refuse(text("a row of the box is {} bytes, more than the swizzle's {}", row, geometry.swizzle_bytes));
    }
    return {};
}

cuda::TensorElement element_of(std::uint32_t bytes) {
    return bytes == 8 ? cuda::TensorElement::uint64 : static_cast<cuda::TensorElement>(std::countr_zero(bytes));
}

}  // namespace

bool has_tensor_copy_engine(Region region) {
    return region.allocation != nullptr &&
           region.allocation->device.info().compute_capability >= first_level_with_engine;
}

Result<TensorDescriptor> describe_tensor(Region region, const TensorGeometry& geometry) {
    if (region.allocation == nullptr) return empty_buffer("tensor_map: the buffer");
    DeviceState& device = region.allocation->device;
    const cuda::Context& context = *LW_TRY(cuda::context_for(device, "tensor_map"));
    if (!has_tensor_copy_engine(region) || context.api.cuTensorMapEncodeTiled == nullptr) {
        return failure(ErrorKind::unsupported,
                       "tensor_map: {} has no tensor copy engine; that needs Hopper or later, and a driver for CUDA 12",
                       device.info().name);
    }
    const std::uint64_t address = start_of(region).address();
    LW_TRY(check_geometry(address, geometry));

    // The driver counts from the fastest dimension, and takes no stride for that one.
    std::uint64_t extents[max_tensor_rank] = {};
    std::uint64_t byte_strides[max_tensor_rank] = {};
    unsigned box[max_tensor_rank] = {};
    const unsigned every_element[max_tensor_rank] = {1, 1, 1, 1, 1};
    for (std::uint32_t dimension = 0; dimension < geometry.rank; ++dimension) {
        const std::uint32_t ours = geometry.rank - 1 - dimension;
        extents[dimension] = geometry.extents[ours];
        byte_strides[dimension] = geometry.strides[ours] * geometry.element_bytes;
        box[dimension] = geometry.box[ours];
    }
    const auto swizzle = static_cast<unsigned>(std::bit_width(geometry.swizzle_bytes / 32));
    TensorDescriptor descriptor{};
    const cuda::Status status = context.enter().cuTensorMapEncodeTiled(
        &descriptor, element_of(geometry.element_bytes), geometry.rank, address, extents, byte_strides + 1, box,
        every_element, 0, swizzle, fetch_whole_lines, 0);
    LW_TRY(context.check(status, "describe an array to the tensor copy engine"));
    return descriptor;
}

Result<TensorDescriptor> describe_pixel_walk(Region region, const PixelWalk& walk) {
    constexpr unsigned row_bytes = 128;
    constexpr unsigned swizzle_whole_rows = 3;
    const cuda::Context& context = *LW_TRY(cuda::context_for(region.allocation->device, "convolve"));
    if (context.api.cuTensorMapEncodeIm2col == nullptr) {
        return failure(ErrorKind::unsupported, "convolve: the tensor copy engine needs a driver for CUDA 12");
    }
    const std::uint64_t extents[] = {walk.extents[3], walk.extents[2], walk.extents[1], walk.extents[0]};
    const std::uint64_t pixel_bytes = extents[0] * walk.element_bytes;
    const std::uint64_t byte_strides[] = {pixel_bytes, pixel_bytes * extents[1], pixel_bytes * extents[1] * extents[2]};
    const int lower[] = {walk.start[1], walk.start[0]};
    const int upper[] = {walk.end[1], walk.end[0]};
    const unsigned steps[] = {1, walk.steps[1], walk.steps[0], 1};
    TensorDescriptor descriptor{};
    const cuda::Status status = context.enter().cuTensorMapEncodeIm2col(
        &descriptor, element_of(walk.element_bytes), 4, start_of(region).address(), extents, byte_strides, lower, upper,
        row_bytes / walk.element_bytes, walk.pixels, steps, 0, swizzle_whole_rows, fetch_whole_lines, 0);
    LW_TRY(context.check(status, "describe images to the tensor copy engine"));
    return descriptor;
}

}  // namespace lanewise::detail
