#include "runtime/lazy/scheduler.hpp"

#include "runtime/copies.hpp"
#include "runtime/internals.hpp"
#include "runtime/recording_state.hpp"

#include <algorithm>
#include <variant>
#include <vector>

namespace lanewise::detail {
namespace {

/// With the uploads', the default stream and the back end's own, these fit CUDA's eight hardware queues.
constexpr std::size_t general_lanes = 4;

/// Checks the launch and learns what it touches, by recording it. Empty if it has nothing to run.
Result<std::optional<std::vector<Touch>>> rehearse(DeviceState& device, const Placement::Launcher& launch) {
    const Recorder recorder(device.default_stream());
    LW_TRY(launch(Internals::stream_over(Shared(&device.default_stream()))));
    if (recorder.commands().empty()) return std::nullopt;
    std::vector<Touch> touches;
    for (const ViewBinding& view : std::get<KernelCall>(recorder.commands().front()).views) {
        if (view.region.bytes == 0 || view.region.allocation->belongs_to_stream) continue;
        touches.push_back({view.region, view.access != Access::read});
    }
    return touches;
}

}  // namespace

Result<void> Scheduler::write(Region to, std::span<const std::byte> bytes, Frontier& frontier) {
    const Touch touches[] = {{to, true}};
    const Track& track = *LW_TRY(begin(to.allocation->device, touches, true, frontier));
    // The uploads' stream is held up by nothing but earlier uploads.
    LW_TRY(track.lane->role == StreamRole::uploads ? track.stream().write(to, bytes)
                                                   : write_without_waiting(track.stream(), to, bytes));
    return end(track, touches, frontier);
}

Result<void> Scheduler::copy(Region to, Region from, Frontier& frontier) {
    const Touch both[] = {{from, false}, {to, true}};
    const std::span<const Touch> touches = both;
    if (!spans_devices(to, from)) {
        const bool is_upload = from.allocation->memory->place == Place::pinned;
        const Track& track = *LW_TRY(begin(to.allocation->device, touches, is_upload, frontier));
        LW_TRY(track.stream().copy(to, from));
        return end(track, touches, frontier);
    }
    Frontier source_frontier = frontier;
    const Track& source = *LW_TRY(begin(from.allocation->device, touches.first(1), false, source_frontier));
    const Track& destination = *LW_TRY(begin(to.allocation->device, touches.last(1), false, frontier));
    LW_TRY(copy_between_devices(destination.stream(), to, source.stream(), from));
    LW_TRY(end(source, touches.first(1), source_frontier));
    frontier.add(source_frontier);
    return end(destination, touches.last(1), frontier);
}

Result<void> Scheduler::launch(DeviceState& device, const Launcher& launch, Frontier& frontier) {
    const std::optional<std::vector<Touch>> touches = LW_TRY(rehearse(device, launch));
    if (!touches) return {};
    const Track& track = *LW_TRY(begin(device, *touches, false, frontier));
    LW_TRY(launch(Internals::stream_over(track.lane->stream)));
    return end(track, *touches, frontier);
}

void Scheduler::close() {
    for (const Track& track : tracks_) track.lane->close();
    tracks_.clear();
}

std::vector<StreamState*> Scheduler::borrowed_streams() const {
    std::vector<StreamState*> streams;
    for (const Track& track : tracks_) {
        if (track.lane->role) streams.push_back(&track.stream());
    }
    return streams;
}

Result<Scheduler::Track*> Scheduler::begin(DeviceState& device, std::span<const Touch> touches, bool is_upload,
                                           Frontier& frontier) {
    Frontier before;
    for (const Touch& touch : touches) {
        hazards_.collect(touch, frontier, before);
        collect_outside_work(touch, frontier, before);
    }
    before.add(frontier);
    const bool follows_only_uploads = std::ranges::all_of(before.points(), [](const LanePoint& point) {
        return point.lane->role == StreamRole::uploads || point.lane->stream->is_known_to_have_ended(point.sequence);
    });
    const StreamRole role = is_upload && follows_only_uploads ? StreamRole::uploads : StreamRole::general;
    Track* track = LW_TRY(choose(device, role, before));
    track->last_turn = ++turns_;
    for (const LanePoint& point : before.points()) {
        if (track->followed.covers(*point.lane, point.sequence)) continue;
        LW_TRY(track->stream().follow(*point.lane->stream, point.sequence));
        track->followed.add(point);
    }
    return track;
}

Result<void> Scheduler::end(const Track& track, std::span<const Touch> touches, Frontier& frontier) {
    const LanePoint work{track.lane, track.stream().issued()};
    frontier.add(work);
    for (const Touch& touch : touches) hazards_.note(touch, work, frontier);
    // Who will wait for this work is not yet known, and a fence that came later would also hold them for other work.
    return track.stream().checkpoint();
}

void Scheduler::collect_outside_work(const Touch& touch, Frontier& sources, Frontier& readers) {
    for (const Allocation::Use& use : touch.region.allocation->uses()) {
        const bool is_source = !use.stream->has_reported(use.last_write);
        const bool is_reader = touch.writes && !use.stream->is_known_to_have_ended(use.last_use);
        if (!is_source && !is_reader) continue;
        // The last, because a stream that was someone else's may since have been lent to this run.
        const auto known = std::ranges::find(tracks_.rbegin(), tracks_.rend(), use.stream.get(),
                                             [](const Track& track) { return &track.stream(); });
        const std::shared_ptr<Lane> lane =
            known != tracks_.rend() ? known->lane
                                    : tracks_.emplace_back(std::make_shared<Lane>(run, use.stream, std::nullopt)).lane;
        if (lane->role) continue;
        if (is_source) sources.add({lane, use.last_write});
        if (is_reader) readers.add({lane, use.last_use});
    }
}

Result<Scheduler::Track*> Scheduler::choose(DeviceState& device, StreamRole role, const Frontier& before) {
    Track* least_recent = nullptr;
    std::size_t count = 0;
    for (Track& track : tracks_) {
        if (&track.stream().device != &device || track.lane->role != role || track.lane->has_failed()) continue;
        if (before.covers(*track.lane, track.stream().issued())) return &track;
        if (least_recent == nullptr || track.last_turn < least_recent->last_turn) least_recent = &track;
        ++count;
    }
    if (count == (role == StreamRole::uploads ? 1 : general_lanes)) return least_recent;
    Shared<StreamState> stream = LW_TRY(device.spare_streams().take(role));
    return &tracks_.emplace_back(std::make_shared<Lane>(run, std::move(stream), role));
}

}  // namespace lanewise::detail
