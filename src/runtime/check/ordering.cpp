#include "runtime/check/ordering.hpp"

#include <algorithm>
#include <array>

namespace lanewise::check {
namespace {

void learn(Knowledge& known, std::uint32_t channel, Time time) {
    Time& seen = known[channel];
    seen = std::max(seen, time);
}

void learn(Knowledge& known, const Knowledge& more) {
    for (const auto& [channel, time] : more) learn(known, channel, time);
}

/// After a barrier the team holds what each member knew.
void hand_over(Knowledge& member, Knowledge& team) {
    learn(team, member);
    member.clear();
}

std::array<const Knowledge*, 3> knowledge_of(const Thread& thread) {
    return {&thread.known, &thread.group->subgroups[thread.local_id / subgroup_size].known, &thread.group->known};
}

}  // namespace

Time Ordering::covered(const Log& log, Time time) {
    const auto later = std::ranges::upper_bound(log, time, {}, &Entry::since);
    return later == log.begin() ? 0 : std::prev(later)->covers;
}

bool Ordering::follows_release(const Thread& thread, const Record& earlier, bool is_atomic) const {
    std::vector<std::pair<std::uint32_t, Time>> pending;
    for (const Knowledge* known : knowledge_of(thread)) pending.insert(pending.end(), known->begin(), known->end());

    const std::uint32_t local_id = earlier.thread % group_size_;
    const std::uint64_t keys[] = {
        key(is_atomic ? Subject::atomics_of_thread : Subject::thread, earlier.thread),
        key(Subject::subgroup, earlier.thread - local_id % subgroup_size),
        key(Subject::group, earlier.thread - local_id),
    };
    std::unordered_map<std::uint32_t, Time> searched;
    for (std::size_t next = 0; next < pending.size(); ++next) {
        const auto [number, time] = pending[next];
        if (time <= earlier.time || time <= searched[number]) continue;
        searched[number] = time;
        const Channel& channel = channels_[number];
        for (const std::uint64_t subject : keys) {
            const auto log = channel.accesses.find(subject);
            if (log != channel.accesses.end() && earlier.time < covered(log->second, time)) return true;
        }
        for (const auto& [other, log] : channel.channels) pending.emplace_back(other, covered(log, time));
    }
    return false;
}

int Ordering::distance(std::uint32_t a, std::uint32_t b) const {
    if (a == b) return 0;
    const std::uint32_t local_a = a % group_size_;
    const std::uint32_t local_b = b - (a - local_a);
    if (local_b >= group_size_) return 3;
    return local_a / subgroup_size == local_b / subgroup_size ? 1 : 2;
}

void Ordering::forget(Group& group) const {
    if (now_ == 0) return;
    static_cast<Team&>(group) = {};
    std::ranges::fill(group.subgroups, Team{});
    group.channels.clear();
    group.fence_channel.reset();
    for (Thread& thread : group.threads) {
        thread.known.clear();
        thread.observed.clear();
        thread.fenced_for_group.reset();
        thread.fenced_for_device.reset();
    }
}

void Ordering::meet(Team& subgroup, std::span<Thread> lanes) {
    subgroup.met = tick();
    for (Thread& lane : lanes) hand_over(lane.known, subgroup.known);
}

void Ordering::meet(Group& group) {
    group.met = tick();
    if (channels_.empty()) return;
    for (Thread& thread : group.threads) hand_over(thread.known, group.known);
    for (Team& subgroup : group.subgroups) hand_over(subgroup.known, group.known);
}

void Ordering::acquire(Thread& thread, std::uintptr_t address, bool is_shared, Manner manner) {
    if (channels_.empty() || manner.operation == Operation::atomic_write) return;
    const auto read = [&](const Addresses& addresses) {
        const auto found = addresses.find(address);
        if (found != addresses.end()) learn(manner.acquires ? thread.known : thread.observed, found->second, now_);
    };
    read(thread.group->channels);
    if (!is_shared) read(device_channels_);
}

bool Ordering::knows_all(const Thread& thread, std::uint32_t channel) const {
    const Time time = channels_[channel].latest;
    if (time == 0 || channels_[channel].informed_thread == thread.global_id) return true;
    return std::ranges::any_of(knowledge_of(thread), [&](const Knowledge* known) {
        const auto found = known->find(channel);
        return found != known->end() && found->second >= time;
    });
}

void Ordering::release(Thread& thread, std::uintptr_t address, bool is_shared, Manner manner) {
    if (manner.operation == Operation::atomic_read) return;
    Group& group = *thread.group;
    if (manner.operation == Operation::atomic_write) {
        // A store ends a release sequence. Its channel can serve for the next, if the thread knows all that it holds.
        for (Addresses* addresses : {&group.channels, &device_channels_}) {
            const auto found = addresses->find(address);
            if (found == addresses->end()) continue;
            if (!manner.releases || !knows_all(thread, found->second)) addresses->erase(found);
        }
    }
    const bool for_device = !is_shared && !manner.within_group;
    if (manner.releases)
        return publish(for_device ? device_channels_ : group.channels, address, thread, past_of(thread));

    if (thread.fenced_for_group) publish(group.channels, address, thread, *thread.fenced_for_group);
    if (thread.fenced_for_device) {
        publish(for_device ? device_channels_ : group.channels, address, thread, *thread.fenced_for_device);
    }
    // As on CUDA, the fence may also be another thread's, before a barrier.
    if (group.fence_channel && for_device) {
        publish(device_channels_, address, thread, {.known = {{*group.fence_channel, group.met}}});
    }
}

void Ordering::fence(Thread& thread, Manner manner) {
    if (manner.acquires) hand_over(thread.observed, thread.known);
    if (!manner.releases) return;
    (manner.within_group ? thread.fenced_for_group : thread.fenced_for_device) = past_of(thread);
    Group& group = *thread.group;
    if (manner.within_group || group.threads.size() == 1) return;
    if (!group.fence_channel) group.fence_channel = add_channel();
    append(*group.fence_channel, thread, *thread.fenced_for_device);
}

Past Ordering::past_of(const Thread& thread) {
    Past past{tick(), thread.group->subgroups[thread.local_id / subgroup_size].met, thread.group->met};
    for (const Knowledge* known : knowledge_of(thread)) learn(past.known, *known);
    return past;
}

std::uint32_t Ordering::add_channel() {
    channels_.emplace_back();
    return static_cast<std::uint32_t>(channels_.size() - 1);
}

void Ordering::append(std::uint32_t number, const Thread& thread, const Past& past) {
    Channel& channel = channels_[number];
    channel.latest = tick();
    const auto add = [&](auto& logs, auto subject, Time covers) {
        if (covers == 0) return;
        Log& log = logs[subject];
        if (log.empty() || log.back().covers < covers) log.push_back({now_, covers});
    };
    const std::uint32_t id = thread.global_id;
    add(channel.accesses, key(Subject::thread, id), past.thread);
    // After a fence too, whoever reads a write is ordered after that write itself.
    add(channel.accesses, key(Subject::atomics_of_thread, id), now_);
    add(channel.accesses, key(Subject::subgroup, id - thread.local_id % subgroup_size), past.subgroup);
    add(channel.accesses, key(Subject::group, thread.group->first), past.group);
    for (const auto& [other, time] : past.known) {
        if (other != number) add(channel.channels, other, time);
    }
}

void Ordering::publish(Addresses& addresses, std::uintptr_t address, const Thread& thread, const Past& past) {
    const auto found = addresses.find(address);
    const std::uint32_t channel = found != addresses.end() ? found->second : addresses[address] = add_channel();
    const bool keeps_up = knows_all(thread, channel);
    append(channel, thread, past);
    channels_[channel].informed_thread = keeps_up ? std::optional(thread.global_id) : std::nullopt;
}

}  // namespace lanewise::check
