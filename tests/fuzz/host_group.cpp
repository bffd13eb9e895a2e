// A group on the host: its threads are fibers, which take turns from one barrier to the next.

#include "fuzz/kernel_support.hpp"

#include <ucontext.h>

#include <functional>
#include <map>
#include <vector>

namespace lanewise::fuzz {
namespace {

constexpr std::size_t stack_bytes = std::size_t{64} << 10;

struct RunningGroup {
    std::function<void()> thread_body;
    ucontext_t scheduler{};
    std::vector<ucontext_t> fibers;
    std::vector<u64> exchanged;
    std::map<u32, std::vector<u64>> shared;
    u32 current = 0;
    u32 finished = 0;
};

RunningGroup* running = nullptr;

}  // namespace

void HostGroup::barrier() const { swapcontext(&running->fibers[thread], &running->scheduler); }

u64 HostGroup::exchange(u64 value, u32 source) const {
    running->exchanged[thread] = value;
    barrier();
    value = running->exchanged[source];
    barrier();
    return value;
}

void* HostGroup::shared_array(u32 number, std::size_t bytes) {
    return running->shared.try_emplace(number, bytes / sizeof(u64) + 1).first->second.data();
}

bool run_host_group(HostGroupKernel& kernel, u32 number, u32 size, const Views& views, const Arguments& arguments) {
    RunningGroup group{.fibers = std::vector<ucontext_t>(size), .exchanged = std::vector<u64>(size)};
    group.thread_body = [&] {
        kernel({number, group.current, size}, views, arguments);
        ++group.finished;
    };
    static std::vector<char> stacks;
    if (stacks.size() < size * stack_bytes) stacks.resize(size * stack_bytes);
    for (u32 thread = 0; thread < size; ++thread) {
        ucontext_t& fiber = group.fibers[thread];
        getcontext(&fiber);
        fiber.uc_stack = {.ss_sp = &stacks[thread * stack_bytes], .ss_size = stack_bytes};
        fiber.uc_link = &group.scheduler;
        makecontext(&fiber, [] { running->thread_body(); }, 0);
    }
    running = &group;
    while (group.finished == 0) {
        for (group.current = 0; group.current < size; ++group.current) {
            swapcontext(&group.scheduler, &group.fibers[group.current]);
        }
    }
    running = nullptr;
    return group.finished == size;
}

}  // namespace lanewise::fuzz
