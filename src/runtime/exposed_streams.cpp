#include "runtime/exposed_streams.hpp"

#include "runtime/stream_state.hpp"

#include <mutex>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace lanewise::detail {
namespace {

struct ExposedStreams {
    std::mutex mutex;  ///< No other lock is taken, and no reference dropped, while it is held.
    std::unordered_map<StreamState*, const void*> handles;
};

/// Never destroyed, since streams may be dropped while the process exits.
ExposedStreams& exposed_streams() {
    static auto& streams = *new ExposedStreams;
    return streams;
}

template <class Accept>
std::vector<Shared<StreamState>> select_exposed(const DeviceState& device, Accept accept_handle) {
    std::vector<Shared<StreamState>> selected;
    const std::scoped_lock lock(exposed_streams().mutex);
    for (const auto [stream, handle] : exposed_streams().handles) {
        if (&stream->device != &device || !accept_handle(handle) || !stream->add_reference_if_alive()) continue;
        selected.emplace_back(stream);
        stream->drop_reference();  // Not the last: the copy above holds one.
    }
    return selected;
}

}  // namespace

void expose_stream(StreamState& stream, const void* handle) {
    const std::scoped_lock lock(exposed_streams().mutex);
    exposed_streams().handles.emplace(&stream, handle);
}

void forget_stream(const StreamState& stream) {
    const std::scoped_lock lock(exposed_streams().mutex);
    exposed_streams().handles.erase(const_cast<StreamState*>(&stream));
}

Shared<StreamState> find_exposed_stream(const DeviceState& device, const void* handle) {
    const auto found = select_exposed(device, [&](const void* each) { return each == handle; });
    return found.empty() ? Shared<StreamState>() : found.front();
}

void note_foreign_writes(Allocation& allocation) {
    if (!allocation.exposed) return;
    for (const Shared<StreamState>& stream : select_exposed(allocation.device, [](const void*) { return true; })) {
        std::ignore = stream->enqueue([](Queue&) { return Result<void>(); },
                                      [&](std::uint64_t sequence) { allocation.note_use(*stream, sequence, true); });
    }
}

}  // namespace lanewise::detail
