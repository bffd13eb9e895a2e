#pragma once
// Happens-before within one launch.
//
// Barriers order by time alone. Releases go to a channel, one for each release sequence, which logs what each of them
// made visible. An acquire notes just the channel and the time, so it costs the same however many threads took part;
// the logs are searched only when two accesses conflict.

#include "runtime/check/thread.hpp"

#include <deque>
#include <span>

namespace lanewise::check {

/// An access in shadow memory.
struct Record {
    std::uint32_t thread = 0;  ///< Its global id.
    Time time = 0;
    std::uint32_t site : 31 = 0;  ///< 0 for no access.
    std::uint32_t within_group : 1 = 0;
};

class Ordering {
public:
    explicit Ordering(std::uint32_t group_size) : group_size_(group_size) {}

    [[nodiscard]] Time now() const { return now_; }
    /// Time has run out, and nothing more can be judged.
    [[nodiscard]] bool is_exhausted() const { return now_ == UINT32_MAX; }

    /// Whether `earlier` comes before what `thread` does now, by program order or through barriers.
    [[nodiscard]] bool follows_barrier(const Thread& thread, const Record& earlier) const {
        if (earlier.thread == thread.global_id || earlier.time < groups_met_) return true;
        const Group& group = *thread.group;
        if (!group.holds(earlier.thread)) return false;
        const std::uint32_t subgroup = thread.local_id / subgroup_size;
        return earlier.time < group.met || ((earlier.thread - group.first) / subgroup_size == subgroup &&
                                            earlier.time < group.subgroups[subgroup].met);
    }
    /// Whether it does so through releases and acquires.
    [[nodiscard]] bool follows_release(const Thread& thread, const Record& earlier, bool is_atomic) const;

    /// 0 for one thread, 1 for two of a subgroup, 2 for two of a group, and 3 for any others.
    [[nodiscard]] int distance(std::uint32_t a, std::uint32_t b) const;

    /// Readies a group that has ended to stand for another.
    void forget(Group& group) const;

    void meet(Team& subgroup, std::span<Thread> lanes);
    void meet(Group& group);
    /// Needs: every group has just met.
    void meet_groups() { groups_met_ = tick(); }

    /// An atomic operation acquires before its own access is judged, and releases after it is recorded.
    void acquire(Thread& thread, std::uintptr_t address, bool is_shared, Manner manner);
    void release(Thread& thread, std::uintptr_t address, bool is_shared, Manner manner);
    void fence(Thread& thread, Manner manner);

private:
    /// From the time `since`, a channel makes visible what came before `covers`.
    struct Entry {
        Time since;
        Time covers;
    };
    using Log = std::vector<Entry>;
    /// Whose accesses a log is about.
    enum class Subject : std::uint8_t { thread, atomics_of_thread, subgroup, group };
    struct Channel {
        Time latest = 0;
        std::optional<std::uint32_t> informed_thread;     ///< The last to release, if it knew all that came before.
        std::unordered_map<std::uint64_t, Log> accesses;  ///< By Subject, and the global id of its first thread.
        std::unordered_map<std::uint32_t, Log> channels;  ///< What the releasing threads had acquired.
    };
    using Addresses = std::unordered_map<std::uintptr_t, std::uint32_t>;

    static std::uint64_t key(Subject subject, std::uint32_t first) { return std::uint64_t{first} << 2 | int(subject); }
    static Time covered(const Log& log, Time time);
    [[nodiscard]] bool knows_all(const Thread& thread, std::uint32_t channel) const;

    Time tick() { return is_exhausted() ? now_ : ++now_; }
    Past past_of(const Thread& thread);
    std::uint32_t add_channel();
    void append(std::uint32_t channel, const Thread& thread, const Past& past);
    void publish(Addresses& addresses, std::uintptr_t address, const Thread& thread, const Past& past);

    std::uint32_t group_size_;
    Time now_ = 0;
    Time groups_met_ = 0;
    std::deque<Channel> channels_;
    Addresses device_channels_;
};

}  // namespace lanewise::check
