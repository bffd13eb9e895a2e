#pragma once
// A stream's print log. Kernels append to it on the device. Before a wait or an event, the stream copies it to the
// host and empties it, in order with its work, so that a wait for an event need not wait for later kernels.

#include "runtime/backend.hpp"
#include "runtime/kernel_table.hpp"
#include "runtime/stream_memory.hpp"

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>

namespace lanewise::printing {

class Log {
public:
    explicit Log(detail::DeviceState& device) : device_(device) {}

    /// The memory for a launch of `kernel` to append to.
    Result<detail::Region> open_for(const detail::LoadedKernel& kernel);
    [[nodiscard]] const detail::Allocation* allocation() { return memory_.allocation(); }
    /// To be called once work that may print has been queued. The caller holds the queue.
    void note_printing() { has_news_ = true; }
    [[nodiscard]] bool has_news() const { return has_news_.load(); }

    /// Queues the copy, if there is news. The caller holds the queue.
    Result<void> collect(detail::Queue& queue);
    /// Prints the copies that have arrived.
    void print_arrived();

private:
    struct Snapshot {
        std::unique_ptr<detail::Memory> memory;
        std::shared_ptr<detail::Fence> arrival;
    };

    Result<std::unique_ptr<detail::Memory>> take_spare();
    void print_oldest();
    /// Formats the line at the start of `words` and removes it. False if there is none.
    bool take_line(std::span<const std::uint32_t>& words, std::string& output) const;

    detail::DeviceState& device_;
    detail::StreamMemory memory_{detail::log_bytes};
    std::atomic<bool> has_news_ = false;
    std::atomic<bool> has_snapshots_ = false;

    std::mutex mutex_;
    std::map<std::uint32_t, std::span<const detail::PrintSite>> sites_;  ///< By the kernel's tag.
    std::deque<Snapshot> snapshots_;
    std::vector<std::unique_ptr<detail::Memory>> spares_;
};

}  // namespace lanewise::printing
