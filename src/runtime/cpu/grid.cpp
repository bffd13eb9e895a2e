#include "runtime/cpu/grid.hpp"

#include "runtime/host/limits.hpp"
#include "runtime/host/spare_threads.hpp"

#include <algorithm>

namespace lanewise::cpu {

std::uint32_t Grid::most_groups() {
    static const std::uint32_t most = std::max(host::thread_count().value_or(1), 64U);
    return most;
}

Grid::Grid(std::uint32_t groups)
    : CpuGrid{[](CpuGrid* grid) -> std::uint32_t { return static_cast<Grid*>(grid)->meet_others() ? 1 : 0; }},
      groups_(groups),
      running_(groups) {}

bool Grid::run(const std::function<void(std::uint32_t)>& run_group) {
    const auto take_part = [&](std::uint32_t id) {
        const bool have_all_started = meet_others();
        if (have_all_started) run_group(id);
        leave();
        return have_all_started;
    };
    for (std::uint32_t id = 1; id < groups_; ++id) {
        if (!host::run_on_spare_thread([&take_part, id] { take_part(id); })) leave();
    }
    const bool has_run = take_part(0);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return running_ == 0; });
    return has_run;
}

bool Grid::meet_others() {
    std::unique_lock lock(mutex_);
    const std::uint64_t meeting = meetings_;
    ++waiting_;
    release_if_all_wait();
    changed_.wait(lock, [&] { return meetings_ != meeting; });
    return was_whole_;
}

void Grid::leave() {
    const std::scoped_lock lock(mutex_);
    --running_;
    release_if_all_wait();
}

// It notifies under the lock, since the grid is destroyed as soon as the last group has left.
void Grid::release_if_all_wait() {
    if (waiting_ < running_) return;
    was_whole_ = waiting_ == groups_;
    waiting_ = 0;
    ++meetings_;
    changed_.notify_all();
}

}  // namespace lanewise::cpu
