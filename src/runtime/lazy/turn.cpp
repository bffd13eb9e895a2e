// Checks what an action asks for, and hands it to the run's placement.

#include "message/message.hpp"
#include "runtime/copies.hpp"
#include "runtime/host/parallel_copy.hpp"
#include "runtime/internals.hpp"
#include "runtime/lazy/operation_state.hpp"
#include "runtime/lazy/placement.hpp"

#include <utility>

namespace lanewise::detail {
namespace {

OwnedRegion whole(const Shared<Allocation>& allocation) {
    return OwnedRegion({allocation.get(), 0, allocation->bytes});
}

/// Which stream will use it is not yet known.
Result<OwnedRegion> new_buffer(const Device& device, std::size_t bytes) {
    return Internals::of(device).allocate_in_order(nullptr, bytes).transform(whole);
}

}  // namespace

Box& Turn::box(std::size_t position) const { return *node_.inputs[position]->value; }

bool Turn::is_only_user(std::size_t position) const {
    const OperationState& input = *node_.inputs[position];
    if (!input.has_one_reference() || input.value.use_count() != 1) return false;
    // Another thread may have been reading the value until just before it let go.
    std::atomic_thread_fence(std::memory_order_acquire);
    return true;
}

std::unexpected<Error> Turn::cannot_take() {
    return failure(ErrorKind::invalid_argument,
                   "an operation's value cannot be copied, and another handle shares it; pass the last handle with "
                   "std::move, or give a slice in place of a buffer");
}

void Turn::give(Box* value) { node_.value.reset(value); }

void Turn::continue_with(Node next) { node_.continuation = or_failure(std::move(next)); }

Result<OwnedRegion> Turn::alloc(const Device& device, std::size_t count, std::size_t element_bytes) {
    OwnedRegion buffer = LW_TRY(new_buffer(device, LW_TRY(bytes_of(count, element_bytes))));
    if (count > 0) LW_TRY(placement_.start_as_zeros(buffer.region(), frontier_));
    return buffer;
}

Result<OwnedRegion> Turn::upload(const Device& device, std::span<const std::byte> bytes) {
    OwnedRegion buffer = LW_TRY(new_buffer(device, bytes.size()));
    if (!bytes.empty()) LW_TRY(placement_.write(buffer.region(), bytes, frontier_));
    return buffer;
}

Result<OwnedRegion> Turn::upload(const Device& device, Region pinned) {
    if (const DeviceState& state = Internals::of(device); !state.owns(pinned)) {
        return state.not_owned(pinned, "upload: the pinned memory");
    }
    OwnedRegion buffer = LW_TRY(new_buffer(device, pinned.bytes));
    LW_TRY(copy(buffer.region(), pinned, 1));
    return buffer;
}

Result<OwnedRegion> Turn::download(Region from) {
    if (from.allocation == nullptr) return empty_buffer("read: the buffer");
    OwnedRegion pinned = whole(LW_TRY(from.allocation->device.allocate_staging(from.bytes)));
    LW_TRY(copy(pinned.region(), from, 1));
    return pinned;
}

Result<void> Turn::copy(Region to, Region from, std::size_t element_bytes) {
    if (to.allocation == nullptr) return empty_buffer("copy: the destination");
    LW_TRY(check_copy(to.allocation->device, to, from, element_bytes));
    return to.bytes == 0 ? Result<void>() : placement_.copy(to, from, frontier_);
}

Result<void> Turn::launch_erased(const Device& device, Result<void> (*call)(const void*, const Stream&),
                                 const void* launch) {
    return placement_.launch(
        Internals::of(device), [&](const Stream& stream) { return call(launch, stream); }, frontier_);
}

Result<void> read_download(Region pinned, void* destination) {
    host::parallel_copy(destination, reinterpret_cast<const void*>(start_of(pinned).address()), pinned.bytes);
    return {};
}

}  // namespace lanewise::detail
