// Kernels as WGSL strings, the native handles, and how views are spread over bindings.

#include <lanewise/raw/webgpu.hpp>
#include <lanewise/wgsl.hpp>

#include "runtime/expect_error.hpp"
#include "runtime/webgpu/view_layout.hpp"
#include "runtime/webgpu_device.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <array>
#include <random>

namespace lanewise::test {
namespace {

using Words = std::vector<std::uint32_t>;
using wgsl::Binding;
constexpr ErrorKind refused = ErrorKind::invalid_argument;

constexpr std::string_view scale_source = R"(
struct Line { gain: u32, offset: u32 }
@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;
@group(0) @binding(2) var<uniform> line: Line;
@compute @workgroup_size(64)
fn scale(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&output) { output[id.x] = input[id.x] * line.gain + line.offset; }
})";

Binding line(std::uint32_t gain, std::uint32_t offset) { return Binding::uniform(std::array{gain, offset}); }

TEST_CASE("WGSL takes buffers, slices, uniform buffers and uniform values") {
    const Device device = webgpu_device();
    const auto scale = must(wgsl::Kernel::compile(device, scale_source));
    const auto input = must(device.upload(Words{1, 2, 3}));
    const auto output = must(device.alloc<std::uint32_t>(68));
    must(scale.dispatch(device.stream(), {1}, {input, must(output.slice(0, 3)), line(10, 1)}));
    must(scale.dispatch(device.stream(), {1}, {input, must(output.slice(64, 2)), must(device.upload(Words{2, 5}))}));
    Words expected(68);
    std::ranges::copy(Words{11, 21, 31}, expected.begin());
    std::ranges::copy(Words{7, 9}, expected.begin() + 64);
    CHECK(must(output.read()) == expected);
}

TEST_CASE("WGSL may have several entry points, groups and axes") {
    const Device device = webgpu_device();
    constexpr std::string_view source = R"(
@group(2) @binding(7) var<storage, read_write> count: atomic<u32>;
@compute @workgroup_size(2) fn once() { atomicAdd(&count, 1u); }
@compute @workgroup_size(1) fn nothing() {})";
    const auto count = must(device.alloc<std::uint32_t>(1));
    const auto once = must(wgsl::Kernel::compile(device, source, {.entry_point = "once"}));
    must(once.dispatch(device.stream(), {3, 5, 7}, {Binding(count).at(2, 7)}));
    must(once.dispatch(device.stream(), {0}, {Binding(count).at(2, 7)}));
    must(must(wgsl::Kernel::compile(device, source, {.entry_point = "nothing"})).dispatch(device.stream(), {}, {}));
    CHECK(must(count.read()) == Words{2 * 3 * 5 * 7});
    expect_error(wgsl::Kernel::compile(device, source), refused, {"entry point"});
    expect_error(wgsl::Kernel::compile(device, source, {.entry_point = "twice"}), refused, {"twice"});
}

TEST_CASE("subgroups have the size that the device states") {
    const Device device = webgpu_device();
    if (device.info().subgroup_size == 0) SKIP("the adapter has no subgroups");
    const auto kernel = must(wgsl::Kernel::compile(device, R"(enable subgroups;
@group(0) @binding(0) var<storage, read_write> lanes: u32;
@compute @workgroup_size(128) fn main() { lanes = subgroupAdd(1u); })"));
    const auto lanes = must(device.alloc<std::uint32_t>(1));
    must(kernel.dispatch(device.stream(), {}, {lanes}));
    CHECK(must(lanes.read()) == Words{device.info().subgroup_size});
}

TEST_CASE("an error in WGSL has its line and column") {
    const Device device = webgpu_device();
    const auto expect_at = [&](std::string_view source, std::uint32_t line, std::uint32_t column) {
        const Error error = error_of(wgsl::Kernel::compile(device, source, {.name = "blur.wgsl"}));
        INFO(error.message());
        CHECK(error.kind() == refused);
        REQUIRE(error.location());
        CHECK(error.location()->file == "blur.wgsl");
        CHECK(error.location()->line == line);
        CHECK(error.location()->column == column);
        CHECK(error.message().starts_with("blur.wgsl:" + std::to_string(line) + ':' + std::to_string(column)));
    };
    expect_at("@compute @workgroup_size(1)\nfn main() {\n  let x = ;\n}", 3, 11);
    expect_at("@compute @workgroup_size(1)\nfn main() {\n  let x = missing; // wgsl:9:9\n}", 3, 11);
    expect_at("// \xC3\xA9\n// \xC3\xA9\xFF", 2, 5);
    // Well formed, but not valid.
    const Error invalid = error_of(wgsl::Kernel::compile(
        device, "\n@group(0) @binding(0) var<storage> x: u32; @compute @workgroup_size(1) fn main() { x = 1u; }"));
    REQUIRE(invalid.location());
    CHECK(invalid.location()->line == 2);
    expect_error(wgsl::Kernel::compile(device, {}), refused, {"entry point"});
    expect_error(wgsl::Kernel::compile(device, "@compute @workgroup_size(4096) fn main() {}"), refused, {"4096"});
    expect_error(wgsl::Kernel::compile(must(Device::open("cpu")), scale_source), ErrorKind::unsupported, {"webgpu"});
}

TEST_CASE("wrong bindings are errors, and spoil no other work") {
    const Device device = webgpu_device();
    const Stream stream = device.stream();
    const auto scale = must(wgsl::Kernel::compile(device, scale_source, {.name = "scale"}));
    const auto input = must(device.upload(Words{1, 2, 3}));
    const auto output = must(device.alloc<std::uint32_t>(3));
    const std::vector<Binding> wrong[] = {
        {},
        {input, output},
        {input, output, line(0, 0), input},
        {output, output, line(0, 0)},
        {input, line(0, 0), line(0, 0)},
        {input, output, Binding::uniform(1U)},
        {input, output, line(0, 0).at(0, 1)},
        {input, output, line(0, 0), Binding(input).at(1, 0)},
        {input, output, line(0, 0), Binding(input).at(0xFFFF'FFFF, 0)},
        {input, output, Binding::uniform(std::array<char, 200'000>{})},
        {input, must(output.slice(0, 0)), line(0, 0)},
        {input, must(must(device.alloc<char>(64)).slice(1, 16)), line(0, 0)},
        {input, Buffer<int>(), line(0, 0)},
        {input, must(must(Device::open("cpu")).alloc<int>(3)), line(0, 0)},
    };
    for (const std::vector<Binding>& bindings : wrong) {
        CAPTURE(&bindings - wrong);
        must(scale.dispatch(stream, {1}, {input, output, line(2, 0)}));
        expect_error(scale.dispatch(stream, {1}, bindings), refused, {"kernel scale"});
        expect_error(stream.record([&] { return scale.dispatch(stream, {1}, bindings); }), refused, {"kernel scale"});
        CHECK(must(output.read()) == Words{2, 4, 6});
    }
    expect_error(scale.dispatch(stream, {1, 0xFFFF'FFFF}, {input, output, line(0, 0)}), refused, {"4294967295"});
    expect_error(scale.dispatch(Stream(), {}, {}), refused, {"stream is empty"});
    expect_error(scale.dispatch(must(Device::open("cpu")).stream(), {}, {}), refused, {"stream is on cpu"});
    expect_error(wgsl::Kernel().dispatch(stream, {}, {}), refused, {"kernel is empty"});
}

TEST_CASE("a recording keeps its WGSL and its values, and many dispatches each keep theirs") {
    const Device device = webgpu_device();
    const Stream stream = must(device.create_stream());
    const auto ping = must(device.upload(Words{1}));
    const auto pong = must(device.alloc<std::uint32_t>(1));
    constexpr std::uint32_t passes = 3000;
    const auto steps = [&]() -> Result<void> {
        const wgsl::Kernel scale = LW_TRY(wgsl::Kernel::compile(device, scale_source));
        for (std::uint32_t pass = 0; pass < passes; ++pass) {
            LW_TRY(
                scale.dispatch(stream, {1}, {pass % 2 == 0 ? ping : pong, pass % 2 == 0 ? pong : ping, line(3, pass)}));
        }
        return {};
    };
    const Recording recording = must(stream.record(steps));
    must(recording.replay());
    must(steps());
    must(recording.replay());
    std::uint32_t expected = 1;
    for (std::uint32_t pass = 0; pass < 3 * passes; ++pass) expected = expected * 3 + pass % passes;
    CHECK(must(ping.read()) == Words{expected});
}

TEST_CASE("work through the native handles takes its place among a stream's") {
    const Device device = webgpu_device();
    const Stream stream = device.stream();
    const auto scale = must(wgsl::Kernel::compile(device, scale_source));
    const auto input = must(device.upload(Words{1, 2}));
    const auto output = must(device.alloc<std::uint32_t>(2));
    for (int pass = 0; pass < 3; ++pass) must(scale.dispatch(stream, {1}, {input, output, line(2, 0)}));

    const raw::WebGpuBuffer last = must(raw::webgpu_handle(must(output.slice(1, 1))));
    const std::uint32_t seven = 7;
    wgpuQueueWriteBuffer(must(raw::webgpu_handle(stream)), last.buffer, last.offset, &seven, last.size);
    CHECK(must(output.read()) == Words{2, 7});
    CHECK(must(raw::webgpu_handle(scale)) != nullptr);

    wgpuQueueWriteBuffer(must(raw::webgpu_handle(device)).queue, last.buffer, 4096, &seven, sizeof seven);
    expect_error(stream.wait(), refused, {"native handles"});
    must(stream.wait());
    expect_error(raw::webgpu_handle(must(Device::open("cpu"))), ErrorKind::unsupported, {"cpu is not"});
}

TEST_CASE("a manifest is read as it was written, and a damaged one is refused") {
    using namespace wgsl_interface;
    Manifest manifest{.argument_bytes = 72, .reports_faults = true, .uses_subgroups = true};
    for (std::uint32_t index = 0; index < accessor_count; ++index)
        manifest.use(56 - index % 3 * 16, static_cast<Accessor>(index));
    CHECK(must(read_manifest(write_manifest(manifest) + "fn main() {}")) == manifest);
    expect_error(read_manifest("fn main() {}"), ErrorKind::bad_data, {"lacks its manifest"});
    expect_error(read_manifest(write_manifest(manifest) + "// lanewise: view 8 peek"), ErrorKind::bad_data, {"peek"});
}

TEST_CASE("a binding's element suits every view that shares it") {
    using namespace wgsl_interface;
    const Device device = webgpu_device();
    const auto [other, element] = GENERATE(
        Catch::Generators::table<Accessor, std::string_view>({{Accessor::load, "array<vec4<u32>>"},
                                                              {Accessor::store, "array<u32>"},
                                                              {Accessor::compare_exchange, "array<atomic<u32>>"}}));
    Manifest manifest{.argument_bytes = 48};
    manifest.use(16, Accessor::load4);
    manifest.use(16, Accessor::store4);
    manifest.use(32, Accessor::load);
    manifest.use(32, other);
    const std::string module = whole_module(
        "@compute @workgroup_size(1) fn main() { view16_store4(1u, view16_load4(0u).wzyx + view32_load(argument(5u))); "
        "}",
        manifest, {{0, 0}, {true}}, Dialect::naga);
    CHECK(module.contains(element));
    const auto values = must(device.upload(Words{1, 2, 30, 4, 0, 0, 0, 0}));
    const Binding arguments = Binding::uniform(std::array<std::uint32_t, 12>{0, 0, 0, 0, 0, 2});
    must(must(wgsl::Kernel::compile(device, module))
             .dispatch(device.stream(), {}, {arguments, Binding(values).at(0, first_view_binding)}));
    CHECK(must(values.read()) == Words{1, 2, 30, 4, 34, 60, 32, 31});
}

TEST_CASE("any views get bindings that WebGPU's rules on aliasing allow") {
    constexpr std::size_t most_bytes = 4096;
    const webgpu::GpuBuffer buffers[] = {{.bytes = 5}, {.bytes = 1024}, {.bytes = 4090}, {.bytes = 20'000}};
    std::seed_seq seed{1};
    std::mt19937 random(seed);
    for (int trial = 0; trial < 3000; ++trial) {
        CAPTURE(trial);
        std::vector<webgpu::ViewRange> views(random() % 8);
        for (webgpu::ViewRange& view : views) {
            const webgpu::GpuBuffer& buffer = buffers[random() % std::size(buffers)];
            const std::size_t offset = random() % (buffer.bytes + 1);
            view = {{&buffer, offset},
                    random() % (std::min<std::size_t>(buffer.bytes - offset, 900) + 1),
                    random() % 3 == 0};
        }
        const auto [pattern, windows] = webgpu::lay_out_views(views, 3, most_bytes);
        bool valid = true;
        for (std::size_t index = 0; index < views.size(); ++index) {
            const webgpu::ViewRange& view = views[index];
            const webgpu::Window& own = windows[pattern.binding_of_view[index]];
            valid &= own.buffer == view.start.buffer && own.begin % 256 == 0 && own.end % 16 == 0 && own.bytes() > 0;
            valid &= own.begin <= view.start.offset && view.start.offset + view.bytes <= own.end;
            valid &= own.end <= own.buffer->capacity();
            for (std::size_t other = 0; other < windows.size(); ++other) {
                if (windows[other].buffer != own.buffer) continue;
                const bool apart = windows[other].end <= own.begin || own.end <= windows[other].begin;
                if (view.written) valid &= pattern.writable[other] && (&windows[other] == &own || apart);
                // Beyond the limit, only a buffer that is larger than a binding has two.
                if (windows.size() > 3 && &windows[other] != &own) valid &= own.buffer->bytes > most_bytes;
            }
        }
        REQUIRE(valid);
    }
}

}  // namespace
}  // namespace lanewise::test
