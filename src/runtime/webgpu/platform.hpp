#pragma once
// Every call whose form is wgpu-native's own, or differs in the older webgpu.h that Emscripten has.

#include "runtime/webgpu/api.hpp"

#include <lanewise/device.hpp>

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::webgpu {

struct Adapter {
    WGPUInstance instance;
    WGPUAdapter handle;
    WGPULimits limits;
    bool has_timestamps;
    DeviceInfo info;
    std::vector<std::string> vulkan_extensions;  ///< Of the instance.
};

/// Hardware first. They are found at the first call, and kept until the process ends.
const Result<std::vector<Adapter>>& adapters();
/// False where no hardware adapter can exist, which is known without loading any driver.
bool may_have_hardware();

/// Hears, on any thread, what no error scope caught.
class DeviceListener {
public:
    virtual void on_error(Error error) = 0;

protected:
    ~DeviceListener() = default;
};

/// With the adapter's own limits, and those of its features that kernels can use.
Result<WGPUDevice> request_device(const Adapter& adapter, DeviceListener& listener);

void begin_catching_errors(WGPUDevice device);
/// The first error since then, in WebGPU's words: `out_of_memory`, `device_lost`, or else `invalid_argument`.
std::optional<Error> end_catching_errors(WGPUDevice device);

/// `source` is valid UTF-8.
Owned<WGPUShaderModule> create_module(WGPUDevice device, std::string_view source);
/// A null `layout` is inferred, and an empty `entry_point` means the only one.
Owned<WGPUComputePipeline> create_pipeline(WGPUDevice device, WGPUPipelineLayout layout, WGPUShaderModule module,
                                           std::string_view entry_point);
/// The line and column that a shader's error names.
std::optional<SourceLocation> location_in(std::string_view message);

/// Counts the callbacks that are still to come. It must stay in place until they have.
struct Countdown {
    std::atomic<std::uint32_t> left = 0;
    std::atomic<bool> failed = false;
};
void await_submitted_work(WGPUQueue queue, Countdown& countdown);
void await_mapping(WGPUBuffer buffer, std::size_t bytes, Countdown& countdown);
/// Runs the callbacks that are due. It never blocks: wgpu would hold up every other thread's submission meanwhile.
void poll_device(WGPUDevice device);

double seconds_per_tick(WGPUQueue queue);

}  // namespace lanewise::webgpu
