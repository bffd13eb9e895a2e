#include <lanewise/event.hpp>

#include "message/message.hpp"
#include "runtime/event_state.hpp"
#include "runtime/pending_wait.hpp"
#include "runtime/stream_state.hpp"

namespace lanewise {

bool detail::EventState::done() const { return !stream->device.usable() || fence->reached(); }

Result<void> detail::EventState::finish() const {
    LW_TRY(stream->device.usable());
    return stream->device.watch(fence->wait());
}

Result<void> detail::EventState::wait() const {
    LW_TRY(finish());
    return stream->report(sequence);
}

namespace {

Result<void> check_waitable(const detail::Shared<detail::EventState>& event, std::string_view operation) {
    if (event) return event->stream->ready_for(operation);
    return failure(ErrorKind::invalid_argument, "{}: the event is empty; get one from Stream::mark", operation);
}

}  // namespace

Result<void> Event::wait() const {
    LW_TRY(check_waitable(state_, "wait"));
    return state_->wait();
}

detail::AwaitableWait Event::wait_async() const {
    return detail::AwaitableWait(check_waitable(state_, "wait_async").transform([&] {
        return detail::make_counted<detail::PendingWait>(std::vector{state_});
    }));
}

bool Event::done() const { return !state_ || state_->done(); }

Result<double> Event::seconds_since(const Event& earlier) const {
    LW_TRY(check_waitable(state_, "seconds_since"));
    LW_TRY(check_waitable(earlier.state_, "seconds_since"));
    detail::DeviceState& device = state_->stream->device;
    if (const detail::DeviceState& other = earlier.state_->stream->device; &other != &device) {
        return failure(ErrorKind::invalid_argument, "seconds_since: the events are on {} and {}, which share no clock",
                       other.info().name, device.info().name);
    }
    LW_TRY(earlier.state_->finish());
    LW_TRY(state_->finish());
    return device.watch(state_->fence->seconds_since(*earlier.state_->fence));
}

}  // namespace lanewise
