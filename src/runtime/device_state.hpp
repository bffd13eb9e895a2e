#pragma once
// An open device. It is never destroyed, so handles may be dropped in any order, even while the process exits.

#include "runtime/backend.hpp"
#include "runtime/device_globals.hpp"
#include "runtime/dropped_allocations.hpp"
#include "runtime/kernel_table.hpp"
#include "runtime/profile/profiler.hpp"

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

    Result<Shared<Allocation>> allocate(Place place, std::size_t bytes, const void* contents);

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
    DeviceGlobals globals_;
    Shared<StreamState> default_stream_;
    std::mutex loss_mutex_;
    std::optional<Error> loss_;  ///< Constant once `lost_` is set.
    std::atomic<bool> lost_ = false;
};

/// The error for a region with no allocation.
std::unexpected<Error> empty_buffer(std::string_view subject);

/// The one DeviceState of that name; see Device::open.
Result<DeviceState*> open_device(std::string_view name);

}  // namespace lanewise::detail
