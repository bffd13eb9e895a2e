#pragma once

#include <lanewise/lanewise.hpp>

#include <cstddef>
#include <vector>

namespace lanewise::llm {

/// Cuts ranges from as few buffers as a device allows, which spares a driver's rounding of many small ones.
/// The same ranges are taken twice: first to measure, when they come back empty, and again after `allocate`.
class Arena {
public:
    /// A range larger than `max_buffer_bytes` gets a buffer of its own, which the device may then refuse.
    explicit Arena(std::size_t max_buffer_bytes) : max_floats_(max_buffer_bytes / sizeof(float)) {}

    Result<BufferSlice<float>> take(std::size_t floats);
    Result<void> allocate(const Device& device);

    [[nodiscard]] bool measures() const { return buffers_.empty(); }
    [[nodiscard]] std::size_t bytes() const;

private:
    std::size_t max_floats_;
    std::vector<std::size_t> sizes_{0};
    std::vector<Buffer<float>> buffers_;
    std::size_t current_ = 0;
    std::size_t used_ = 0;  ///< Of the current buffer.
};

}  // namespace lanewise::llm
