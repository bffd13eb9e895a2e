// Puts work on a stream: makes its buffers ready, queues it, and notes its number on each.

#include "runtime/recording_state.hpp"
#include "runtime/stream_state.hpp"

#include <cstring>
#include <utility>

namespace lanewise::detail {

Result<void> StreamState::launch(const KernelCall& call) {
    if (device.has_detours()) [[unlikely]]
        return launch_by_detour(call);
    return enqueue_launch(call);
}

Result<void> StreamState::launch_by_detour(KernelCall call) {
    if (Recorder* recording = recorder()) {
        recording->add_launch(call);
        return {};
    }
    for (const ViewBinding& view : call.views) LW_TRY(view.region.allocation->make_ready(*this));
    if (!is_stamping_) return enqueue_launch(call);

    alignas(64) std::byte block[max_argument_bytes];
    LaunchHeader header{};
    std::memcpy(block, call.arguments.data(), call.arguments.size());
    std::memcpy(&header, block, sizeof header);
    header.image_tag |= static_cast<std::uint32_t>((issued() + 1) % stamp_period) << kernel_tag_bits;
    std::memcpy(block, &header, sizeof header);
    call.arguments = {block, call.arguments.size()};
    return enqueue_launch(call);
}

void StreamState::set_stamping(bool is_on) {
    if (std::exchange(is_stamping_, is_on) != is_on) is_on ? device.add_detour() : device.remove_detour();
}

Result<void> StreamState::enqueue_launch(const KernelCall& call) {
    return enqueue([&](Queue& queue) { return profile::issue(device.profiler(), queue, call); },
                   [&](std::uint64_t sequence) {
                       for (const ViewBinding& view : call.views) {
                           view.region.allocation->note_use(*this, sequence, view.access != Access::read);
                       }
                   });
}

Result<void> StreamState::copy(Region to, Region from) {
    if (to.bytes == 0) return {};
    LW_TRY(from.allocation->make_ready(*this));
    LW_TRY(make_ready_to_overwrite(to, *this));
    return enqueue(
        [&](Queue& queue) {
            return profile::issue(device.profiler(), queue, Copy{start_of(to), start_of(from), to.bytes});
        },
        [&](std::uint64_t sequence) {
            to.allocation->note_use(*this, sequence, true);
            from.allocation->note_use(*this, sequence, false);
        });
}

Result<void> StreamState::copy_from_peer(Region to, const StreamState& source, Region from) {
    LW_TRY(make_ready_to_overwrite(to, *this));
    return enqueue(
        [&](Queue& queue) {
            return profile::timed(device.profiler(), queue, {profile::Kind::copy, "peer to device", to.bytes}, [&] {
                return queue.copy_from_peer({start_of(to), start_of(from), to.bytes}, *source.queue_);
            });
        },
        [&](std::uint64_t sequence) {
            to.allocation->note_use(*this, sequence, true);
            from.allocation->note_use(*this, sequence, false);
        });
}

Result<void> StreamState::write(Region to, std::span<const std::byte> bytes) {
    if (bytes.empty()) return {};
    to.bytes = bytes.size();
    LW_TRY(make_ready_to_overwrite(to, *this));
    return enqueue(
        [&](Queue& queue) {
            return profile::timed(device.profiler(), queue, profile::upload_of(bytes.size()),
                                  [&] { return queue.write(start_of(to), bytes); });
        },
        [&](std::uint64_t sequence) { to.allocation->note_use(*this, sequence, true); });
}

Result<std::uint64_t> StreamState::zero(Allocation& allocation) {
    std::uint64_t number = 0;
    // It does not count as a write, or a read of the buffer would take this stream's fault.
    LW_TRY(enqueue([&](Queue& queue) { return queue.zero({allocation.memory.get(), 0}, allocation.bytes); },
                   [&](std::uint64_t sequence) { allocation.note_use(*this, number = sequence, false); }));
    return number;
}

}  // namespace lanewise::detail
