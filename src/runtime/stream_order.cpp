// Orders a stream, or the host, after another stream's work up to a sequence number.

#include "runtime/stream_state.hpp"

namespace lanewise::detail {

Result<Checkpoint> StreamState::add_checkpoint() {
    const std::scoped_lock lock(order_);
    Checkpoint checkpoint{issued_.load(), LW_TRY(device.watch(queue_->fence()))};
    checkpoints_.add(checkpoint);
    return checkpoint;
}

Result<void> StreamState::checkpoint() {
    if (device.backend().runs_in_call_order() || checkpoints_.covering(issued())) return {};
    return add_checkpoint().transform([](const Checkpoint&) {});
}

Result<void> StreamState::follow(StreamState& other, std::uint64_t sequence) {
    if (&other == this || other.is_known_to_have_ended(sequence)) return {};
    if (&other.device == &device) {
        if (device.backend().runs_in_call_order()) return {};
    } else if (!reaches(other)) {
        return other.finish_through(sequence);
    }
    std::optional<Checkpoint> checkpoint = other.checkpoints_.covering(sequence);
    if (!checkpoint) checkpoint = LW_TRY(other.add_checkpoint());
    return enqueue([&](Queue& queue) { return queue.wait_for(checkpoint->fence); }, [](std::uint64_t) {});
}

host::Until StreamState::until_ended(std::uint64_t sequence) {
    if (!host::is_browser || is_known_to_have_ended(sequence)) return {};
    // The wait that follows meets any error again.
    if (!checkpoints_.covering(sequence) && !add_checkpoint()) return {};
    return host::Until([stream = Shared(this), sequence] { return stream->has_ended(sequence); });
}

host::Until StreamState::until_idle() {
    if (!host::is_browser || !collect_log() || queue_->idle() || !add_checkpoint()) return {};
    return host::Until([stream = Shared(this)] { return stream->queue_->idle(); });
}

Result<void> StreamState::finish_through(std::uint64_t sequence) {
    LW_TRY(device.usable());
    if (is_known_to_have_ended(sequence)) return {};
    const std::optional<Checkpoint> checkpoint = checkpoints_.covering(sequence);
    if (!checkpoint) return finish().transform([](std::uint64_t) {});
    LW_TRY(device.watch(checkpoint->fence->wait()));
    note_ended(checkpoint->sequence);
    return {};
}

}  // namespace lanewise::detail
