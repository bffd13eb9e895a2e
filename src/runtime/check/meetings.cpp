#include "runtime/check/meetings.hpp"

#include "message/message.hpp"

#include <algorithm>

namespace lanewise::check {
namespace {

bool waits_for_subgroup(const Thread& thread) {
    return thread.status == Thread::Status::waiting && thread.meeting <= Meeting::subgroup_barrier;
}

bool waits_with(const Thread& first, const Thread& other) {
    return other.status == Thread::Status::waiting && other.meeting == first.meeting && other.site == first.site;
}

bool are_together(std::span<const Thread> threads) {
    return std::ranges::all_of(threads, [&](const Thread& thread) { return waits_with(threads.front(), thread); });
}

template <class Threads>
auto subgroup_from(Threads& threads, std::size_t first) {
    return std::span(threads).subspan(first, std::min<std::size_t>(subgroup_size, threads.size() - first));
}

/// Like CUDA, this reads only the operand's low bits.
std::uint32_t source_of(const Thread& thread) {
    const std::uint32_t lane = thread.local_id % subgroup_size;
    const std::uint32_t operand = thread.operand % subgroup_size;
    switch (thread.meeting) {
        case Meeting::shuffle_index: return operand;
        case Meeting::shuffle_butterfly: return lane ^ operand;
        case Meeting::shuffle_up: return operand <= lane ? lane - operand : lane;
        default: return lane + operand < subgroup_size ? lane + operand : lane;
    }
}

void exchange_values(std::span<Thread> lanes) {
    std::uint64_t votes = 0;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) votes |= std::uint64_t{lanes[lane].value != 0} << lane;
    for (Thread& lane : lanes) {
        lane.result = lane.meeting == Meeting::ballot ? votes : lanes[source_of(lane) % lanes.size()].value;
    }
}

void make_ready(std::span<Thread> threads) {
    for (Thread& thread : threads) thread.status = Thread::Status::ready;
}

}  // namespace

bool end_meetings(Group& group, Ordering& ordering) {
    if (group.threads.front().meeting == Meeting::barrier && are_together(group.threads)) {
        ordering.meet(group);
        make_ready(group.threads);
        return true;
    }
    bool ended = false;
    for (std::size_t first = 0; first < group.threads.size(); first += subgroup_size) {
        const std::span<Thread> lanes = subgroup_from(group.threads, first);
        if (!waits_for_subgroup(lanes.front()) || !are_together(lanes)) continue;
        if (lanes.front().meeting == Meeting::subgroup_barrier) {
            ordering.meet(group.subgroups[first / subgroup_size], lanes);
        } else {
            exchange_values(lanes);
        }
        make_ready(lanes);
        ended = true;
    }
    return ended;
}

Finding describe_divergence(const Group& group, const Findings& findings) {
    // A subgroup that is stuck also keeps its group from the next barrier.
    auto first = std::ranges::find_if(group.threads, waits_for_subgroup);
    const bool in_subgroup = first != group.threads.end();
    if (!in_subgroup) first = std::ranges::find(group.threads, Thread::Status::waiting, &Thread::status);
    const std::span<const Thread> team =
        in_subgroup ? subgroup_from(group.threads, first->local_id / subgroup_size * subgroup_size) : group.threads;
    const auto is_there = [&](const Thread& thread) { return waits_with(*first, thread); };
    const Thread& other = *std::ranges::find_if_not(team, is_there);
    const bool has_ended = other.status == Thread::Status::ended;

    Finding finding{Flaw::divergence, first->site, has_ended ? 0 : other.site,
                    in_subgroup ? "only some of a subgroup's lanes reach this operation"
                                : "only some of a group's threads reach this barrier"};
    finding.notes.push_back(
        {first->site, text("{} waits here, with {} of {} threads in all", findings.thread_name(first->global_id),
                           std::ranges::count_if(team, is_there), team.size())});
    const std::string name = findings.thread_name(other.global_id);
    finding.notes.push_back(has_ended ? Finding::Note{first->site, text("{} has ended instead", name)}
                                      : Finding::Note{other.site, text("{} waits here instead", name)});
    finding.help = "the group was stopped there; move the call out of any condition that differs between threads";
    return finding;
}

}  // namespace lanewise::check
