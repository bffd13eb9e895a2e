#pragma once
// A stream numbers its work from 1, in order. Lifetimes and last writers are told by those numbers,
// so nothing has to be put between two launches to learn when the first has ended.

#include "runtime/backend.hpp"
#include "runtime/counted.hpp"
#include "runtime/device_state.hpp"
#include "runtime/print/log.hpp"
#include "runtime/stream_memory.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace lanewise::detail {

class Recorder;

class StreamState : public Counted {
public:
    StreamState(DeviceState& device, std::unique_ptr<Queue> queue)
        : device(device), fault_address(queue->fault_address()), queue_(std::move(queue)) {}
    /// Prints what its kernels have left in the log.
    ~StreamState();

    /// Calls `add(Queue&)` and then, if that succeeds, `note(sequence)`, with no other work between.
    template <class Add, class Note>
    Result<void> enqueue(Add add, Note note) {
        const std::scoped_lock lock(order_);
        Result<void> added = device.watch(add(*queue_));
        if (added) note(++issued_);
        return added;
    }

    /// An error if the device is lost, or if this thread is recording the stream and so cannot do `operation`.
    Result<void> ready_for(std::string_view operation);

    // These check nothing: their callers have.
    /// Records the call instead, if this thread is recording.
    Result<void> launch(const KernelCall& call);
    Result<std::shared_ptr<Sequence>> prepare(std::span<const Command> commands) {
        return device.watch(device.backend().prepare(*queue_, commands));
    }
    /// After a launch that may print.
    void note_printing() {
        const std::scoped_lock lock(order_);
        log.note_printing();
    }
    Result<void> copy(Region to, Region from);
    Result<Shared<EventState>> mark();
    Result<void> wait_for(const EventState& event);

    Result<void> wait();
    /// A wait that also copies `from` to the host.
    Result<void> read(Region from, void* destination);
    /// Waits, and leaves a fault where it is. Returns the number of the last work waited for.
    Result<std::uint64_t> finish();
    /// What every wait ends with, once the work up to `sequence` has ended: returns and clears the fault.
    Result<void> report(std::uint64_t sequence);

    [[nodiscard]] bool is_known_to_have_ended(std::uint64_t sequence) const { return sequence <= ended_.load(); }
    /// Asks the device if need be. It may say no while later work runs.
    bool has_ended(std::uint64_t sequence);
    [[nodiscard]] bool has_reported(std::uint64_t sequence) const { return sequence <= reported_.load(); }
    [[nodiscard]] bool has_fault() const { return queue_->peek_fault() != 0; }

    /// The calling thread's, or null.
    Recorder* recorder();
    void attach(Recorder& recorder);
    void detach(Recorder& recorder);

    DeviceState& device;
    const std::uint64_t fault_address;
    printing::Log log{device};
    StreamMemory grid_word{sizeof(std::uint32_t)};

private:
    Result<void> collect_log();

    std::unique_ptr<Queue> queue_;
    std::mutex order_;
    // reported_ <= ended_ <= issued_, and each only grows.
    std::atomic<std::uint64_t> issued_ = 0;
    std::atomic<std::uint64_t> ended_ = 0;
    std::atomic<std::uint64_t> reported_ = 0;

    std::mutex recorders_mutex_;
    std::vector<Recorder*> recorders_;
    std::atomic<std::size_t> recorder_count_ = 0;
};

}  // namespace lanewise::detail
