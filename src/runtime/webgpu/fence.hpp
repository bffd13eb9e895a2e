#pragma once
// Marks, and their times. A mark only writes a timestamp; it is read back if somebody asks for it.

#include "runtime/backend.hpp"
#include "runtime/webgpu/timeline.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace lanewise::webgpu {

/// The device's timestamps. It needs the context's lock.
class Timestamps {
public:
    Timestamps(Context& context, Timeline& timeline) : context_(context), timeline_(timeline) {}

    /// Encodes one, in a slot that is taken until `give_back`.
    Result<std::uint32_t> write();
    void give_back(std::uint32_t slot) { free_.push_back(slot); }
    /// Waits for all the work that is queued.
    Result<double> seconds_between(Lock& lock, std::uint32_t earlier, std::uint32_t later);

private:
    Context& context_;
    Timeline& timeline_;
    std::vector<Owned<WGPUQuerySet>> sets_;
    std::vector<std::uint32_t> free_;
    GpuBuffer resolved_;
};

/// A fence after all the work queued so far, which it submits. It takes the lock itself.
Result<std::shared_ptr<detail::Fence>> make_fence(Context& context, Timeline& timeline, Timestamps& timestamps);
/// The batch that ends with the fence.
std::uint64_t batch_of(const detail::Fence& fence);

}  // namespace lanewise::webgpu
