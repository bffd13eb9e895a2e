#pragma once
// Times one device's work for `lanewise profile`: fences go around each operation, and are read at the next wait.

#include "runtime/backend.hpp"
#include "runtime/profile/session.hpp"

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

namespace lanewise::profile {

struct Work {
    Kind kind;
    std::string_view name;
    std::uint64_t bytes = 0;
};

inline Work work_of(const detail::KernelCall& call) { return {Kind::kernel, call.program->label}; }
inline Work upload_of(std::size_t bytes) { return {Kind::copy, "host to device", bytes}; }
inline Work download_of(std::size_t bytes) { return {Kind::copy, "device to host", bytes}; }
inline Work work_of(const detail::Copy& copy) {
    if (copy.from.memory->place == detail::Place::pinned) return upload_of(copy.bytes);
    if (copy.to.memory->place == detail::Place::pinned) return download_of(copy.bytes);
    return {Kind::copy, "device to device", copy.bytes};
}

/// Any thread may call it.
class Profiler {
public:
    /// Null unless the process is being profiled.
    static std::unique_ptr<Profiler> start(detail::Backend& backend, const detail::Queue& default_queue);

    /// Whether a replay should issue its commands one by one, so that each is timed.
    [[nodiscard]] bool itemises_replays() const { return !session_.settings.whole_replays && !session_.is_full(); }

    /// Returns `add()`, which puts `work` on `queue`.
    Result<void> time(detail::Queue& queue, const Work& work, const std::function<Result<void>()>& add);
    /// Gives new memory its contents, as Backend::allocate would have, but timed.
    Result<void> upload(const detail::Memory& memory, std::span<const std::byte> contents);
    /// Logs the operations that have ended.
    void collect();

private:
    /// A fence whose time on the host's clock is known. Only the first is read off that clock, and each other is
    /// measured from an earlier one, so all of a device's streams agree as exactly as its own timer allows.
    struct Anchor {
        std::shared_ptr<detail::Fence> fence;
        std::int64_t time = 0;
    };
    struct Pending {
        Kind kind;
        std::string name;
        std::uint64_t bytes;
        detail::Interval interval;
        Anchor anchor;  ///< Reached before the operation was queued.
    };

    Profiler(Session& session, std::string device) : session_(session), device_(std::move(device)) {}
    Result<void> find_first_anchor(detail::Backend& backend);
    void log_ended(std::uint32_t stream, std::deque<Pending>& pending);

    Session& session_;
    std::string device_;

    std::mutex own_queue_mutex_;
    std::unique_ptr<detail::Queue> own_queue_;

    std::mutex mutex_;
    Anchor latest_;
    /// In the order of first use. A queue at the address of one that has gone inherits its number.
    std::map<const detail::Queue*, std::uint32_t> streams_;
    std::map<std::uint32_t, std::deque<Pending>> pending_;  ///< By stream.
};

/// Returns `add()`, which puts `work` on `queue`. With no profiler, that costs a test of a pointer.
template <class Add>
Result<void> timed(Profiler* profiler, detail::Queue& queue, const Work& work, Add add) {
    if (profiler == nullptr) [[likely]]
        return add();
    return profiler->time(queue, work, std::ref(add));
}
inline Result<void> issue(Profiler* profiler, detail::Queue& queue, const detail::KernelCall& call) {
    return timed(profiler, queue, work_of(call), [&] { return queue.launch(call); });
}
inline Result<void> issue(Profiler* profiler, detail::Queue& queue, const detail::Copy& copy) {
    return timed(profiler, queue, work_of(copy), [&] { return queue.copy(copy); });
}

}  // namespace lanewise::profile
