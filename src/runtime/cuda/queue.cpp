#include "runtime/cuda/queue.hpp"

#include "runtime/cuda/fence.hpp"
#include "runtime/cuda/graph.hpp"
#include "runtime/cuda/memory.hpp"
#include "runtime/cuda/program.hpp"

#include <atomic>
#include <tuple>
#include <utility>

namespace lanewise::cuda {

Result<std::unique_ptr<Queue>> Queue::create(Context& context) {
    OwnedStream stream = LW_TRY(create_stream(context));
    const FaultWord fault = LW_TRY(context.take_fault_word());
    return std::make_unique<Queue>(context, std::move(stream), fault);
}

Result<std::unique_ptr<Queue>> Queue::borrow(Context& context, StreamHandle stream) {
    const FaultWord fault = LW_TRY(context.take_fault_word());
    OwnedStream borrowed(context);
    *borrowed.out() = stream;
    auto queue = std::make_unique<Queue>(context, std::move(borrowed), fault);
    queue->borrowed_ = true;
    return queue;
}

Queue::Queue(Context& context, OwnedStream stream, FaultWord fault)
    : context_(context), stream_(std::move(stream)), fault_(fault), staging_(context, stream_.get()) {}

Queue::~Queue() {
    context_.enter().cuStreamSynchronize(stream_.get());
    context_.give_back(fault_);
    if (borrowed_) stream_.disown();
    for (const auto& release : releases_) release();
}

StreamHandle Queue::expose() {
    exposed_ = true;
    return as_barrier();
}

StreamHandle Queue::as_barrier() {
    follows_launch_ = false;
    return stream_.get();
}

Result<void> Queue::zero(detail::Location to, std::size_t bytes) {
    return context_.check(context_.enter().cuMemsetD8Async(to.address(), 0, bytes, as_barrier()), "zero a buffer");
}

Result<void> Queue::launch(const detail::KernelCall& call) {
    LW_TRY(issue(context_, stream_.get(), call, follows_launch_));
    follows_launch_ = !exposed_;
    return {};
}

Result<void> Queue::copy(const detail::Copy& copy) { return issue(context_, as_barrier(), copy); }

Result<void> Queue::copy_from_peer(const detail::Copy& copy, const detail::Queue& source) {
    Context& peer = static_cast<const Queue&>(source).context_;
    context_.open_link_to(peer);
    peer.open_link_to(context_);
    const Status status = context_.enter().cuMemcpyPeerAsync(copy.to.address(), context_.handle(), copy.from.address(),
                                                             peer.handle(), copy.bytes, as_barrier());
    return context_.check(status, "copy from another GPU");
}

Result<void> Queue::write(detail::Location to, std::span<const std::byte> bytes) {
    as_barrier();
    Result<void> written = staging_.write(to.address(), bytes);
    // Pieces may be on their way, and no one will keep the buffer alive for a write that failed.
    if (!written) std::ignore = finish();
    return written;
}

Result<void> Queue::read(std::span<std::byte> bytes, detail::Location from) {
    const Status status =
        context_.enter().cuMemcpyDtoHAsync_v2(bytes.data(), from.address(), bytes.size(), as_barrier());
    LW_TRY(context_.check(status, "read a buffer"));
    return finish();
}

Result<std::shared_ptr<detail::Fence>> Queue::fence() { return Fence::record(context_, as_barrier(), 0); }

Result<void> Queue::wait_for(const std::shared_ptr<detail::Fence>& fence) {
    const EventHandle event = static_cast<Fence&>(*fence).event();
    return context_.check(context_.enter().cuStreamWaitEvent(as_barrier(), event, 0), "wait for an event");
}

Result<void> Queue::replay(const std::shared_ptr<detail::Sequence>& sequence) {
    return issue(context_, as_barrier(), *sequence);
}

bool Queue::reaches(const detail::Queue& other) const { return dynamic_cast<const Queue*>(&other) != nullptr; }

Result<void> Queue::finish() {
    return context_.check(context_.enter().cuStreamSynchronize(stream_.get()), "wait for a stream");
}

bool Queue::idle() { return context_.enter().cuStreamQuery(stream_.get()) != Status::not_ready; }

std::uint64_t Queue::peek_fault() const { return std::atomic_ref(*fault_.host).load(); }

std::uint64_t Queue::take_fault() {
    // An exchange is not atomic against a write over PCIe, so a word that is clear is left alone.
    return peek_fault() == 0 ? 0 : std::atomic_ref(*fault_.host).exchange(0);
}

}  // namespace lanewise::cuda
