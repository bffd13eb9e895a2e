// Doubles 256 floats with a kernel that is written in WGSL. Try it with `lanewise run examples/wgsl_double.cpp`.

#include <lanewise/wgsl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

namespace lw = lanewise;

constexpr const char* source = R"(
@group(0) @binding(0) var<storage, read_write> values: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&values) { values[id.x] *= 2.0; }
}
)";

lw::Result<void> double_values() {
    const lw::Device device = LW_TRY(lw::Device::open("webgpu"));
    const auto kernel = LW_TRY(lw::wgsl::Kernel::compile(device, source));

    std::vector<float> numbers(256);
    std::iota(numbers.begin(), numbers.end(), 0.F);
    const auto values = LW_TRY(device.upload(numbers));
    LW_TRY(kernel.dispatch(device.stream(), {256 / 64}, {values}));
    const std::vector<float> doubled = LW_TRY(values.read());

    std::printf("%g %g %g ... %g on %s\n", doubled[0], doubled[1], doubled[2], doubled.back(),
                device.info().name.c_str());
    return {};
}

int main() {
    const lw::Result<void> outcome = double_values();
    if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
