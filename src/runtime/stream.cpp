#include <lanewise/stream.hpp>

#include "message/message.hpp"
#include "runtime/event_state.hpp"
#include "runtime/recording_state.hpp"
#include "runtime/stream_state.hpp"

namespace lanewise {

std::unexpected<Error> Stream::empty_error() {
    return failure(ErrorKind::invalid_argument,
                   "the stream is empty; get one from Device::stream or Device::create_stream");
}

Result<void> Stream::copy_bytes(detail::Region to, detail::Region from, std::size_t element_bytes) const {
    if (!state_) return empty_error();
    const detail::DeviceState& device = state_->device;
    LW_TRY(device.usable());
    if (!device.owns(to)) return device.not_owned(to, "copy: the destination");
    if (!device.owns(from)) return device.not_owned(from, "copy: the source");
    if (to.bytes != from.bytes) {
        return failure(ErrorKind::invalid_argument,
                       "copy: the destination has {} elements and the source {}; slice them to the same size",
                       to.bytes / element_bytes, from.bytes / element_bytes);
    }
    if (overlap(to, from)) {
        return failure(ErrorKind::invalid_argument,
                       "copy: the destination overlaps the source; copy through another buffer");
    }
    detail::Recorder* recorder = state_->recorder();
    if (recorder == nullptr) return state_->copy(to, from);
    recorder->add_copy(to, from);
    return {};
}

Result<void> Stream::write_bytes(detail::Region to, std::span<const std::byte> bytes, std::size_t element_bytes) const {
    if (!state_) return empty_error();
    LW_TRY(state_->ready_for("write"));
    if (!state_->device.owns(to)) return state_->device.not_owned(to, "write: the buffer");
    if (bytes.size() > to.bytes) {
        return failure(ErrorKind::invalid_argument, "write: {} elements do not fit in a buffer of {}",
                       bytes.size() / element_bytes, to.bytes / element_bytes);
    }
    if (bytes.empty()) return {};
    const auto write = [&](detail::Queue& queue) {
        return profile::timed(state_->device.profiler(), queue, profile::upload_of(bytes.size()),
                              [&] { return queue.write(start_of(to), bytes); });
    };
    return state_->enqueue(write, [&](std::uint64_t sequence) { to.allocation->note_use(*state_, sequence, true); });
}

Result<Event> Stream::mark() const {
    if (!state_) return empty_error();
    LW_TRY(state_->ready_for("mark"));
    return Event(LW_TRY(state_->mark()));
}

Result<void> Stream::wait_for(const Event& event) const {
    if (!state_) return empty_error();
    LW_TRY(state_->ready_for("wait_for"));
    if (!event.state_) {
        return failure(ErrorKind::invalid_argument, "wait_for: the event is empty; get one from Stream::mark");
    }
    if (const detail::DeviceState& other = event.state_->stream->device; &other != &state_->device) {
        return failure(ErrorKind::invalid_argument,
                       "wait_for: the event is on {} and the stream on {}; call Event::wait instead", other.info().name,
                       state_->device.info().name);
    }
    return state_->wait_for(*event.state_);
}

Result<void> Stream::wait() const {
    if (!state_) return empty_error();
    return state_->wait();
}

detail::AwaitableWait Stream::wait_async() const {
    const auto end = [&]() -> Result<Event> {
        if (state_) LW_TRY(state_->ready_for("wait_async"));
        return mark();
    }();
    return end ? end->wait_async() : detail::AwaitableWait(std::unexpected(end.error()));
}

Result<Recording> Stream::record_calls(Result<void> (*call)(void*), void* issue) const {
    if (!state_) return empty_error();
    LW_TRY(state_->ready_for("record"));
    detail::Recorder recorder(*state_);
    LW_TRY(call(issue));
    return Recording(LW_TRY(recorder.finish()));
}

}  // namespace lanewise
