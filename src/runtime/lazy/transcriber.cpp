#include "runtime/lazy/transcriber.hpp"

#include "message/message.hpp"
#include "runtime/internals.hpp"
#include "runtime/recording_state.hpp"

#include <algorithm>

namespace lanewise::detail {
namespace {

constexpr std::size_t most_zero_bytes = 16 << 20;

}  // namespace

Result<void> Transcriber::check_device(const DeviceState& device) const {
    if (&device == &stream_.device) return {};
    return failure(ErrorKind::invalid_argument,
                   "record: the stream is on {}, and the operation has work on {}; record each device's part apart",
                   stream_.device.info().name, device.info().name);
}

Result<void> Transcriber::start_as_zeros(Region buffer, Frontier& frontier) {
    LW_TRY(check_device(buffer.allocation->device));
    // Each replay must find zeros again, and a recording holds only launches and copies.
    const std::size_t piece = std::min(buffer.bytes, most_zero_bytes);
    if (!zeros_ || zeros_->bytes < piece) zeros_ = LW_TRY(stream_.device.allocate_in_order(&stream_, piece));
    for (std::size_t done = 0; done < buffer.bytes; done += piece) {
        const std::size_t length = std::min(piece, buffer.bytes - done);
        LW_TRY(copy({buffer.allocation, buffer.offset + done, length}, {zeros_.get(), 0, length}, frontier));
    }
    return {};
}

Result<void> Transcriber::write(Region to, std::span<const std::byte> bytes, Frontier& frontier) {
    LW_TRY(check_device(to.allocation->device));
    // Later work may change the buffer, so each replay starts it from a copy that stays as it is.
    const Shared<Allocation> original = LW_TRY(stream_.device.allocate(Place::device, bytes.size(), bytes.data()));
    return copy(to, {original.get(), 0, bytes.size()}, frontier);
}

Result<void> Transcriber::copy(Region to, Region from, Frontier& frontier) {
    LW_TRY(check_device(to.allocation->device));
    LW_TRY(check_device(from.allocation->device));
    stream_.recorder()->add_copy(to, from);
    frontier.recorded_by = run;
    return {};
}

Result<void> Transcriber::launch(DeviceState& device, const Launcher& launch, Frontier& frontier) {
    LW_TRY(check_device(device));
    frontier.recorded_by = run;
    return launch(Internals::stream_over(Shared(&stream_)));
}

}  // namespace lanewise::detail
