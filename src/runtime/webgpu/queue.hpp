#pragma once
// A stream's share of the device's one queue.

#include "runtime/webgpu/steps.hpp"

namespace lanewise::webgpu {

class Queue final : public detail::Queue {
public:
    static Result<std::unique_ptr<Queue>> create(Gpu& gpu);
    ~Queue() override;

    Result<void> launch(const detail::KernelCall& call) override { return run(call); }
    Result<void> copy(const detail::Copy& copy) override { return run(copy); }
    Result<void> zero(detail::Location to, std::size_t bytes) override;
    Result<void> write(detail::Location to, std::span<const std::byte> bytes) override;
    Result<void> read(std::span<std::byte> bytes, detail::Location from) override;
    Result<std::shared_ptr<detail::Fence>> fence() override;
    /// The fence is already ahead in the one queue, so only `finish` has to learn of it.
    Result<void> wait_for(const std::shared_ptr<detail::Fence>& fence) override;
    Result<void> replay(const std::shared_ptr<detail::Sequence>& sequence) override;
    /// The fences go in the work's own batch, so that no submission comes between them.
    Result<detail::Interval> time(const std::function<Result<void>()>& add) override;

    Result<void> finish() override;
    bool idle() override;
    /// The fault record is bound, and so has none.
    [[nodiscard]] std::uint64_t fault_address() const override { return 0; }
    [[nodiscard]] std::uint64_t peek_fault() const override { return fault_->word.load(); }
    std::uint64_t take_fault() override { return fault_->word.exchange(0); }

    /// With every pipeline, bind group and argument made, so that a replay only encodes.
    Result<std::shared_ptr<detail::Sequence>> prepare(std::span<const detail::Command> commands);
    /// For work that no Step describes, such as drawing. `work` is called with the context's lock.
    Result<void> add(const std::function<Result<void>(Timeline&)>& work);
    /// Submits the work queued so far.
    Result<void> flush();

private:
    Queue(Gpu& gpu, std::shared_ptr<FaultWord> fault) : gpu_(gpu), fault_(std::move(fault)) {}

    Result<void> run(const detail::Command& command);
    Result<void> encode(Lock& lock, std::span<const Step> steps);

    Gpu& gpu_;
    std::shared_ptr<FaultWord> fault_;
    std::uint64_t last_batch_ = 0;         ///< Under the context's lock.
    detail::Interval* to_time_ = nullptr;  ///< Where the next `encode` leaves the fences around its steps.
};

}  // namespace lanewise::webgpu
