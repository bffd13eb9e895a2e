#include <lanewise/recording.hpp>

#include "runtime/recording_state.hpp"
#include "runtime/stream_state.hpp"

#include <tuple>
#include <utility>

namespace lanewise::detail {

RecordingState::RecordingState(StreamState& stream, std::shared_ptr<Sequence> sequence, RecordedBuffers buffers,
                               RecordedCommands commands)
    : stream_(&stream), buffers_(std::move(buffers)), commands_(std::move(commands)), sequence_(std::move(sequence)) {
    for (const auto& [key, buffer] : buffers_) buffer.allocation->note_recording(*this, buffer.written);
    prints_ = buffers_.contains(stream.log.allocation());
}

RecordingState::~RecordingState() {
    for (const auto& [key, buffer] : buffers_) buffer.allocation->forget_recording(*this);
}

Result<void> RecordingState::replay() {
    LW_TRY(stream_->ready_for("replay"));
    if (!sequence_) return {};
    return stream_->enqueue([&](Queue& queue) { return issue(queue); },
                            [&](std::uint64_t sequence) {
                                last_replay_ = sequence;
                                if (prints_) stream_->log.note_printing();
                            });
}

Result<void> RecordingState::issue(Queue& queue) const {
    profile::Profiler* profiler = stream_->device.profiler();
    if (profiler == nullptr || !profiler->itemises_replays()) {
        return profile::timed(profiler, queue, {profile::Kind::replay, "replay"},
                              [&] { return queue.replay(sequence_); });
    }
    for (const Command& command : commands_.list) {
        Result<void> issued =
            std::visit([&](const auto& each) { return profile::issue(profiler, queue, each); }, command);
        if (issued) continue;
        // No one will keep the buffers alive for a replay that failed.
        std::ignore = queue.finish();
        return issued;
    }
    return {};
}

Recorder::Recorder(StreamState& stream) : stream_(&stream) { stream.attach(*this); }

Recorder::~Recorder() { stream_->detach(*this); }

void Recorder::add_launch(KernelCall call) {
    call.arguments = commands_.arguments.emplace_back(call.arguments).bytes();
    call.views = commands_.views.emplace_back(call.views.begin(), call.views.end());
    commands_.list.emplace_back(call);
    for (const ViewBinding& view : call.views) keep(view.region.allocation, view.access != Access::read);
}

void Recorder::add_copy(Region to, Region from) {
    if (to.bytes == 0) return;
    commands_.list.emplace_back(Copy{start_of(to), start_of(from), to.bytes});
    keep(to.allocation, true);
    keep(from.allocation, false);
}

void Recorder::keep(Allocation* allocation, bool writes) {
    RecordedBuffer& buffer = buffers_[allocation];
    buffer.allocation = Shared(allocation);
    buffer.written = buffer.written || writes;
}

Result<Shared<RecordingState>> Recorder::finish() {
    LW_TRY(stream_->device.usable());
    for (const auto& [key, buffer] : buffers_) LW_TRY(buffer.allocation->make_ready(*stream_));
    std::shared_ptr<Sequence> sequence;
    if (!commands_.list.empty()) sequence = LW_TRY(stream_->prepare(commands_.list));
    return make_counted<RecordingState>(*stream_, std::move(sequence), std::move(buffers_), std::move(commands_));
}

}  // namespace lanewise::detail

namespace lanewise {

Result<void> Recording::replay() const {
    if (state_) return state_->replay();
    return std::unexpected(
        Error(ErrorKind::invalid_argument, "replay: the recording is empty; get one from Stream::record"));
}

}  // namespace lanewise
