#include <lanewise/stream.hpp>

#include "message/message.hpp"
#include "runtime/copies.hpp"
#include "runtime/event_state.hpp"
#include "runtime/internals.hpp"
#include "runtime/recording_state.hpp"
#include "runtime/stream_state.hpp"

namespace lanewise {

std::unexpected<Error> Stream::empty_error() {
    return failure(ErrorKind::invalid_argument,
                   "the stream is empty; get one from Device::stream or Device::create_stream");
}

Result<void> Stream::copy_bytes(detail::Region to, detail::Region from, std::size_t element_bytes) const {
    if (!state_) return empty_error();
    LW_TRY(detail::check_copy(state_->device, to, from, element_bytes));
    if (spans_devices(to, from)) return copy_with_peer(*state_, to, from);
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
    return state_->write(to, bytes);
}

Result<detail::OwnedRegion> Stream::allocate(std::size_t count, std::size_t element_bytes, const void* contents) const {
    if (!state_) return empty_error();
    if (contents != nullptr) LW_TRY(state_->ready_for("upload"));
    const std::size_t bytes = LW_TRY(detail::bytes_of(count, element_bytes));
    const detail::Shared<detail::Allocation> allocation = LW_TRY(state_->device.allocate_in_order(state_.get(), bytes));
    const detail::Region whole{allocation.get(), 0, bytes};
    if (contents != nullptr) {
        LW_TRY(write_without_waiting(*state_, whole, {static_cast<const std::byte*>(contents), bytes}));
    }
    return detail::OwnedRegion(whole);
}

Result<detail::OwnedRegion> Stream::allocate_unfilled(std::size_t count, std::size_t element_bytes) const {
    if (!state_) return empty_error();
    const std::size_t bytes = LW_TRY(detail::bytes_of(count, element_bytes));
    const detail::Shared<detail::Allocation> allocation =
        LW_TRY(state_->device.allocate_in_order(state_.get(), bytes, detail::Contents::any));
    return detail::OwnedRegion({allocation.get(), 0, bytes});
}

Result<Device> Stream::device() const {
    if (!state_) return empty_error();
    return detail::Internals::device_over(state_->device);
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
