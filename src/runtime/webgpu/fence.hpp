#pragma once
// Marks, and their times. A mark only writes a timestamp; it is read back if somebody asks for it.

#include "runtime/backend.hpp"
#include "runtime/webgpu/timeline.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace lanewise::webgpu {

/// The device's timestamps. It needs the context's lock.
class Timestamps {
public:
    Timestamps(Context& context, Timeline& timeline) : context_(context), timeline_(timeline) {}

    /// Encodes one, in a slot that is taken until `give_back`.
    Result<std::uint32_t> write();
    void give_back(std::uint32_t slot) { free_.push_back(slot); }
    /// From the first slot's time to each other's. It waits for all the work that is queued.
    Result<std::vector<double>> seconds_after_first(Lock& lock, std::span<const std::uint32_t> slots);

private:
    Context& context_;
    Timeline& timeline_;
    std::vector<Owned<WGPUQuerySet>> sets_;
    std::vector<std::uint32_t> free_;
    GpuBuffer resolved_;
};

/// A fence after all the work queued so far, which it submits. It takes the lock itself.
Result<std::shared_ptr<detail::Fence>> make_fence(Context& context, Timeline& timeline, Timestamps& timestamps);
/// A fence in the open batch, which it does not submit. The adapter has timestamps, and the caller holds the lock,
/// which must be free when the fence is dropped.
Result<std::shared_ptr<detail::Fence>> make_timestamp(Context& context, Timeline& timeline, Timestamps& timestamps);
/// The batch that ends with the fence.
std::uint64_t batch_of(const detail::Fence& fence);

}  // namespace lanewise::webgpu
