#pragma once
// Moves tensors from a file's layout to the device's.

#include <lanewise/lanewise.hpp>

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/weights/arena.hpp"
#include "llm/engine/weights/device_matrix.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lanewise::llm {

/// Where a row of a device matrix comes from. A matrix may join and reorder the rows of several tensors.
struct SourceRow {
    const Tensor* weight;  ///< Null for a row of zeros, which is never the first.
    const Tensor* bias;    ///< May be null.
    std::uint32_t index;
};

std::vector<SourceRow> rows_of(const Tensor& weight, const std::optional<Tensor>& bias = std::nullopt);

struct Linear {
    DeviceMatrix matrix;
    BufferSlice<float> bias;  ///< Empty where no row has one.
};

/// While its arena measures, it only takes ranges and moves nothing.
class Packer {
public:
    Packer(Stream stream, Arena& arena, std::size_t max_view_bytes)
        : stream_(std::move(stream)), arena_(arena), max_view_bytes_(max_view_bytes) {}

    /// Rows keep their weight type where they all have the same one, and otherwise become f32.
    Result<Linear> add_linear(std::span<const SourceRow> rows);
    /// Needs: the experts have as many rows each, and no biases.
    Result<DeviceMatrix> add_experts(std::span<const std::vector<SourceRow>> experts);
    /// For CUDA alone: the matrix stays in the host's memory, from where kernels can read it, slowly.
    Result<DeviceMatrix> add_host_matrix(const Tensor& tensor);
    Result<BufferSlice<float>> add_floats(std::span<const float> values);
    /// The first `rows` rows of a tensor, in f32.
    Result<BufferSlice<float>> add_floats(const Tensor& tensor, std::uint32_t rows);

private:
    /// Its contents last until the next call.
    std::span<float> staging(std::size_t floats);
    /// A shard has a multiple of `unit_rows`.
    Result<DeviceMatrix> add_matrix(std::span<const SourceRow> rows, std::size_t unit_rows);
    Result<BufferSlice<float>> add_bias(std::span<const SourceRow> rows);
    template <class W>
    Result<BufferSlice<float>> add_tiles(std::span<const SourceRow> rows);
    template <class W>
    Result<std::vector<MatrixShard>> add_shards(std::span<const SourceRow> rows, std::size_t unit_rows);

    Stream stream_;
    Arena& arena_;
    std::size_t max_view_bytes_;
    std::vector<Vec<float, 4>> staging_;  ///< Aligned for any strip, which not every system's heap is by itself.
};

}  // namespace lanewise::llm
