#pragma once

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/staging.hpp"

#include <cstdint>
#include <memory>
#include <span>

namespace lanewise::cuda {

class Queue final : public detail::Queue {
public:
    static Result<std::unique_ptr<Queue>> create(Context& context);
    Queue(Context& context, OwnedStream stream, FaultWord fault);
    ~Queue() override;

    Result<void> zero(detail::Location to, std::size_t bytes);

    Result<void> launch(const detail::KernelCall& call) override;
    Result<void> copy(const detail::Copy& copy) override;
    Result<void> write(detail::Location to, std::span<const std::byte> bytes) override;
    Result<void> read(std::span<std::byte> bytes, detail::Location from) override;
    Result<std::shared_ptr<detail::Fence>> fence() override;
    Result<void> wait_for(const std::shared_ptr<detail::Fence>& fence) override;
    Result<void> replay(const std::shared_ptr<detail::Sequence>& sequence) override;

    Result<void> finish() override;
    bool idle() override;
    [[nodiscard]] std::uint64_t fault_address() const override { return fault_.device; }
    [[nodiscard]] std::uint64_t peek_fault() const override;
    std::uint64_t take_fault() override;

private:
    /// The stream, for work that the next launch must not overlap.
    StreamHandle as_barrier();

    Context& context_;
    OwnedStream stream_;
    FaultWord fault_;
    Staging staging_;
    bool follows_launch_ = false;
};

}  // namespace lanewise::cuda
