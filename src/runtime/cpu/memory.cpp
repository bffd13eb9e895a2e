#include "runtime/cpu/memory.hpp"

#include "message/message.hpp"
#include "runtime/host/round_up.hpp"
#include "runtime/host/system.hpp"

#include <cstdint>
#include <cstring>

namespace lanewise::cpu {
namespace {

constexpr std::size_t least_mapped_bytes = 256 << 10;

void* acquire(std::size_t bytes) {
    if (bytes >= least_mapped_bytes) return host::map_zeroed(bytes);
    void* block = host::allocate_aligned(detail::buffer_alignment, host::round_up(bytes, detail::buffer_alignment));
    return block == nullptr ? nullptr : std::memset(block, 0, bytes);
}

class Memory final : public detail::Memory {
public:
    Memory(MemoryBudget& budget, detail::Place place, void* block, std::size_t bytes)
        : detail::Memory(place, reinterpret_cast<std::uintptr_t>(block)), budget_(budget), bytes_(bytes) {}

    ~Memory() override {
        auto* block = reinterpret_cast<void*>(address);
        if (bytes_ >= least_mapped_bytes) {
            host::unmap(block, bytes_);
        } else {
            host::free_aligned(block);
        }
        budget_.give_back(bytes_);
    }

private:
    MemoryBudget& budget_;
    std::size_t bytes_;
};

}  // namespace

bool MemoryBudget::take(std::size_t bytes) {
    std::size_t left = left_.load();
    while (left >= bytes) {
        if (left_.compare_exchange_weak(left, left - bytes)) return true;
    }
    return false;
}

Result<std::unique_ptr<detail::Memory>> allocate_zeroed(MemoryBudget& budget, detail::Place place, std::size_t bytes) {
    if (!budget.take(bytes)) {
        return failure(ErrorKind::out_of_memory,
                       "alloc: cpu is out of memory: {} bytes were asked for, and {} MiB of its {} MiB are free; "
                       "drop other buffers, or ask for less",
                       bytes, budget.left() >> 20, budget.total >> 20);
    }
    if (void* block = acquire(bytes)) return std::make_unique<Memory>(budget, place, block, bytes);
    budget.give_back(bytes);
    return failure(ErrorKind::out_of_memory,
                   "alloc: cpu is out of memory: the system refused {} bytes; ask for less, or raise `ulimit -v`",
                   bytes);
}

}  // namespace lanewise::cpu
