#include "native/loans.hpp"

#include "runtime/internals.hpp"
#include "runtime/stream_state.hpp"

namespace lanewise::python {
namespace {

constexpr std::size_t most_loans = 64;
constexpr std::size_t most_lent_bytes = 64 << 20;

class LentMemory final : public detail::Memory {
public:
    LentMemory() : Memory(detail::Place::device, 0) {}
    ~LentMemory() override {
        deferred([tensors = std::move(tensors)] { std::ranges::for_each(tensors, dlpack::give_back); })();
    }

    std::vector<dlpack::Versioned*> tensors;
};

struct Loans {
    std::shared_ptr<Storage> storage;  ///< Null while no batch is open.
    LentMemory* memory = nullptr;
    std::vector<std::pair<std::uintptr_t, std::size_t>> ranges;
    std::size_t bytes = 0;
};
// Never destroyed, since the tensors' library may have gone by then.
Loans& open_loans = *new Loans;

void open_loans_on(const SharedQueue& queue) {
    auto memory = std::make_unique<LentMemory>();
    open_loans.memory = memory.get();
    const auto allocation =
        detail::make_counted<detail::Allocation>(detail::Internals::of(queue->device), std::move(memory), 0);
    allocation->exposed = true;
    Bytes all = must(detail::Buffers::over<std::byte>(detail::OwnedRegion({allocation.get(), 0, SIZE_MAX})));
    open_loans.storage = std::make_shared<Storage>(queue->device, std::move(all), queue);
}

}  // namespace

std::shared_ptr<Storage> hold_loan(const SharedQueue& queue, dlpack::Versioned* tensor, std::uintptr_t start,
                                   std::size_t bytes) {
    if (open_loans.storage && open_loans.storage->last != queue) close_loans();
    if (!open_loans.storage) open_loans_on(queue);
    std::shared_ptr<Storage> storage = open_loans.storage;
    if (std::ranges::contains(open_loans.ranges, std::pair(start, bytes))) {
        dlpack::give_back(tensor);
    } else {
        open_loans.memory->tensors.push_back(tensor);
        open_loans.ranges.emplace_back(start, bytes);
        open_loans.bytes += bytes;
    }
    return storage;
}

void close_loans() {
    if (!open_loans.storage) return;
    const SharedQueue queue = std::exchange(open_loans, {}).storage->last;
    // A stream that is never idle can still tell that it has passed this point.
    detail::StreamState& stream = **detail::Internals::of(queue->stream);
    std::ignore = stream.checkpoint();
    stream.device.dropped().sweep();
}

void close_loans_if_full() {
    if (open_loans.ranges.size() >= most_loans || open_loans.bytes >= most_lent_bytes) close_loans();
}

}  // namespace lanewise::python
