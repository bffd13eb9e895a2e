// Finds memory for a new buffer: in the pool if it can, and else from the back end.

#include "message/message.hpp"
#include "runtime/device_state.hpp"
#include "runtime/stream_state.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace lanewise::detail {
namespace {

Shared<Allocation> reuse(Allocation& block, std::size_t bytes) {
    Shared<Allocation> allocation = make_counted<Allocation>(block.device, std::move(block.memory), bytes);
    allocation->capacity = block.capacity.load();
    allocation->may_be_unready = true;
    return allocation;
}

/// `obtain(bytes)` asks the back end. It may give null, and so then does this.
template <class Obtain>
Result<Shared<Allocation>> allocate_new(DeviceState& device, std::size_t bytes, std::size_t capacity, Obtain obtain) {
    device.dropped().sweep();
    // A loop that allocates, launches and drops runs ahead of the device: hold it back before it takes everything.
    if (device.dropped().weight() > device.spare_memory_limit()) device.dropped().drain();

    const std::size_t least = std::max<std::size_t>(bytes, 1);
    Result<std::unique_ptr<Memory>> memory = device.watch(obtain(std::max(capacity, least)));
    if (!memory && memory.error().kind() == ErrorKind::out_of_memory) {
        device.trim();
        capacity = std::min(capacity, least);
        memory = device.watch(obtain(least));
    }
    if (!memory) return std::unexpected(memory.error());
    if (*memory == nullptr) return Shared<Allocation>();
    Shared<Allocation> allocation = make_counted<Allocation>(device, std::move(*memory), bytes);
    allocation->capacity = capacity;
    return allocation;
}

Result<Shared<Allocation>> allocate_filled(DeviceState& device, Place place, std::size_t bytes, const void* contents) {
    // A back end reads as many bytes of `contents` as it allocates.
    const std::size_t wanted = device.pool().capacity_for(place, bytes);
    const std::size_t capacity = contents != nullptr ? std::min(wanted, bytes) : wanted;
    return allocate_new(device, bytes, capacity,
                        [&](std::size_t size) { return device.backend().allocate(place, size, contents); });
}

/// Empty where zeros cost the back end nothing.
Result<Shared<Allocation>> allocate_unfilled(DeviceState& device, Place place, std::size_t bytes) {
    return allocate_new(device, bytes, device.pool().capacity_for(place, bytes),
                        [&](std::size_t size) { return device.backend().allocate_unfilled(place, size); });
}

/// Empty if the pool has nothing that fits.
Result<Shared<Allocation>> reuse_in_order(DeviceState& device, StreamState* stream, std::size_t bytes,
                                          Contents contents) {
    const bool in_call_order = device.backend().runs_in_call_order();
    const std::unique_ptr<Allocation> block = device.pool().take_for(stream, bytes);
    if (!block) return Shared<Allocation>();
    Shared<Allocation> allocation = reuse(*block, bytes);
    if (!in_call_order) {
        allocation->take_over(block->take_final_uses(), contents);
        return allocation;
    }
    // Zeros that are queued now come after all the earlier work and before all the later.
    for (const Allocation::Use& use : block->final_uses()) allocation->note_use(*use.stream, use.last_use, false);
    if (contents == Contents::any) return allocation;
    StreamState& zeroing = stream != nullptr ? *stream : device.default_stream();
    return zeroing.zero(*allocation).transform([&](std::uint64_t) { return allocation; });
}

Result<Shared<Allocation>> allocate_pinned(DeviceState& device, std::size_t bytes) {
    const std::unique_ptr<Allocation> block = device.pool().take_idle(Place::pinned, bytes);
    if (!block) return allocate_filled(device, Place::pinned, bytes, nullptr);
    std::memset(reinterpret_cast<void*>(block->memory->address), 0, bytes);
    return reuse(*block, bytes);
}

Result<Shared<Allocation>> upload(DeviceState& device, std::span<const std::byte> contents) {
    // With one queue for all streams, to wait for the write below would be to wait for them all.
    const std::unique_ptr<Allocation> block =
        device.backend().runs_in_call_order() ? nullptr : device.pool().take_idle(Place::device, contents.size());
    if (block) {
        Shared<Allocation> allocation = reuse(*block, contents.size());
        const Shared<StreamState> stream = LW_TRY(device.spare_streams().take(StreamRole::uploads));
        LW_TRY(stream->write({allocation.get(), 0, contents.size()}, contents));
        LW_TRY(stream->wait());
        device.spare_streams().give_back(StreamRole::uploads, stream);
        allocation->may_be_unready = false;
        return allocation;
    }
    if (device.profiler() == nullptr) return allocate_filled(device, Place::device, contents.size(), contents.data());
    Shared<Allocation> allocation = LW_TRY(allocate_filled(device, Place::device, contents.size(), nullptr));
    LW_TRY(device.watch(device.profiler()->upload(*allocation->memory, contents)));
    return allocation;
}

}  // namespace

Result<std::size_t> bytes_of(std::size_t count, std::size_t element_bytes) {
    std::size_t bytes = 0;
    if (!__builtin_mul_overflow(count, element_bytes, &bytes)) return bytes;
    return failure(ErrorKind::out_of_memory, "alloc: {} elements of {} bytes are more than an address can count", count,
                   element_bytes);
}

Result<Shared<Allocation>> DeviceState::allocate(Place place, std::size_t bytes, const void* contents) {
    LW_TRY(usable());
    if (bytes == 0) return allocate_filled(*this, place, 0, nullptr);
    if (place == Place::pinned) {
        return contents == nullptr ? allocate_pinned(*this, bytes) : allocate_filled(*this, place, bytes, contents);
    }
    if (contents != nullptr) return upload(*this, {static_cast<const std::byte*>(contents), bytes});
    if (Shared<Allocation> reused = LW_TRY(reuse_in_order(*this, &default_stream(), bytes, Contents::zeros)))
        return reused;
    return allocate_filled(*this, place, bytes, nullptr);
}

Result<Shared<Allocation>> DeviceState::allocate_in_order(StreamState* stream, std::size_t bytes, Contents contents) {
    LW_TRY(usable());
    if (bytes > 0) {
        if (Shared<Allocation> reused = LW_TRY(reuse_in_order(*this, stream, bytes, contents))) return reused;
        if (Shared<Allocation> unfilled = LW_TRY(allocate_unfilled(*this, Place::device, bytes))) {
            unfilled->may_be_unready = true;
            unfilled->take_over({}, contents);
            return unfilled;
        }
    }
    return allocate_filled(*this, Place::device, bytes, nullptr);
}

Result<Shared<Allocation>> DeviceState::allocate_unpooled(std::size_t bytes) {
    LW_TRY(usable());
    return allocate_new(*this, bytes, 0,
                        [&](std::size_t size) { return backend_->allocate(Place::device, size, nullptr); });
}

Result<Shared<Allocation>> DeviceState::allocate_staging(std::size_t bytes) {
    LW_TRY(usable());
    if (bytes > 0) {
        if (const std::unique_ptr<Allocation> block = pool_.take_idle(Place::pinned, bytes))
            return reuse(*block, bytes);
        if (Shared<Allocation> unfilled = LW_TRY(allocate_unfilled(*this, Place::pinned, bytes))) return unfilled;
    }
    return allocate_filled(*this, Place::pinned, bytes, nullptr);
}

void DeviceState::trim() {
    pool_.clear();
    dropped_.drain();
}

}  // namespace lanewise::detail
