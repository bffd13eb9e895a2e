#pragma once
// Moves tensors from a file's layout into one device buffer, which spares a driver's rounding of many small ones.

#include <lanewise/lanewise.hpp>

#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/weights/device_matrix.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lanewise::llm {

/// Where a row of a device matrix comes from. A matrix may join and reorder the rows of several tensors.
struct SourceRow {
    const Tensor* weight;
    const Tensor* bias;  ///< May be null.
    std::uint32_t index;
};

std::vector<SourceRow> rows_of(const Tensor& weight, const std::optional<Tensor>& bias = std::nullopt);

struct Linear {
    DeviceMatrix matrix;
    BufferSlice<float> bias;  ///< Empty where no row has one.
};

/// The same calls are made twice: on a Packer with no memory, which only measures, and then on one with that much.
class Packer {
public:
    Packer() = default;
    Packer(Stream stream, BufferSlice<float> memory) : stream_(std::move(stream)), memory_(std::move(memory)) {}

    /// Rows keep their weight type where they all have the same one, and otherwise become f32.
    Result<Linear> add_linear(std::span<const SourceRow> rows);
    /// The first `rows` rows of a tensor, in f32.
    Result<BufferSlice<float>> add_floats(const Tensor& tensor, std::uint32_t rows = 1);

    [[nodiscard]] std::size_t floats_used() const { return used_; }

private:
    [[nodiscard]] bool measures() const { return memory_.size() == 0; }
    Result<BufferSlice<float>> take(std::size_t floats);
    Result<BufferSlice<float>> add_bias(std::span<const SourceRow> rows);
    template <class W>
    Result<BufferSlice<float>> add_tiles(std::span<const SourceRow> rows);

    Stream stream_;
    BufferSlice<float> memory_;
    std::size_t used_ = 0;
    std::vector<float> staging_;
};

}  // namespace lanewise::llm
