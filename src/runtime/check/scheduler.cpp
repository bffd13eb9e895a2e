#include "runtime/check/scheduler.hpp"

#include "message/message.hpp"
#include "runtime/check/meetings.hpp"

#include <algorithm>
#include <new>

namespace lanewise::check {
namespace {

using Status = Thread::Status;

/// For the device's own calls on a fiber, and for a signal handler.
constexpr std::size_t spare_stack_bytes = 64 << 10;
constexpr std::size_t most_idle_stacks = 1024;
/// The accesses after which a thread gives way. An atomic one is likelier to be a wait, and counts for more.
constexpr std::int64_t slice_accesses = 1 << 18;
constexpr std::int64_t atomic_weight = 256;
/// A loop that waits may take a few passes to come to rest, so it gets this many before it is called endless.
constexpr std::uint32_t settling_passes = 32;

StackPool& stacks_of_this_thread() {
    thread_local StackPool pool;
    return pool;
}

}  // namespace

Scheduler::Scheduler(const Image& image, std::uint32_t group_size, const cpu::Call& call, Findings& findings)
    : image_(image),
      call_(call),
      group_size_(std::max(group_size, 1U)),
      findings_(findings),
      ordering_(group_size_),
      memory_(image, call.arguments.bytes(), call.views, call.shared_bytes, ordering_, findings),
      stacks_(stacks_of_this_thread()) {
    stacks_.resize(image.local_bytes + image.stack_bytes + spare_stack_bytes);
}

Scheduler::~Scheduler() {
    for (const std::unique_ptr<Resident>& group : residents_) {
        if (group == nullptr) continue;
        for (const Thread& thread : group->threads) {
            if (thread.stack != nullptr) stacks_.give_back(thread.stack);
        }
    }
    constexpr std::size_t largest_idle_stack = 1 << 20;
    stacks_.keep_at_most(stacks_.bytes() > largest_idle_stack ? 0 : most_idle_stacks);
}

std::uint32_t Scheduler::run() {
    std::uint32_t idle_rounds = 0;
    while (next_group_ < call_.count || !residents_.empty()) {
        if (residents_.empty()) admit();
        const std::uint64_t progress = memory_.changes() + threads_ended_;
        Pause pause = Pause::ended;
        for (std::unique_ptr<Resident>& group : residents_) {
            const Pause own = advance(*group);
            if (own == Pause::stuck) findings_.add(describe_divergence(*group, findings_));
            if (own <= Pause::stuck) retire(std::move(group));
            pause = std::max(pause, own);
        }
        std::erase(residents_, nullptr);
        if (ordering_.is_exhausted()) throw std::bad_alloc();
        if (residents_.empty()) continue;

        const auto can_admit = [&] {
            return next_group_ < call_.count && residents_.size() * group_size_ < most_resident_threads;
        };
        const bool admits = can_admit();
        if (admits) {
            for (std::size_t more = residents_.size(); more > 0 && can_admit(); --more) admit();
        } else if (pause == Pause::for_groups) {
            end_grid_meeting(residents_.size() == call_.count);
        }
        const bool is_idle = !admits && pause == Pause::polling && memory_.changes() + threads_ended_ == progress;
        idle_rounds = is_idle ? idle_rounds + 1 : 0;
        if (idle_rounds == settling_passes) {
            report_endless_wait();
            break;
        }
    }
    return fault_site_;
}

void Scheduler::admit() {
    if (spares_.empty()) {
        spares_.push_back(std::make_unique<Resident>(*this, memory_.make_shared_memory()));
        Resident& made = *spares_.back();
        made.subgroups.resize((group_size_ + subgroup_size - 1) / subgroup_size);
        made.threads.resize(group_size_);
        for (std::uint32_t local_id = 0; Thread& thread : made.threads) {
            static_cast<ThreadState&>(thread) = {on_access, on_fence, on_meet, on_poll, made.shared.data()};
            thread.local_id = local_id++;
            thread.group_count = call_.count;
            thread.group = &made;
        }
    }
    Resident& group = *residents_.emplace_back(std::move(spares_.back()));
    spares_.pop_back();
    group.id = next_group_++;
    group.first = group.id * group_size_;
    for (Thread& thread : group.threads) {
        thread.global_id = group.first + thread.local_id;
        thread.group_id = group.id;
        thread.status = Status::ready;
    }
}

void Scheduler::retire(std::unique_ptr<Resident> group) {
    memory_.changes();  // The last write may have been to its shared memory.
    for (Thread& thread : group->threads) {
        if (thread.stack != nullptr) stacks_.give_back(std::exchange(thread.stack, nullptr));
    }
    group->shared.clear();
    ordering_.forget(*group);
    spares_.push_back(std::move(group));
}

/// Runs the group for as long as it gets anywhere by itself.
Scheduler::Pause Scheduler::advance(Resident& group) {
    for (std::uint32_t pass = 1;; ++pass) {
        const std::uint64_t progress = memory_.changes() + threads_ended_;
        for (Thread& thread : group.threads) {
            if (thread.status == Status::polling || thread.status == Status::preempted) thread.status = Status::ready;
        }
        do {
            for (Thread& thread : group.threads) {
                if (thread.status == Status::ready) resume(thread);
            }
        } while (end_meetings(group, ordering_));
        const Pause pause = pause_of(group);
        if (pause < Pause::polling || pass == settling_passes || memory_.changes() + threads_ended_ == progress) {
            return pause;
        }
    }
}

Scheduler::Pause Scheduler::pause_of(const Resident& group) const {
    Pause pause = Pause::ended;
    for (const Thread& thread : group.threads) {
        if (thread.status == Status::waiting) {
            pause = std::max(pause, thread.meeting == Meeting::groups ? Pause::for_groups : Pause::stuck);
        } else if (thread.status != Status::ended) {
            const bool has_settled = thread.status == Status::polling && thread.result >= settling_passes;
            pause = std::max(pause, has_settled ? Pause::polling : Pause::busy);
        }
    }
    return pause;
}

void Scheduler::resume(Thread& thread) {
    if (thread.stack == nullptr) {
        thread.stack = stacks_.take();
        if (thread.stack == nullptr) throw std::bad_alloc();
        thread.locals = thread.stack;
        // Stacks that all end at one place in a page would share a few sets of the cache.
        const std::size_t stagger = thread.local_id % 32 * 64;
        thread.context = make_context(thread.stack + stacks_.bytes() - stagger, start, &thread);
    }
    slice_left_ = slice_accesses;
    switch_context(own_context_, thread.context);
    if (lacks_memory_) throw std::bad_alloc();
    if (thread.status != Status::ended) return;
    stacks_.give_back(std::exchange(thread.stack, nullptr));
    ++threads_ended_;
}

void Scheduler::end_grid_meeting(bool all_came) {
    // Where one did not, that is the fault, and the races that follow from it would only hide it.
    ordering_.meet_groups();
    for (const std::unique_ptr<Resident>& group : residents_) {
        for (Thread& thread : group->threads) {
            if (thread.status != Status::waiting || thread.meeting != Meeting::groups) continue;
            thread.result = all_came ? 1 : 0;
            thread.status = Status::ready;
        }
    }
}

void Scheduler::report_endless_wait() {
    for (const std::unique_ptr<Resident>& group : residents_) {
        for (const Thread& thread : group->threads) {
            if (thread.status != Status::polling || !findings_.wants(Flaw::endless_wait, thread.site)) continue;
            const std::string note = text("{} spins on this read", findings_.thread_name(thread.global_id));
            findings_.add({Flaw::endless_wait,
                           thread.site,
                           0,
                           "a loop waits for a write that never comes",
                           {{thread.site, note}},
                           next_group_ < call_.count
                               ? "the launch was stopped; later threads start only when earlier ones end, so none may "
                                 "wait for them"
                               : "the launch was stopped; every other thread has ended, or waits too"});
        }
    }
}

Scheduler& Scheduler::of(ThreadState* thread) {
    return static_cast<Resident*>(static_cast<Thread*>(thread)->group)->scheduler;
}

void Scheduler::start(void* thread) {
    Thread& own = *static_cast<Thread*>(thread);
    Scheduler& self = of(&own);
    const std::uint32_t site = self.image_.entry(self.call_.arguments.bytes().data(), &own);
    self.fault_site_ = std::max(self.fault_site_, site);
    self.suspend(own, Status::ended);
}

void Scheduler::suspend(Thread& thread, Status status) {
    thread.status = status;
    switch_context(thread.context, own_context_);
}

/// No exception can pass through a kernel's frame, so the scheduler throws it anew.
template <class Work>
void Scheduler::survive_lack_of_memory(Thread& thread, const Work& work) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        lacks_memory_ = true;
    }
    suspend(thread, Status::ended);
}

void* Scheduler::on_access(ThreadState* state, void* address, std::uint64_t bytes, std::uint32_t object,
                           std::uint32_t site, Manner manner) {
    Thread& thread = *static_cast<Thread*>(state);
    Scheduler& self = of(state);
    self.slice_left_ -= manner.operation >= Operation::atomic_read ? atomic_weight : 1;
    if (self.slice_left_ < 0) self.suspend(thread, Status::preempted);
    self.survive_lack_of_memory(thread, [&] {
        SharedMemory& shared = static_cast<Resident*>(thread.group)->shared;
        address = self.memory_.access(thread, shared, address, bytes, object, site, manner);
    });
    return address;
}

void Scheduler::on_fence(ThreadState* state, Manner manner) {
    Thread& thread = *static_cast<Thread*>(state);
    of(state).survive_lack_of_memory(thread, [&] { of(state).ordering_.fence(thread, manner); });
}

std::uint64_t Scheduler::on_meet(ThreadState* state, Meeting meeting, std::uint32_t site, std::uint32_t value,
                                 std::uint32_t operand) {
    Thread& thread = *static_cast<Thread*>(state);
    thread.meeting = meeting;
    thread.site = site;
    thread.value = value;
    thread.operand = operand;
    of(state).suspend(thread, Status::waiting);
    return thread.result;
}

void Scheduler::on_poll(ThreadState* state, std::uint32_t site, std::uint64_t passes) {
    if (passes == 0) return;
    Thread& thread = *static_cast<Thread*>(state);
    thread.site = site;
    thread.result = passes;
    of(state).suspend(thread, Status::polling);
}

}  // namespace lanewise::check
