#pragma once

#include "runtime/backend.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/staging.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace lanewise::cuda {

class Queue final : public detail::Queue {
public:
    static Result<std::unique_ptr<Queue>> create(Context& context);
    /// Over another library's stream, which it never destroys.
    static Result<std::unique_ptr<Queue>> borrow(Context& context, StreamHandle stream);
    Queue(Context& context, OwnedStream stream, FaultWord fault);
    ~Queue() override;

    /// For other libraries to queue work on. From now on no launch overlaps what is ahead of it, which may be theirs.
    StreamHandle expose();
    /// `release` is called once this queue has made its last use of the stream.
    void at_end(std::function<void()> release) { releases_.push_back(std::move(release)); }

    Result<void> launch(const detail::KernelCall& call) override;
    Result<void> copy(const detail::Copy& copy) override;
    Result<void> zero(detail::Location to, std::size_t bytes) override;
    Result<void> copy_from_peer(const detail::Copy& copy, const detail::Queue& source) override;
    Result<void> write(detail::Location to, std::span<const std::byte> bytes) override;
    Result<void> read(std::span<std::byte> bytes, detail::Location from) override;
    Result<std::shared_ptr<detail::Fence>> fence() override;
    Result<void> wait_for(const std::shared_ptr<detail::Fence>& fence) override;
    Result<void> replay(const std::shared_ptr<detail::Sequence>& sequence) override;

    [[nodiscard]] bool reaches(const detail::Queue& other) const override;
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
    bool exposed_ = false;
    bool borrowed_ = false;
    std::vector<std::function<void()>> releases_;
};

}  // namespace lanewise::cuda
