#pragma once
// A device has one queue, and every stream's work goes through it in the order of the calls. Work is encoded into the
// open batch; batches are numbered from 1, and end in that order. Everything here needs the context's lock.

#include "runtime/webgpu/dispatch.hpp"
#include "runtime/webgpu/readback.hpp"

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace lanewise::webgpu {

/// A stream's first fault. Each batch that may have filled `record` empties it into `word`.
struct FaultWord {
    GpuBuffer record;
    std::atomic<std::uint64_t> word = 0;
};

class Timeline {
public:
    /// The most that `stage` takes between two calls of `make_room`.
    static constexpr std::size_t most_staged_bytes = 128 << 10;

    explicit Timeline(Context& context) : context_(context), pool_(context) {}
    Result<void> open();

    /// Submits the open batch if it could not stage `bytes` more.
    Result<void> make_room(std::size_t bytes);
    /// Where the open batch will find `bytes`, as uniforms or as storage, padded with zeros to 256 bytes.
    Position stage(std::span<const std::byte> bytes);

    Result<void> dispatch(const Dispatch& dispatch, const std::shared_ptr<FaultWord>& fault);
    /// Whole words, between two buffers.
    void copy(Position to, Position from, std::size_t bytes);
    /// Whole words, `transfer_bytes` at most. It submits the open batch, and then one of its own.
    Result<void> write(Position to, std::span<const std::byte> bytes);
    /// The same for any `call` that has the queue write about that many bytes.
    Result<void> write_with(std::size_t bytes, const std::function<void()>& call);
    /// Any range of `transfer_bytes` at most. `to` is filled as the batch ends.
    Result<void> read(std::span<std::byte> to, Position from);
    /// For any other command.
    WGPUCommandEncoder encoder();
    /// For commands that WebGPU may refuse. They are judged apart, so a refusal adds nothing and spoils no other work.
    Result<void> encode_apart(const std::function<void(WGPUCommandEncoder)>& encode);
    /// `action` runs as the open batch is found to have ended.
    void at_end(std::function<void()> action);

    /// The batch that has the latest work.
    [[nodiscard]] std::uint64_t latest() const { return submitted_ + (open_->commands > 0 ? 1 : 0); }
    /// The last batch that is still to fill any of this host memory, or 0.
    [[nodiscard]] std::uint64_t last_to_fill(std::span<const std::byte> memory) const;

    Result<void> submit();
    /// Submits if the batch is large or the device has nothing to do, and holds back a host that is far ahead.
    Result<void> pace(Lock& lock);
    /// Also true once the device is lost.
    bool has_ended(std::uint64_t batch);
    /// Submits the batch if need be. Other threads get the lock meanwhile.
    Result<void> wait(Lock& lock, std::uint64_t batch);
    /// Waits for what has been submitted, and for nothing else.
    void settle(Lock& lock);

private:
    struct Batch {
        Countdown countdown;
        Readbacks readbacks;
        std::vector<std::span<const std::byte>> destinations;
        std::vector<std::function<void()>> actions;
        std::size_t commands = 0;
        std::size_t transferred_bytes = 0;
    };

    WGPUCommandEncoder open_encoder();
    void end_pass();
    void finish_encoder();
    std::unexpected<Error> abandon_batch(const Error& cause);
    /// For calls on which every stream's work in the batch depends.
    Result<void> check_shared(const std::function<void()>& calls);
    void spin_until_ended(Lock& lock, std::uint64_t batch);
    Result<void> collect_faults();
    void retire();

    Context& context_;
    ReadbackPool pool_;
    /// Written anew before each batch, in the queue's order, so one buffer serves them all.
    GpuBuffer staging_;
    std::vector<std::byte> staged_;

    std::unique_ptr<Batch> open_ = std::make_unique<Batch>();
    std::vector<Owned<WGPUCommandBuffer>> finished_;  ///< The open batch's commands before those in `encoder_`.
    Owned<WGPUCommandEncoder> encoder_;
    Owned<WGPUComputePassEncoder> pass_;
    std::vector<std::shared_ptr<FaultWord>> faults_;

    std::deque<std::unique_ptr<Batch>> running_;
    std::size_t running_bytes_ = 0;
    std::uint64_t submitted_ = 0;
    std::uint64_t ended_ = 0;
};

}  // namespace lanewise::webgpu
