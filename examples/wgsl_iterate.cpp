// Runs `x = x * 0.999 + 0.001` on many floats in WGSL, and times it against one core of the processor.

#include <lanewise/wgsl.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

namespace lw = lanewise;
using Clock = std::chrono::steady_clock;

constexpr std::uint32_t steps = 1000;

constexpr const char* source = R"(
@group(0) @binding(0) var<storage> start: array<f32>;
@group(0) @binding(1) var<storage, read_write> end: array<f32>;
@group(0) @binding(2) var<uniform> steps: u32;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&start) { return; }
    var x = start[id.x];
    for (var left = steps; left > 0u; left--) { x = x * 0.999 + 0.001; }
    end[id.x] = x;
}
)";

/// A block at a time, so that the core works in its first cache with its vector units busy.
void iterate_on_one_core(std::vector<float>& values) {
    constexpr std::uint32_t block = 1024;
    for (std::uint32_t first = 0; first < values.size(); first += block) {
        for (std::uint32_t step = 0; step < steps; ++step) {
            for (float& x : std::span(&values[first], block)) x = x * 0.999F + 0.001F;
        }
    }
}

double milliseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

lw::Result<void> compare() {
    const lw::Device device = LW_TRY(lw::Device::open("webgpu"));
    const auto kernel = LW_TRY(lw::wgsl::Kernel::compile(device, source));
    // An adapter that is only software would take seconds over what fills a GPU.
    const std::uint32_t count = device.info().is_software ? 1 << 16 : 1 << 21;
    std::vector<float> values(count);
    for (std::uint32_t i = 0; i < count; ++i) values[i] = static_cast<float>(i) / count;
    const auto start = LW_TRY(device.upload(values));
    const auto end = LW_TRY(device.alloc<float>(count));
    const auto run = [&](std::uint32_t times) -> lw::Result<void> {
        LW_TRY(kernel.dispatch(device.stream(), {count / 256}, {start, end, lw::wgsl::Binding::uniform(times)}));
        return device.wait();
    };

    LW_TRY(run(1));  // A driver may compile at the first use.
    const Clock::time_point device_start = Clock::now();
    LW_TRY(run(steps));
    const double on_device = milliseconds_since(device_start);

    const Clock::time_point core_start = Clock::now();
    iterate_on_one_core(values);
    const double on_core = milliseconds_since(core_start);

    // A GPU may round once where the processor rounds twice, in each of the steps.
    const auto agree = [](float a, float b) { return std::abs(a - b) <= steps * 0x1p-23F; };
    if (!std::ranges::equal(LW_TRY(end.read()), values, agree)) {
        return std::unexpected(lw::Error(lw::ErrorKind::kernel_fault, "the device and the processor disagree"));
    }
    std::printf("%u steps on %u floats: %.2f ms on %s (%s), %.2f ms on one core; the device has %.2f times the speed\n",
                steps, count, on_device, device.info().name.c_str(), device.info().model.c_str(), on_core,
                on_core / on_device);
    return {};
}

int main() {
    const lw::Result<void> outcome = compare();
    if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
