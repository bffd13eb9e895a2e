#pragma once
// Every call that differs between wgpu-native, in native.cpp, and a browser, in browser/webgpu.cpp.

#include "runtime/webgpu/api.hpp"

#include <lanewise/device.hpp>

#include <atomic>
#include <functional>
#include <optional>
#include <span>
#include <string>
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

// For a driver that does not say.
inline constexpr std::uint32_t guessed_compute_units = 16;
inline constexpr std::size_t guessed_memory_bytes = std::size_t{4} << 30;

void apply_limits(const WGPULimits& limits, std::size_t most_buffer_bytes, DeviceInfo& info);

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

/// A browser judges a call after it has returned. This hears of its error before the batch then open has ended.
using LateError = std::function<void(const Error&)>;

void begin_catching_errors(WGPUDevice device);
/// The first error since then, in WebGPU's words: `out_of_memory`, `device_lost`, or else `invalid_argument`.
/// One in a shader has its line and column.
std::optional<Error> end_catching_errors(WGPUDevice device, const LateError& tell);

/// `source` is valid UTF-8.
Owned<WGPUShaderModule> create_module(WGPUDevice device, const std::string& source, const LateError& tell);
/// A null `layout` is inferred, and an empty `entry_point` means the only one.
Owned<WGPUComputePipeline> create_pipeline(WGPUDevice device, WGPUPipelineLayout layout, WGPUShaderModule module,
                                           const std::string& entry_point);

void submit_commands(WGPUQueue queue, std::span<const WGPUCommandBuffer> list);
[[nodiscard]] bool present(WGPUSurface surface);

/// Counts the callbacks that are still to come. It must stay in place until they have.
struct Countdown {
    std::atomic<std::uint32_t> left = 0;
    std::atomic<bool> failed = false;

    void count(bool succeeded) {
        if (!succeeded) failed = true;
        --left;
    }
};
void await_submitted_work(WGPUQueue queue, Countdown& countdown);
void await_mapping(WGPUBuffer buffer, std::size_t bytes, Countdown& countdown);
/// Runs the callbacks that are due. It never blocks: wgpu would hold up every other thread's submission meanwhile.
void poll_device(WGPUDevice device);

double seconds_per_tick(WGPUQueue queue);

}  // namespace lanewise::webgpu
