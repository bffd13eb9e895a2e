// Slices and reads. A read is work on the default stream that also follows the buffer's writers on other streams.

#include <lanewise/buffer.hpp>

#include "message/message.hpp"
#include "runtime/event_state.hpp"
#include "runtime/pending_wait.hpp"
#include "runtime/stream_state.hpp"

namespace lanewise::detail {
namespace {

/// The streams but the default one that a read of `region` must wait for.
Result<std::vector<Shared<StreamState>>> other_writers(Region region) {
    if (region.allocation == nullptr) return empty_buffer("read: the buffer");
    StreamState& reader = region.allocation->device.default_stream();
    LW_TRY(reader.ready_for("read"));
    std::vector<Shared<StreamState>> writers = region.allocation->unreported_writers();
    std::erase_if(writers, [&](const Shared<StreamState>& writer) { return writer.get() == &reader; });
    for (const Shared<StreamState>& writer : writers) LW_TRY(writer->ready_for("read"));
    return writers;
}

Result<Shared<PendingWait>> queue_read(Region region) {
    const std::vector<Shared<StreamState>> writers = LW_TRY(other_writers(region));
    DeviceState& device = region.allocation->device;
    StreamState& reader = device.default_stream();
    Shared<Allocation> snapshot = LW_TRY(device.allocate(Place::pinned, region.bytes, nullptr));
    std::vector<Shared<EventState>> events;
    for (const Shared<StreamState>& writer : writers) {
        events.push_back(LW_TRY(writer->mark()));
        LW_TRY(reader.wait_for(*events.back()));
    }
    LW_TRY(reader.copy({snapshot.get(), 0, region.bytes}, region));
    events.push_back(LW_TRY(reader.mark()));
    return make_counted<PendingWait>(std::move(events), std::move(snapshot));
}

}  // namespace

Result<OwnedRegion> OwnedRegion::slice(std::size_t offset, std::size_t count, std::size_t element_bytes) const {
    if (!allocation_) return empty_buffer("slice: the buffer");
    const std::size_t size = bytes_ / element_bytes;
    if (offset > size || count > size - offset) {
        return failure(ErrorKind::invalid_argument, "slice: {} elements from {} do not fit in a buffer of {}", count,
                       offset, size);
    }
    return OwnedRegion({allocation_.get(), offset_ + offset * element_bytes, count * element_bytes});
}

Result<OwnedRegion> OwnedRegion::as(std::size_t element_bytes, std::size_t alignment) const {
    if (!allocation_) return empty_buffer("as: the buffer");
    if (!is_aligned_to(alignment)) {
        return failure(ErrorKind::invalid_argument, "as: a slice that starts at byte {} is not aligned to {} bytes",
                       offset_, alignment);
    }
    return OwnedRegion({allocation_.get(), offset_, bytes_ - bytes_ % element_bytes});
}

// By the address, since memory adopted from another library may start anywhere.
bool OwnedRegion::is_aligned_to(std::size_t bytes) const {
    return !allocation_ || bytes == 0 || start_of(region()).address() % bytes == 0;
}

void* OwnedRegion::host_address() const {
    return allocation_ ? reinterpret_cast<void*>(start_of(region()).address()) : nullptr;
}

Result<void> read(Region region, void* destination) {
    const std::vector<Shared<StreamState>> writers = LW_TRY(other_writers(region));
    for (const Shared<StreamState>& writer : writers) LW_TRY(writer->wait());
    return region.allocation->device.default_stream().read(region, destination);
}

AwaitableWait start_read(Region region) { return AwaitableWait(queue_read(region)); }

Error out_of_host_memory(std::size_t bytes) {
    return {ErrorKind::out_of_memory, text("the host has no memory for a copy of {} bytes; work in slices", bytes)};
}

}  // namespace lanewise::detail
