#include "runtime/allocation.hpp"

#include "runtime/exposed_streams.hpp"
#include "runtime/recording_state.hpp"
#include "runtime/stream_state.hpp"

#include <algorithm>

namespace lanewise::detail {
namespace {

/// Beyond this many, settled uses are pruned, so that a lasting buffer does not keep every passing stream alive.
constexpr std::size_t streams_before_pruning = 4;

bool is_settled(const Allocation::Use& use) {
    StreamState& stream = *use.stream;
    return stream.has_ended(use.last_use) && (stream.has_reported(use.last_write) || !stream.has_fault());
}

void extend(Allocation::Use& use, std::uint64_t sequence, bool writes) {
    use.last_use = std::max(use.last_use, sequence);
    if (writes) use.last_write = std::max(use.last_write, sequence);
}

}  // namespace

void Allocation::note_use(StreamState& stream, std::uint64_t sequence, bool writes) {
    const std::scoped_lock lock(mutex_);
    // Most buffers know one stream, and then need no search.
    if (uses_.empty() || uses_.front().stream.get() != &stream) return add_use(stream, sequence, writes);
    extend(uses_.front(), sequence, writes);
}

void Allocation::add_use(StreamState& stream, std::uint64_t sequence, bool writes) {
    auto use = std::ranges::find(uses_, &stream, [](const Use& each) { return each.stream.get(); });
    if (use == uses_.end()) {
        if (belongs_to_stream) return;
        if (uses_.size() >= streams_before_pruning) std::erase_if(uses_, is_settled);
        use = uses_.insert(uses_.end(), {.stream = Shared(&stream)});
    }
    extend(*use, sequence, writes);
}

void Allocation::note_recording(const RecordingState& recording, bool writes) {
    const std::scoped_lock lock(mutex_);
    recorded_uses_.push_back({&recording, writes});
}

void Allocation::forget_recording(const RecordingState& recording) {
    const std::scoped_lock lock(mutex_);
    const auto use = std::ranges::find(recorded_uses_, &recording, &RecordedUse::recording);
    add_use(recording.stream(), recording.last_replay(), use->writes);
    recorded_uses_.erase(use);
}

std::vector<Allocation::Use> Allocation::uses() {
    note_foreign_writes(*this);
    const std::scoped_lock lock(mutex_);
    std::vector<Use> all = uses_;
    for (const RecordedUse& use : recorded_uses_) {
        const std::uint64_t replay = use.recording->last_replay();
        all.push_back({Shared(&use.recording->stream()), replay, use.writes ? replay : 0});
    }
    return all;
}

std::vector<Shared<StreamState>> Allocation::unreported_writers() {
    std::vector<Shared<StreamState>> writers;
    for (const Use& use : uses()) {
        if (use.stream->has_reported(use.last_write)) continue;
        if (!std::ranges::contains(writers, use.stream.get(), &Shared<StreamState>::get)) writers.push_back(use.stream);
    }
    return writers;
}

}  // namespace lanewise::detail
