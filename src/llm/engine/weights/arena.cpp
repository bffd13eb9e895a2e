#include "llm/engine/weights/arena.hpp"

#include "llm/engine/geometry.hpp"

#include <numeric>
#include <utility>

namespace lanewise::llm {

Result<BufferSlice<float>> Arena::take(std::size_t floats) {
    constexpr std::size_t alignment = 256 / sizeof(float);
    if (used_ != 0 && used_ + floats > max_floats_) {
        ++current_;
        used_ = 0;
    }
    const std::size_t offset = std::exchange(used_, used_ + round_up(floats, alignment));
    if (!measures()) return buffers_[current_].slice(offset, floats);
    sizes_.resize(current_ + 1);
    sizes_.back() = offset + floats;
    return {};
}

Result<void> Arena::allocate(const Device& device) {
    for (const std::size_t floats : sizes_) buffers_.push_back(LW_TRY(device.alloc<float>(floats)));
    current_ = 0;
    used_ = 0;
    return {};
}

std::size_t Arena::bytes() const { return std::reduce(sizes_.begin(), sizes_.end()) * sizeof(float); }

}  // namespace lanewise::llm
