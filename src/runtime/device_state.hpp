#pragma once
// An open device. It is never destroyed, so handles may be dropped in any order, even while the process exits.

#include "runtime/backend.hpp"
#include "runtime/device_globals.hpp"
#include "runtime/dropped_allocations.hpp"
#include "runtime/kernel_table.hpp"
#include "runtime/memory_pool.hpp"
#include "runtime/profile/profiler.hpp"
#include "runtime/spare_streams.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

namespace lanewise::detail {

class DeviceState {
public:
    DeviceState(std::unique_ptr<Backend> backend, std::unique_ptr<Queue> default_queue);

    [[nodiscard]] const DeviceInfo& info() const { return backend_->info(); }
    [[nodiscard]] Backend& backend() const { return *backend_; }
    [[nodiscard]] StreamState& default_stream() const { return *default_stream_; }
    /// Null unless the process is being profiled.
    [[nodiscard]] profile::Profiler* profiler() const { return profiler_.get(); }
    KernelTable& kernels() { return kernels_; }
    DeviceGlobals& globals() { return globals_; }
    DroppedAllocations& dropped() { return dropped_; }
    MemoryPool& pool() { return pool_; }
    SpareStreams& spare_streams() { return spare_streams_; }

    Result<Shared<StreamState>> create_stream();
    /// Whether it has ever had any but the default stream.
    [[nodiscard]] bool has_made_streams() const { return streams_made_.load() > 1; }
    void note_new_stream() { ++streams_made_; }

    /// A detour is a recorder, or a buffer that is still being handed over. With none, a launch looks for neither.
    [[nodiscard]] bool has_detours() const { return detours_.load(std::memory_order_acquire) != 0; }
    void add_detour() { ++detours_; }
    void remove_detour() { --detours_; }

    /// The error that lost the device, if one has.
    [[nodiscard]] Result<void> usable() const {
        if (lost_.load(std::memory_order_acquire)) return std::unexpected(*loss_);
        return {};
    }
    /// Every result from the back end passes through here, so that a loss is remembered.
    template <class T>
    Result<T> watch(Result<T> result) {
        if (!result && result.error().kind() == ErrorKind::device_lost) lose(result.error());
        return result;
    }

    /// `contents`, or zeros if that is null.
    Result<Shared<Allocation>> allocate(Place place, std::size_t bytes, const void* contents);
    /// Zeros that are never waited for, in memory that suits `stream`. That is null if it is not yet known.
    Result<Shared<Allocation>> allocate_in_order(StreamState* stream, std::size_t bytes,
                                                 Contents contents = Contents::zeros);
    /// Zeros, in memory that neither comes from the pool nor goes to it.
    Result<Shared<Allocation>> allocate_unpooled(std::size_t bytes);
    /// Pinned memory with any contents.
    Result<Shared<Allocation>> allocate_staging(std::size_t bytes);
    /// Waits for the work on dropped buffers, and gives all their memory back.
    void trim();
    /// The most that the pool keeps, and the most that dropped buffers hold outside it.
    [[nodiscard]] std::size_t spare_memory_limit() const {
        return std::min<std::size_t>(info().memory_bytes / 8, 1 << 30);
    }

    [[nodiscard]] bool owns(Region region) const {
        return region.allocation != nullptr && &region.allocation->device == this;
    }
    /// Why `region` is not owned. `subject` begins the message: "copy: the source".
    [[nodiscard]] std::unexpected<Error> not_owned(Region region, std::string_view subject) const;

private:
    void lose(const Error& error);

    std::unique_ptr<Backend> backend_;
    std::unique_ptr<profile::Profiler> profiler_;
    KernelTable kernels_;
    DroppedAllocations dropped_;
    MemoryPool pool_{dropped_, spare_memory_limit()};
    SpareStreams spare_streams_{*this};
    std::atomic<std::size_t> streams_made_ = 0;
    std::atomic<std::size_t> detours_ = 0;
    DeviceGlobals globals_;
    Shared<StreamState> default_stream_;
    std::mutex loss_mutex_;
    std::optional<Error> loss_;  ///< Constant once `lost_` is set.
    std::atomic<bool> lost_ = false;
};

/// An error if the product is too large to count.
Result<std::size_t> bytes_of(std::size_t count, std::size_t element_bytes);

/// The error for a region with no allocation.
std::unexpected<Error> empty_buffer(std::string_view subject);

/// The one DeviceState of that name; see Device::open.
Result<DeviceState*> open_device(std::string_view name);

}  // namespace lanewise::detail
