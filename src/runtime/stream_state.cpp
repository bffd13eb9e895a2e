#include "runtime/stream_state.hpp"

#include "message/message.hpp"
#include "runtime/event_state.hpp"
#include "runtime/recording_state.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::detail {
namespace {

void raise_to(std::atomic<std::uint64_t>& number, std::uint64_t floor) {
    std::uint64_t seen = number.load();
    while (seen < floor && !number.compare_exchange_weak(seen, floor)) {
    }
}

}  // namespace

StreamState::~StreamState() {
    if (log.allocation() == nullptr) return;
    if (collect_log() && finish()) log.print_arrived();
}

void StreamState::end(std::unique_ptr<StreamState> stream) {
    if constexpr (host::is_browser) {
        // The fence submits the work.
        if (!stream->collect_log() || stream->queue_->idle() || !stream->queue_->fence()) return;
        StreamState* const ending = stream.release();
        host::page::when([ending] { return ending->queue_->idle(); }, [ending] { delete ending; });
    }
}

Result<void> StreamState::ready_for(std::string_view operation) {
    LW_TRY(device.usable());
    if (recorder() == nullptr) return {};
    return failure(ErrorKind::invalid_argument,
                   "{}: this thread is recording the stream, and only launches and copies can be recorded; "
                   "do it before or after Stream::record",
                   operation);
}

Result<Shared<EventState>> StreamState::mark() {
    const std::scoped_lock lock(order_);
    LW_TRY(device.watch(log.collect(*queue_)));
    std::shared_ptr<Fence> fence = LW_TRY(device.watch(queue_->fence()));
    return make_counted<EventState>(*this, std::move(fence), issued_.load());
}

Result<void> StreamState::wait_for(const EventState& event) {
    if (event.stream.get() == this) return {};
    return enqueue([&](Queue& queue) { return queue.wait_for(event.fence); }, [](std::uint64_t) {});
}

Result<void> StreamState::wait() {
    LW_TRY(ready_for("wait"));
    LW_TRY(collect_log());
    return report(LW_TRY(finish()));
}

Result<void> StreamState::read(Region from, void* destination) {
    LW_TRY(collect_log());
    LW_TRY(from.allocation->make_ready(*this));
    // The long wait comes first, so that other threads can queue work meanwhile.
    std::uint64_t sequence = LW_TRY(finish());
    if (from.bytes > 0) {
        const std::scoped_lock lock(order_);
        sequence = issued_.load();
        LW_TRY(device.watch(profile::timed(device.profiler(), *queue_, profile::download_of(from.bytes), [&] {
            return queue_->read({static_cast<std::byte*>(destination), from.bytes}, start_of(from));
        })));
        // Nothing else would wait for the fence that follows the read.
        if (device.profiler() != nullptr) LW_TRY(device.watch(queue_->finish()));
    }
    return report(sequence);
}

Result<void> StreamState::collect_log() {
    if (!log.has_news()) return {};
    const std::scoped_lock lock(order_);
    return device.watch(log.collect(*queue_));
}

Result<std::uint64_t> StreamState::finish() {
    const std::uint64_t sequence = issued_.load();
    LW_TRY(device.watch(queue_->finish()));
    note_ended(sequence);
    return sequence;
}

Result<void> StreamState::report(std::uint64_t sequence) {
    note_ended(sequence);
    log.print_arrived();
    Result<void> outcome = take_fault();
    raise_to(reported_, sequence);
    if (profile::Profiler* profiler = device.profiler()) profiler->collect();
    device.pool().sweep();
    device.dropped().sweep();
    return outcome;
}

Result<void> StreamState::take_fault() {
    const std::scoped_lock lock(fault_mutex_);
    const std::uint64_t word = queue_->take_fault();
    if (word == 0) return {};
    Error fault = device.kernels().describe_fault(word);
    if (!reported_fault_) reported_fault_ = {fault, word >> (32 + kernel_tag_bits)};
    return std::unexpected(std::move(fault));
}

std::optional<StreamState::ReportedFault> StreamState::take_reported_fault() {
    const std::scoped_lock lock(fault_mutex_);
    return std::exchange(reported_fault_, std::nullopt);
}

void StreamState::note_ended(std::uint64_t sequence) {
    raise_to(ended_, sequence);
    checkpoints_.forget_through(sequence);
}

bool StreamState::has_ended(std::uint64_t sequence) {
    if (is_known_to_have_ended(sequence)) return true;
    const std::optional<Checkpoint> checkpoint = checkpoints_.covering(sequence);
    const std::uint64_t reached = checkpoint ? checkpoint->sequence : issued_.load();
    if (!(checkpoint ? checkpoint->fence->reached() : queue_->idle())) return false;
    note_ended(reached);
    return true;
}

Recorder* StreamState::recorder() {
    if (recorder_count_.load(std::memory_order_relaxed) == 0) return nullptr;
    const std::scoped_lock lock(recorders_mutex_);
    const auto found = std::ranges::find_if(recorders_, &Recorder::is_on_this_thread);
    return found == recorders_.end() ? nullptr : *found;
}

void StreamState::attach(Recorder& recorder) {
    const std::scoped_lock lock(recorders_mutex_);
    recorders_.insert(recorders_.begin(), &recorder);
    device.add_detour();
    recorder_count_ = recorders_.size();
}

void StreamState::detach(Recorder& recorder) {
    const std::scoped_lock lock(recorders_mutex_);
    std::erase(recorders_, &recorder);
    device.remove_detour();
    recorder_count_ = recorders_.size();
}

}  // namespace lanewise::detail
