#pragma once
// A stream numbers its work from 1, in order. Lifetimes and last writers are told by those numbers,
// so nothing has to be put between two launches to learn when the first has ended.

#include "runtime/backend.hpp"
#include "runtime/checkpoints.hpp"
#include "runtime/counted.hpp"
#include "runtime/device_state.hpp"
#include "runtime/host/event_loop.hpp"
#include "runtime/print/log.hpp"
#include "runtime/stream_memory.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace lanewise::detail {

class Recorder;

class StreamState : public Counted {
public:
    StreamState(DeviceState& device, std::unique_ptr<Queue> queue)
        : device(device), fault_address(queue->fault_address()), queue_(std::move(queue)) {
        device.note_new_stream();
    }
    /// Prints what its kernels have left in the log.
    ~StreamState();
    /// Destroys a stream that has no reference left: in a browser, once its work has ended.
    static void end(std::unique_ptr<StreamState> stream);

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
    /// Needs: `reaches(source)`, and `from` is ready.
    Result<void> copy_from_peer(Region to, const StreamState& source, Region from);
    Result<void> write(Region to, std::span<const std::byte> bytes);
    /// Returns the work's number.
    Result<std::uint64_t> zero(Allocation& allocation);
    Result<Shared<EventState>> mark();
    Result<void> wait_for(const EventState& event);

    /// The number of the last work queued.
    [[nodiscard]] std::uint64_t issued() const { return issued_.load(); }
    /// Lets the work so far be followed, or waited for, apart from later work.
    Result<void> checkpoint();
    /// Holds back later work until `other`'s has ended up to `sequence`, or to its next checkpoint, or else in full.
    /// The host waits only if `other` is on a device that this one does not reach.
    Result<void> follow(StreamState& other, std::uint64_t sequence);
    /// The host waits for as much. A fault stays where it is.
    Result<void> finish_through(std::uint64_t sequence);
    [[nodiscard]] bool reaches(const StreamState& other) const { return queue_->reaches(*other.queue_); }

    /// To be awaited before `finish_through`,
    host::Until until_ended(std::uint64_t sequence);
    /// and before `wait`, on a stream that nobody else gives work meanwhile.
    host::Until until_idle();

    Result<void> wait();
    /// A wait that also copies `from` to the host.
    Result<void> read(Region from, void* destination);
    /// Waits, and leaves a fault where it is. Returns the number of the last work waited for.
    Result<std::uint64_t> finish();
    /// What every wait ends with, once the work up to `sequence` has ended: returns and clears the fault.
    Result<void> report(std::uint64_t sequence);

    struct ReportedFault {
        Error error;
        std::uint64_t stamp;
    };
    /// The first that `report` has given anyone since the last call.
    std::optional<ReportedFault> take_reported_fault();
    /// While this is on, each launch is stamped with its number modulo `stamp_period`, and so is a fault of it.
    /// Needs: one thread has the stream to itself, and launches C++ kernels alone.
    void set_stamping(bool is_on);

    [[nodiscard]] bool is_known_to_have_ended(std::uint64_t sequence) const { return sequence <= ended_.load(); }
    /// Asks the device if need be. With no checkpoint, it may say no while later work runs.
    bool has_ended(std::uint64_t sequence);
    [[nodiscard]] bool has_reported(std::uint64_t sequence) const { return sequence <= reported_.load(); }
    [[nodiscard]] bool has_fault() const { return queue_->peek_fault() != 0; }

    /// The calling thread's newest, or null.
    Recorder* recorder();
    void attach(Recorder& recorder);
    void detach(Recorder& recorder);

    DeviceState& device;
    const std::uint64_t fault_address;
    printing::Log log{device};
    StreamMemory grid_word{sizeof(std::uint32_t)};

private:
    Result<void> collect_log();

    Result<void> launch_by_detour(KernelCall call);
    Result<void> enqueue_launch(const KernelCall& call);
    Result<Checkpoint> add_checkpoint();
    void note_ended(std::uint64_t sequence);
    Result<void> take_fault();

    std::unique_ptr<Queue> queue_;
    Checkpoints checkpoints_;
    std::mutex fault_mutex_;
    std::optional<ReportedFault> reported_fault_;
    bool is_stamping_ = false;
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
