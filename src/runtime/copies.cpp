#include "runtime/copies.hpp"

#include "message/message.hpp"
#include "runtime/event_state.hpp"
#include "runtime/host/parallel_copy.hpp"

#include <algorithm>
#include <array>

namespace lanewise::detail {
namespace {

constexpr std::size_t peer_piece_bytes = 8 << 20;
/// Every back end queues a write this short. One beyond the other bound is not worth that much pinned memory.
constexpr std::size_t most_unstaged_bytes = 32 << 10;
constexpr std::size_t most_staged_bytes = 256 << 20;

bool is_device_memory(Region region) {
    return region.allocation != nullptr && region.allocation->memory->place == Place::device;
}

std::byte* host_bytes(const Allocation& pinned) { return reinterpret_cast<std::byte*>(pinned.memory->address); }

/// Unlike `follow`, this also covers what another library has put on `earlier`.
Result<void> follow_all(StreamState& stream, StreamState& earlier) {
    const Shared<EventState> event = LW_TRY(earlier.mark());
    return stream.wait_for(*event);
}

Result<void> copy_directly(StreamState& to_stream, Region to, StreamState& from_stream, Region from) {
    LW_TRY(from.allocation->make_ready(from_stream));
    LW_TRY(follow_all(to_stream, from_stream));
    LW_TRY(to_stream.copy_from_peer(to, from_stream, from));
    return follow_all(from_stream, to_stream);
}

/// One piece comes down from the source while the one before it goes up to the destination.
Result<void> copy_through_host(StreamState& to_stream, Region to, StreamState& from_stream, Region from) {
    const std::size_t pieces = (to.bytes + peer_piece_bytes - 1) / peer_piece_bytes;
    const auto piece_of = [](Region whole, std::size_t piece) {
        const std::size_t start = piece * peer_piece_bytes;
        return Region{whole.allocation, whole.offset + start, std::min(peer_piece_bytes, whole.bytes - start)};
    };
    std::array<Shared<Allocation>, 2> staging;
    const auto download = [&](std::size_t piece) -> Result<void> {
        const Region source = piece_of(from, piece);
        Shared<Allocation>& block = staging[piece % 2];
        if (!block) block = LW_TRY(from_stream.device.allocate_staging(source.bytes));
        return from_stream.copy({block.get(), 0, source.bytes}, source);
    };
    LW_TRY(download(0));
    for (std::size_t piece = 0; piece < pieces; ++piece) {
        LW_TRY(from_stream.finish_through(from_stream.issued()));
        if (piece + 1 < pieces) LW_TRY(download(piece + 1));
        const Region destination = piece_of(to, piece);
        LW_TRY(to_stream.write(destination, {host_bytes(*staging[piece % 2]), destination.bytes}));
    }
    return {};
}

}  // namespace

Result<void> check_copy(const DeviceState& device, Region to, Region from, std::size_t element_bytes) {
    LW_TRY(device.usable());
    const bool may_span_devices = is_device_memory(to) && is_device_memory(from);
    if (!may_span_devices || !(device.owns(to) || device.owns(from))) {
        if (!device.owns(to)) return device.not_owned(to, "copy: the destination");
        if (!device.owns(from)) return device.not_owned(from, "copy: the source");
    }
    LW_TRY(to.allocation->device.usable());
    LW_TRY(from.allocation->device.usable());
    if (to.bytes != from.bytes) {
        return failure(ErrorKind::invalid_argument,
                       "copy: the destination has {} elements and the source {}; slice them to the same size",
                       to.bytes / element_bytes, from.bytes / element_bytes);
    }
    if (!spans_devices(to, from) && overlap(to, from)) {
        return failure(ErrorKind::invalid_argument,
                       "copy: the destination overlaps the source; copy through another buffer");
    }
    return {};
}

Result<void> copy_between_devices(StreamState& to_stream, Region to, StreamState& from_stream, Region from) {
    if (to.bytes == 0) return {};
    return to_stream.reaches(from_stream) ? copy_directly(to_stream, to, from_stream, from)
                                          : copy_through_host(to_stream, to, from_stream, from);
}

Result<void> copy_with_peer(StreamState& stream, Region to, Region from) {
    const bool pulls = stream.device.owns(to);
    Allocation& remote = *(pulls ? from : to).allocation;
    StreamState& peer = remote.device.default_stream();
    if (stream.recorder() != nullptr || peer.recorder() != nullptr) {
        return failure(ErrorKind::unsupported, "copy: one between {} and {} cannot be recorded; do it between replays",
                       stream.device.info().name, remote.device.info().name);
    }
    for (const Allocation::Use& use : remote.uses()) {
        LW_TRY(peer.follow(*use.stream, pulls ? use.last_write : use.last_use));
    }
    if (pulls) return copy_between_devices(stream, to, peer, from);
    LW_TRY(copy_between_devices(peer, to, stream, from));
    // A wait on `stream` must cover the whole copy, and one that passed through the host may still be going up.
    return stream.reaches(peer) ? Result<void>() : stream.follow(peer, peer.issued());
}

Result<void> write_without_waiting(StreamState& stream, Region to, std::span<const std::byte> bytes) {
    if (bytes.size() <= most_unstaged_bytes || bytes.size() > most_staged_bytes ||
        stream.device.backend().runs_in_call_order()) {
        return stream.write(to, bytes);
    }
    to.bytes = bytes.size();
    LW_TRY(make_ready_to_overwrite(to, stream));
    if (stream.has_ended(stream.issued())) return stream.write(to, bytes);
    const Result<Shared<Allocation>> staging = stream.device.allocate_staging(bytes.size());
    if (!staging) return stream.write(to, bytes);
    host::parallel_copy(host_bytes(**staging), bytes.data(), bytes.size());
    return stream.copy(to, {staging->get(), 0, bytes.size()});
}

}  // namespace lanewise::detail
