#include "runtime/cuda/memory.hpp"

#include "message/message.hpp"
#include "runtime/host/limits.hpp"

#include <cstdint>
#include <utility>

namespace lanewise::cuda {
namespace {

using detail::Place;

template <class Block>
class Memory final : public detail::Memory {
public:
    Memory(Place place, std::uint64_t address, Block block)
        : detail::Memory(place, address), block_(std::move(block)) {}

private:
    Block block_;
};

}  // namespace

Result<std::unique_ptr<detail::Memory>> allocate_on_device(Context& context, std::size_t bytes) {
    const Api& api = context.enter();
    DeviceBlock block(context);
    // No GPU has 2^48 bytes, and near 2^64 its own rounding could wrap.
    const bool absurd = bytes >> 48 != 0;
    const Status status = absurd ? Status::out_of_memory : api.cuMemAlloc_v2(block.out(), bytes);
    if (status == Status::success) {
        const Address address = block.get();
        return std::make_unique<Memory<DeviceBlock>>(Place::device, address, std::move(block));
    }
    std::size_t free = 0;
    std::size_t total = 0;
    const bool measured = api.cuMemGetInfo_v2(&free, &total) == Status::success;
    if (!measured || (status != Status::out_of_memory && bytes <= free)) {
        return std::unexpected(context.error(status, text("allocate {} bytes", bytes)));
    }
    return failure(ErrorKind::out_of_memory,
                   "alloc: {} is out of memory: {} bytes were asked for, and {} MiB of its {} MiB are free; "
                   "drop other buffers, or ask for less",
                   context.name, bytes, free >> 20, total >> 20);
}

Result<std::unique_ptr<detail::Memory>> allocate_pinned(Context& context, std::size_t bytes) {
    // The driver touches every page, so to ask for too much would get the process killed, not refused.
    const std::size_t limit = host::memory_limit();
    if (bytes > limit) {
        return failure(
            ErrorKind::out_of_memory,
            "alloc_pinned: the host is out of memory: {} bytes were asked for, and it has {} MiB; ask for less", bytes,
            limit >> 20);
    }
    PinnedBlock block(context);
    if (const Status status = context.enter().cuMemHostAlloc(block.out(), bytes, 0); status != Status::success) {
        return std::unexpected(context.error(status, text("pin {} bytes of host memory", bytes)));
    }
    const auto address = reinterpret_cast<std::uintptr_t>(block.get());
    return std::make_unique<Memory<PinnedBlock>>(Place::pinned, address, std::move(block));
}

Result<void> issue(const Context& context, StreamHandle stream, const detail::Copy& copy) {
    const Api& api = context.enter();
    const Address to = copy.to.address();
    const Address from = copy.from.address();
    Status status{};
    if (copy.to.memory->place == Place::pinned) {
        status = api.cuMemcpyDtoHAsync_v2(reinterpret_cast<void*>(to), from, copy.bytes, stream);
    } else if (copy.from.memory->place == Place::pinned) {
        status = api.cuMemcpyHtoDAsync_v2(to, reinterpret_cast<const void*>(from), copy.bytes, stream);
    } else {
        status = api.cuMemcpyDtoDAsync_v2(to, from, copy.bytes, stream);
    }
    return context.check(status, "copy a buffer");
}

}  // namespace lanewise::cuda
