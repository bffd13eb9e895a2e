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

std::vector<Shared<StreamState>> Allocation::unreported_writers() {
    note_foreign_writes(*this);
    std::vector<Shared<StreamState>> writers;
    const auto consider = [&](StreamState& stream, std::uint64_t last_write) {
        if (stream.has_reported(last_write)) return;
        if (!std::ranges::contains(writers, &stream, &Shared<StreamState>::get)) writers.emplace_back(&stream);
    };
    const std::scoped_lock lock(mutex_);
    for (const Use& use : uses_) consider(*use.stream, use.last_write);
    for (const RecordedUse& use : recorded_uses_) {
        if (use.writes) consider(use.recording->stream(), use.recording->last_replay());
    }
    return writers;
}

}  // namespace lanewise::detail
