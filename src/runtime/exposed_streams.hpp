#pragma once
// The streams whose native handles other libraries have. Their work there gets no sequence number, so each of these
// streams is taken to write every exposed allocation at any time.

#include <lanewise/detail/shared.hpp>

namespace lanewise::detail {

class DeviceState;

/// The list does not keep `stream` alive. To expose one again does nothing.
void expose_stream(StreamState& stream, const void* handle);
/// For a stream with no reference left.
void forget_stream(const StreamState& stream);
/// Empty if no live stream of the device has that handle.
Shared<StreamState> find_exposed_stream(const DeviceState& device, const void* handle);

/// Counts all that is on the device's exposed streams by now as a write to `allocation`, if that is exposed.
void note_foreign_writes(Allocation& allocation);

}  // namespace lanewise::detail
