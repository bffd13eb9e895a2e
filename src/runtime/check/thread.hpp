#pragma once
// A launch's threads and groups while they run. A launch over indices has groups of one thread.

#include "check_interface/image.hpp"
#include "runtime/check/fiber.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

namespace lanewise::check {

inline constexpr std::uint32_t subgroup_size = 32;

/// Counts a launch's barriers, fences and releases. What happened at an earlier time came before that event.
using Time = std::uint32_t;

/// For each Channel that has been acquired, the time up to which its releases are visible.
using Knowledge = std::map<std::uint32_t, Time>;

/// What a release makes visible: all that a thread, its subgroup and its group did before these times, and what they
/// had acquired.
struct Past {
    Time thread = 0;
    Time subgroup = 0;
    Time group = 0;
    Knowledge known;
};

/// A group or a subgroup.
struct Team {
    Time met = 0;  ///< Its last barrier.
    Knowledge known;
};

struct Group;

struct Thread : ThreadState {
    enum class Status : std::uint8_t {
        ready,
        waiting,    ///< At `meeting`.
        polling,    ///< In a loop that only a change to memory can end.
        preempted,  ///< It has run for long, and may be waiting in some other way.
        ended,
    };

    Group* group = nullptr;
    Status status = Status::ready;
    std::byte* stack = nullptr;  ///< Null unless it has started and not ended.
    Context context = nullptr;

    Meeting meeting = Meeting::barrier;
    std::uint32_t site = 0;  ///< Where it waits or polls.
    std::uint32_t value = 0;
    std::uint32_t operand = 0;
    std::uint64_t result = 0;  ///< Of the meeting; or while it polls, the passes so far.

    Knowledge known;
    Knowledge observed;  ///< By relaxed reads. An acquire fence makes it known.
    /// At its last release fence, and at its last one for the whole device. A relaxed write releases these.
    std::optional<Past> fenced_for_group;
    std::optional<Past> fenced_for_device;
};

struct Group : Team {
    std::uint32_t id = 0;
    std::uint32_t first = 0;  ///< Its first thread's global id.
    std::vector<Thread> threads;
    std::vector<Team> subgroups;

    /// The channels of the atomics in its shared memory, and of releases to this group alone, by address.
    std::unordered_map<std::uintptr_t, std::uint32_t> channels;
    std::optional<std::uint32_t> fence_channel;  ///< Holds its threads' release fences.

    [[nodiscard]] bool holds(std::uint32_t global_id) const { return global_id - first < threads.size(); }
};

}  // namespace lanewise::check
