// A device that is lost stays so, and so this has a process of its own.

#include <lanewise/raw/webgpu.hpp>

#include "runtime/expect_error.hpp"
#include "runtime/webgpu_device.hpp"

namespace lanewise::test {
namespace {

TEST_CASE("a lost WebGPU device is an error from every call, and nothing aborts") {
    const Device device = webgpu_device();
    const Stream stream = must(device.create_stream());
    constexpr std::string_view source = R"(
@group(0) @binding(0) var<storage, read_write> value: u32;
@compute @workgroup_size(1) fn main() { value += 1u; })";
    const auto kernel = must(wgsl::Kernel::compile(device, source));
    const auto value = must(device.alloc<int>(1));
    const auto pinned = must(device.alloc_pinned<int>(1));
    const Recording step = must(stream.record([&] { return kernel.dispatch(stream, {}, {value}); }));
    // Some of this work is submitted, and some is not.
    must(stream.copy(pinned, value));
    const Event event = must(stream.mark());
    for (int pass = 0; pass < 5; ++pass) must(step.replay());

    wgpuDeviceDestroy(must(raw::webgpu_handle(device)).device);

    const auto expect_lost = [&](const auto& result) {
        expect_error(result, ErrorKind::device_lost, {device.info().name, "is lost"});
    };
    expect_lost(value.read());
    expect_lost(stream.wait());
    expect_lost(event.wait());
    expect_lost(step.replay());
    expect_lost(kernel.dispatch(stream, {}, {value}));
    expect_lost(wgsl::Kernel::compile(device, source));
    expect_lost(device.alloc<int>(1));
    expect_lost(Device::open(device.info().name));
    CHECK(event.done());
}

}  // namespace
}  // namespace lanewise::test
