// `lanewise bench launch`: what a launch costs the host, beside a bare cuLaunchKernel of the very same kernel.

#include "cli/command.hpp"
#include "cli/stopwatch.hpp"
#include "message/message.hpp"
#include "runtime/cuda/driver.hpp"

#include <lanewise/cuda.hpp>
#include <lanewise/lanewise.hpp>
#include <lanewise/raw/cuda.hpp>

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <memory>

namespace lanewise::cli {

namespace {

constexpr std::uint32_t elements = 32;
/// Too few to fill the driver's queue, which would time the GPU in place of the host.
constexpr int launches_per_batch = 200;
constexpr int warm_up_rounds = 10;
constexpr int timed_rounds = 201;

void accumulate(Index i, Slice<const float> a, Slice<const float> b, Disjoint<float> sum, float scale) {
    sum[i] += scale * (a[i] + b[i]);
}

constexpr std::string_view accumulate_in_ptx = R"(.version 6.3
.target sm_75
.address_size 64
.visible .entry accumulate(.param .u64 a, .param .u64 b, .param .u64 sum, .param .f32 scale) {
    .reg .b32 %i;
    .reg .b64 %a, %b, %sum;
    .reg .f32 %x, %y, %total, %scale;
    mov.u32 %i, %tid.x;
    ld.param.u64 %a, [a];
    ld.param.u64 %b, [b];
    ld.param.u64 %sum, [sum];
    ld.param.f32 %scale, [scale];
    mad.wide.u32 %a, %i, 4, %a;
    mad.wide.u32 %b, %i, 4, %b;
    mad.wide.u32 %sum, %i, 4, %sum;
    ld.global.f32 %x, [%a];
    ld.global.f32 %y, [%b];
    ld.global.f32 %total, [%sum];
    add.f32 %x, %x, %y;
    fma.rn.f32 %total, %scale, %x, %total;
    st.global.f32 [%sum], %total;
    ret;
})";

/// The driver's call behind a launch, read back from a graph that captured it.
class BareLaunch {
public:
    template <class Launch>
    static Result<BareLaunch> capture(const Stream& stream, const Launch& launch) {
        BareLaunch bare(*cuda::driver(), reinterpret_cast<cuda::StreamHandle>(LW_TRY(raw::cuda_handle(stream))));
        LW_TRY(bare.check(bare.api_.cuStreamBeginCapture_v2(bare.stream_, cuda::CaptureMode::relaxed)));
        const Result<void> launched = launch();
        cuda::GraphHandle graph = nullptr;
        LW_TRY(bare.check(bare.api_.cuStreamEndCapture(bare.stream_, &graph)));
        bare.graph_.reset(graph, bare.api_.cuGraphDestroy);
        LW_TRY(launched);
        LW_TRY(bare.read_only_node());
        return bare;
    }

    Result<void> operator()() const {
        return check(api_.cuLaunchKernel(node_.function, node_.grid.x, node_.grid.y, node_.grid.z, node_.block.x,
                                         node_.block.y, node_.block.z, node_.shared_bytes, stream_, node_.parameters,
                                         node_.parameters != nullptr ? nullptr : node_.extra));
    }

private:
    /// CUDA_KERNEL_NODE_PARAMS_v1. Its parameters belong to the graph.
    struct KernelNode {
        cuda::FunctionHandle function;
        cuda::Dim3 grid;
        cuda::Dim3 block;
        unsigned shared_bytes;
        void** parameters;
        void** extra;
    };

    BareLaunch(const cuda::Api& api, cuda::StreamHandle stream) : api_(api), stream_(stream) {}

    [[nodiscard]] Result<void> check(cuda::Status status) const {
        if (status == cuda::Status::success) return {};
        return failure(ErrorKind::driver, "the bare launch failed: {}", cuda::describe(api_, status));
    }

    Result<void> read_only_node() {
        void* library = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
        const auto get_nodes = reinterpret_cast<cuda::Status (*)(cuda::GraphHandle, void**, std::size_t*)>(
            ::dlsym(library, "cuGraphGetNodes"));
        const auto get_parameters =
            reinterpret_cast<cuda::Status (*)(void*, KernelNode*)>(::dlsym(library, "cuGraphKernelNodeGetParams"));
        if (get_nodes == nullptr || get_parameters == nullptr) {
            return failure(ErrorKind::unsupported, "this NVIDIA driver cannot describe a graph");
        }
        void* node = nullptr;
        std::size_t count = 1;
        LW_TRY(check(get_nodes(graph_.get(), &node, &count)));
        return check(get_parameters(node, &node_));
    }

    const cuda::Api& api_;
    cuda::StreamHandle stream_;
    std::shared_ptr<cuda::OpaqueGraph> graph_;
    KernelNode node_{};
};

/// The host's time for each launch of a batch, from an idle stream.
template <class Launch>
Result<double> microseconds_each(const Stream& stream, const Launch& launch) {
    const Stopwatch stopwatch;
    for (int count = 0; count < launches_per_batch; ++count) LW_TRY(launch());
    const double seconds = stopwatch.seconds();
    LW_TRY(stream.wait());
    return seconds * 1e6 / launches_per_batch;
}

double median_after_warm_up(std::vector<double> rounds) {
    std::sort(rounds.begin() + warm_up_rounds, rounds.end());
    return rounds[warm_up_rounds + timed_rounds / 2];
}

/// Prints a line, and returns how many launches ran.
template <class Launch>
Result<int> compare(std::string_view title, const Device& device, const Launch& launch) {
    const Stream stream = device.stream();
    // The first launch loads the kernel, which a capture cannot.
    LW_TRY(launch());
    std::optional<BareLaunch> bare;
    if (device.info().kind == DeviceKind::cuda) bare.emplace(LW_TRY(BareLaunch::capture(stream, launch)));

    std::vector<double> ours;
    std::vector<double> theirs;
    for (int round = 0; round < warm_up_rounds + timed_rounds; ++round) {
        if (bare && round % 2 == 0) theirs.push_back(LW_TRY(microseconds_each(stream, *bare)));
        ours.push_back(LW_TRY(microseconds_each(stream, launch)));
        if (bare && round % 2 == 1) theirs.push_back(LW_TRY(microseconds_each(stream, *bare)));
    }
    const double own = median_after_warm_up(ours);
    std::string line = text("{:<12}{:.3f} us", title, own);
    if (bare) {
        const double floor = median_after_warm_up(theirs);
        line += text(", bare cuLaunchKernel {:.3f} us: {:.3f}x", floor, own / floor);
    }
    std::puts(line.c_str());
    return static_cast<int>(1 + (ours.size() + theirs.size()) * launches_per_batch);
}

Result<void> measure(const std::string& name) {
    const Device device = LW_TRY(Device::open(name));
    const Stream stream = device.stream();
    const Buffer<float> a = LW_TRY(device.upload(std::vector(elements, 0.5F)));
    const Buffer<float> b = LW_TRY(device.upload(std::vector(elements, 1.5F)));
    const Buffer<float> sum = LW_TRY(device.alloc<float>(elements));
    constexpr float scale = 0.5F;  // So that each launch adds one.
    std::puts(text("host time of a launch with three buffers and a float on {} ({}), median of {} batches of {}",
                   device.info().name, device.info().model, timed_rounds, launches_per_batch)
                  .c_str());

    int launches = LW_TRY(
        compare("C++ kernel", device, [&] { return stream.launch(elements, kernel<accumulate>, a, b, sum, scale); }));
    if (device.info().kind == DeviceKind::cuda) {
        const cuda::Function loaded =
            LW_TRY(LW_TRY(cuda::Module::load(device, accumulate_in_ptx)).function("accumulate"));
        launches += LW_TRY(
            compare("loaded PTX", device, [&] { return loaded.launch(stream, {{1}, {elements}}, a, b, sum, scale); }));
    }
    for (const float found : LW_TRY(sum.read())) {
        if (found == static_cast<float>(launches)) continue;
        return failure(ErrorKind::kernel_fault, "{} launches ran, of {}", found, launches);
    }
    return {};
}

}  // namespace

Command bench_launch_command() {
    const auto device = std::make_shared<std::string>();
    return {
        .name = "bench launch",
        .help = "Measure what a launch costs the host, on CUDA beside a bare cuLaunchKernel",
        .options = {{.names = "--device",
                     .help = "cuda[:N], webgpu[:N] or cpu; the best one by default",
                     .value = device.get()}},
        .run = [device] { return measure(*device); },
    };
}

}  // namespace lanewise::cli
