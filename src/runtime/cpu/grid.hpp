#pragma once
// A cooperative launch on the host: each group has a thread of its own, since they wait for each other.

#include <lanewise/detail/abi.hpp>

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>

namespace lanewise::cpu {

class Grid final : public detail::CpuGrid {
public:
    /// One for each core, or enough for a kernel that was written for a small GPU.
    static std::uint32_t most_groups();

    explicit Grid(std::uint32_t groups);

    /// Calls `run_group(id)` for every group at once, and waits for them.
    /// False, and none has run, if the threads could not be started.
    bool run(const std::function<void(std::uint32_t)>& run_group);

private:
    /// Waits for the groups that have not ended. False if any has.
    bool meet_others();
    void leave();
    void release_if_all_wait();

    const std::uint32_t groups_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::uint32_t running_;
    std::uint32_t waiting_ = 0;
    std::uint64_t meetings_ = 0;
    bool was_whole_ = true;  ///< At the last meeting.
};

}  // namespace lanewise::cpu
