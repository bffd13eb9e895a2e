#include "runtime/stream_state.hpp"

#include "message/message.hpp"
#include "runtime/event_state.hpp"
#include "runtime/recording_state.hpp"

#include <algorithm>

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

Result<void> StreamState::ready_for(std::string_view operation) {
    LW_TRY(device.usable());
    if (recorder() == nullptr) return {};
    return failure(ErrorKind::invalid_argument,
                   "{}: this thread is recording the stream, and only launches and copies can be recorded; "
                   "do it before or after Stream::record",
                   operation);
}

Result<void> StreamState::launch(const KernelCall& call) {
    if (Recorder* recording = recorder()) {
        recording->add_launch(call);
        return {};
    }
    return enqueue([&](Queue& queue) { return profile::issue(device.profiler(), queue, call); },
                   [&](std::uint64_t sequence) {
                       for (const ViewBinding& view : call.views) {
                           view.region.allocation->note_use(*this, sequence, view.access != Access::read);
                       }
                   });
}

Result<void> StreamState::copy(Region to, Region from) {
    if (to.bytes == 0) return {};
    return enqueue(
        [&](Queue& queue) {
            return profile::issue(device.profiler(), queue, Copy{start_of(to), start_of(from), to.bytes});
        },
        [&](std::uint64_t sequence) {
            to.allocation->note_use(*this, sequence, true);
            from.allocation->note_use(*this, sequence, false);
        });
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
    raise_to(ended_, sequence);
    return sequence;
}

Result<void> StreamState::report(std::uint64_t sequence) {
    raise_to(ended_, sequence);
    log.print_arrived();
    const std::uint64_t fault = queue_->take_fault();
    raise_to(reported_, sequence);
    if (profile::Profiler* profiler = device.profiler()) profiler->collect();
    device.dropped().sweep();
    if (fault != 0) return std::unexpected(device.kernels().describe_fault(fault));
    return {};
}

bool StreamState::has_ended(std::uint64_t sequence) {
    if (is_known_to_have_ended(sequence)) return true;
    const std::uint64_t issued = issued_.load();
    if (!queue_->idle()) return false;
    raise_to(ended_, issued);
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
    recorders_.push_back(&recorder);
    recorder_count_ = recorders_.size();
}

void StreamState::detach(Recorder& recorder) {
    const std::scoped_lock lock(recorders_mutex_);
    std::erase(recorders_, &recorder);
    recorder_count_ = recorders_.size();
}

}  // namespace lanewise::detail
