#include <lanewise/tile/source.hpp>

#include "message/message.hpp"
#include "runtime/device_state.hpp"

#include <lanewise/tile/shared.hpp>

namespace lanewise::tile::detail {

Result<lanewise::detail::TensorDescriptor> describe_source(lanewise::detail::Region region, const Stack& stack,
                                                           std::uint32_t element_bytes) {
    if (region.allocation == nullptr) return lanewise::detail::empty_buffer("source: the buffer");
    const auto refuse = [](const std::string& why) { return failure(ErrorKind::invalid_argument, "source: {}", why); };
    const std::uint64_t row_bytes = std::uint64_t{stack.extents[3]} * element_bytes;
    if (row_bytes % chunk_bytes != 0) return refuse(text("a row is {} bytes, and must be a multiple of 16", row_bytes));
    if (start_of(region).address() % chunk_bytes != 0) {
        return refuse("the first element must lie at a multiple of 16 bytes");
    }

    lanewise::detail::TensorGeometry geometry{.element_bytes = element_bytes,
                                              .rank = 4,
                                              .box = {1, 1, box_rows, panel_bytes / element_bytes},
                                              .swizzle_bytes = panel_bytes};
    for (std::size_t dimension = 0; dimension < 4; ++dimension) {
        const std::uint32_t extent = stack.extents[dimension];
        if (extent == 0 || extent > INT32_MAX) {
            return refuse(text("a side is {}, and must be from 1 to {}", extent, INT32_MAX));
        }
        geometry.extents[dimension] = extent;
        if (dimension == 3) break;
        // A stride that is never taken need only be one that the driver accepts.
        geometry.strides[dimension] = extent == 1 ? stack.extents[3] : stack.strides[dimension];
        if (const std::uint64_t bytes = geometry.strides[dimension] * element_bytes; bytes % chunk_bytes != 0) {
            return refuse(text("a stride is {} bytes, and must be a multiple of 16", bytes));
        }
    }
    if (!has_tensor_copy_engine(region)) return lanewise::detail::TensorDescriptor{};
    return describe_tensor(region, geometry);
}

}  // namespace lanewise::tile::detail
