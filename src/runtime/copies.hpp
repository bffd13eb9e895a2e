#pragma once
// The copies that take more than one call of a queue, and the checks that all copies share.

#include "runtime/stream_state.hpp"

#include <cstddef>
#include <span>

namespace lanewise::detail {

/// Whether `device` can make this copy. Two buffers may be on different devices, if one is on that.
Result<void> check_copy(const DeviceState& device, Region to, Region from, std::size_t element_bytes);

inline bool spans_devices(Region to, Region from) { return &to.allocation->device != &from.allocation->device; }

/// A copy that takes its place in both streams, each of which is on its own buffer's device. Where the devices cannot
/// reach each other it passes through the host, which waits until the source has been read.
Result<void> copy_between_devices(StreamState& to_stream, Region to, StreamState& from_stream, Region from);
/// The same for Stream::copy: on the other device it goes on the default stream, behind the buffer's uses on any.
Result<void> copy_with_peer(StreamState& stream, Region to, Region from);

/// As StreamState::write, but a busy stream does not hold up the host.
Result<void> write_without_waiting(StreamState& stream, Region to, std::span<const std::byte> bytes);

}  // namespace lanewise::detail
