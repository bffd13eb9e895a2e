#pragma once
// A matrix times each vector of a batch on Hopper's tensor cores, fused with what follows it.

#include "llm/engine/kernels/launcher.hpp"
#include "llm/engine/kernels/projection.hpp"
#include "llm/engine/kernels/tensor/half_batch.hpp"

namespace lanewise::llm::tensor {

inline constexpr std::uint32_t product_threads = 512;
inline constexpr std::uint32_t product_subgroups = product_threads / 32;
/// A group takes a block of this many rows at a time, a tile to each subgroup.
inline constexpr std::uint32_t block_rows = product_subgroups * tile_rows;
/// It takes this many vectors, by whether reading the weights or the arithmetic sets the time.
inline constexpr std::uint32_t few_vectors = 32, many_vectors = 128;

constexpr std::uint32_t vectors_per_group(std::uint32_t count) {
    return count <= 2 * few_vectors ? few_vectors : many_vectors;
}

/// Where groups that share a block of rows hand their sums over. Each flag is 0 between launches.
struct Exchange {
    BufferSlice<float> sums;
    BufferSlice<std::uint32_t> flags;

    /// For batches of up to `batch` vectors.
    static Result<Exchange> create(const Device& device, std::uint32_t batch);
};

struct Product {
    DeviceMatrix matrix;  ///< Of any type but F32, and without experts.
    HalfBatch input;
    BufferSlice<float> bias;  ///< One a row, or empty.
    /// `store`; `heads`, for a cache of f16; `swiglu` or `geglu`. All write plain floats to `output`.
    Epilogue epilogue = Epilogue::store;
    /// Vector `v` starts at `v * stride + offset`.
    BufferSlice<float> output;
    std::uint32_t stride = 0, offset = 0;
    BufferSlice<float> rope, cache;  ///< Empty but for `heads`, and the first may be then.
    BufferSlice<Progress> progress;
    HeadLayout heads;
    std::uint32_t first_head = 0;  ///< As in a Projection.
    Exchange exchange;
};

Result<void> multiply(Launcher& launcher, const Product& product);

}  // namespace lanewise::llm::tensor
