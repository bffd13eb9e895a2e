#pragma once
// Runs one launch on the calling thread, each of its threads on a fiber, always in the same order.
//
// A thread runs until it meets others, polls, or has made many accesses. Groups run one after another, and later ones
// start early only while an earlier one seems to wait for them.

#include "runtime/check/memory_checker.hpp"
#include "runtime/cpu/host_program.hpp"

#include <memory>

namespace lanewise::check {

/// Once this many threads run at once, no more groups start, even for the sake of threads that wait for them.
inline constexpr std::uint32_t most_resident_threads = 16'384;

class Scheduler {
public:
    /// `group_size` is 0 for a launch over indices.
    Scheduler(const Image& image, std::uint32_t group_size, const cpu::Call& call, Findings& findings);
    Scheduler(const Scheduler&) = delete;
    Scheduler& operator=(const Scheduler&) = delete;
    ~Scheduler();

    /// Returns the highest of the threads' fault sites, or 0. Throws std::bad_alloc.
    std::uint32_t run();

private:
    struct Resident : Group {
        Resident(Scheduler& scheduler, SharedMemory shared) : scheduler(scheduler), shared(std::move(shared)) {}
        Scheduler& scheduler;
        SharedMemory shared;
    };
    /// In the order of what matters most, where a group's threads differ.
    enum class Pause : std::uint8_t { ended, stuck, for_groups, polling, busy };

    void admit();
    void retire(std::unique_ptr<Resident> group);
    Pause advance(Resident& group);
    Pause pause_of(const Resident& group) const;
    void resume(Thread& thread);
    void end_grid_meeting(bool all_came);
    void report_endless_wait();

    // These run on a thread's fiber.
    static Scheduler& of(ThreadState* thread);
    static void start(void* thread);
    void suspend(Thread& thread, Thread::Status status);
    template <class Work>
    void survive_lack_of_memory(Thread& thread, const Work& work);
    static void* on_access(ThreadState* state, void* address, std::uint64_t bytes, std::uint32_t object,
                           std::uint32_t site, Manner manner);
    static void on_fence(ThreadState* state, Manner manner);
    static std::uint64_t on_meet(ThreadState* state, Meeting meeting, std::uint32_t site, std::uint32_t value,
                                 std::uint32_t operand);
    static void on_poll(ThreadState* state, std::uint32_t site, std::uint64_t passes);

    const Image& image_;
    const cpu::Call& call_;
    const std::uint32_t group_size_;
    Findings& findings_;
    Ordering ordering_;
    MemoryChecker memory_;
    StackPool& stacks_;

    std::vector<std::unique_ptr<Resident>> residents_;
    std::vector<std::unique_ptr<Resident>> spares_;
    std::uint32_t next_group_ = 0;
    Context own_context_ = nullptr;
    std::int64_t slice_left_ = 0;
    std::uint64_t threads_ended_ = 0;
    std::uint32_t fault_site_ = 0;
    bool lacks_memory_ = false;
};

}  // namespace lanewise::check
