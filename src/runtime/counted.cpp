#include "runtime/allocation.hpp"
#include "runtime/device_state.hpp"
#include "runtime/event_state.hpp"
#include "runtime/exposed_streams.hpp"
#include "runtime/pending_wait.hpp"
#include "runtime/recording_state.hpp"
#include "runtime/stream_state.hpp"

#include <memory>
#include <type_traits>

namespace lanewise::detail {

template <class T>
void retain(T* object) noexcept {
    object->add_reference();
}

template <class T>
void release(T* object) noexcept {
    if (!object->drop_reference()) return;
    std::unique_ptr<T> last(object);
    if constexpr (std::is_same_v<T, StreamState>) {
        forget_stream(*object);
        StreamState::end(std::move(last));
    }
    if constexpr (std::is_same_v<T, Allocation>) {
        note_foreign_writes(*object);
        object->end_handover();
        object->device.pool().add(std::move(last));
    }
}

template void retain(Allocation*) noexcept;
template void retain(EventState*) noexcept;
template void retain(PendingWait*) noexcept;
template void retain(RecordingState*) noexcept;
template void retain(StreamState*) noexcept;
template void release(Allocation*) noexcept;
template void release(EventState*) noexcept;
template void release(PendingWait*) noexcept;
template void release(RecordingState*) noexcept;
template void release(StreamState*) noexcept;

}  // namespace lanewise::detail
