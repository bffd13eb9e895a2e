// PTX both ways, and interoperation, on a real GPU. Each case is skipped without one, or without the tool that it
// needs.

#include <lanewise/cuda.hpp>
#include <lanewise/raw/cuda.hpp>

#include "exported_code.hpp"
#include "message/message.hpp"
#include "ptx_module.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/expect_error.hpp"
#include "support/devices.hpp"
#include "support/temporary_folder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace lanewise::test {
namespace {

using cuda::Function;
using cuda::Module;
using Floats = std::vector<float>;

Device gpu() {
    for (const Device& device : devices_under_test()) {
        if (device.info().kind == DeviceKind::cuda) return device;
    }
    SKIP("no NVIDIA GPU is under test");
    std::unreachable();
}

/// A folder to run other makers' tools in.
class Workshop {
public:
    void write(const char* name, std::string_view contents) const { folder_.write(name, contents); }
    [[nodiscard]] std::string path(const char* name) const { return folder_ / name; }

    /// Whether it succeeds. `log()` then has its output.
    [[nodiscard]] bool run(const std::string& command) const {
        ::setenv("WORKSHOP", path("").c_str(), 1);
        // NOLINTNEXTLINE(bugprone-command-processor): the commands are this file's own.
        return std::system(("cd \"$WORKSHOP\" && PATH=$PATH:/usr/local/cuda/bin " + command + " >log 2>&1").c_str()) ==
               0;
    }
    [[nodiscard]] std::string log() const { return read_file(path("log")); }
    void must_run(const std::string& command) const {
        if (!run(command)) FAIL(command << '\n' << log());
    }

private:
    TemporaryFolder folder_;
};

void check_adds(const Device& device, const Function& add) {
    const Stream stream = must(device.create_stream());
    const auto a = must(device.upload(Floats{1, 2, 3, 4}));
    const auto b = must(device.upload(Floats{10, 20, 30, 40}));
    const auto sum = must(device.alloc<float>(4));
    must(add.launch(stream, {{1}, {32}}, a, b, sum, 4));
    CHECK(must(sum.read()) == Floats{11, 22, 33, 44});

    const Recording again = must(stream.record([&] { return add.launch(stream, {{2}, {2}}, a, sum, sum, 4); }));
    must(again.replay());
    must(again.replay());
    CHECK(must(sum.read()) == Floats{13, 26, 39, 52});
    expect_error(add.launch(stream, {{1}, {32}}, a, b, sum, sum.size()), ErrorKind::invalid_argument, {"argument 4"});
}

TEST_CASE("PTX and a cubin that nvcc made run through the loader") {
    const Device device = gpu();
    const Workshop workshop;
    if (!workshop.run("nvcc --version")) SKIP("there is no nvcc");
    workshop.write("add.cu", R"(
        __global__ void add(const float* a, const float* b, float* sum, int n) {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) sum[i] = a[i] + b[i];
        }
        struct Range { char tag; double last; };
        template <class T> __global__ void through_shared(T* out, Range range) {
            extern __shared__ char memory[];
            T* far = reinterpret_cast<T*>(memory + 60000);
            if (threadIdx.x == 1) *far = range.tag + range.last;
            __syncthreads();
            if (threadIdx.x == 0) *out = *far;
        }
        template __global__ void through_shared<float>(float*, Range);
    )");
    const std::string form = GENERATE("ptx", "cubin");
    CAPTURE(form);
    workshop.must_run(text("nvcc -{} -arch=sm_{} add.cu -o code", form, device.info().compute_capability));
    const Result<Module> loaded = Module::load_file(device, workshop.path("code"));
    if (!loaded && loaded.error().message().contains("update the driver")) SKIP(loaded.error().message());
    const Module module = must(loaded);
    check_adds(device, must(module.function("add")));

    struct Range {
        char tag;
        double last;
    };
    const auto out = must(device.alloc<float>(1));
    must(must(module.function("through_shared")).launch(device.stream(), {{1}, {2}, 64'000}, out, Range{3, 0.5}));
    CHECK(must(out.read()) == Floats{3.5});
}

TEST_CASE("exported PTX runs through CuPy, where a failed check is a device assertion", "[provokes]") {
    gpu();
    const Workshop workshop;
    if (!workshop.run("python3 -c 'import cupy'")) SKIP("python3 has no CuPy");
    workshop.write("add.ptx", exported_add_ptx);
    workshop.write("kernels.ptx", exported_kernels_ptx);
    workshop.write("host.py", R"(
import cupy, numpy
a, b, total = (cupy.asarray(numpy.float32(values)) for values in ([1, 2, 3, 4], [10, 20, 30, 40], [0] * 4))
cupy.RawModule(path="add.ptx").get_function("add")((1,), (32,), (a, b, total, numpy.int32(4)))
print(total.get().tolist(), flush=True)
cupy.RawModule(path="kernels.ptx").get_function("pick")((1,), (1,), (a, numpy.uint64(4), numpy.int32(4), total))
cupy.cuda.Device().synchronize()
)");
    const bool succeeded = workshop.run("python3 host.py");
    const std::string log = workshop.log();
    INFO(log);
    CHECK(log.contains("[11.0, 22.0, 33.0, 44.0]"));
    CHECK(!succeeded);
    CHECK(log.contains("exported_kernels.cpp:"));
    CHECK(log.contains("an index is out of range"));
}

TEST_CASE("exported kernels know their place, and take every kind of parameter") {
    const Device device = gpu();
    const Stream stream = device.stream();
    check_adds(device, must(must(Module::load(device, exported_add_ptx)).function("add")));
    const Module module = must(Module::load(device, exported_kernels_ptx));
    const auto launch = [&](const char* name, const cuda::Shape& shape, const auto&... arguments) {
        must(must(module.function(name)).launch(stream, shape, arguments...));
    };
    launch("nothing", {});

    std::vector<std::uint32_t> places;
    for (std::uint32_t block = 0; block < 2 * 3 * 4; ++block) {
        for (std::uint32_t thread = 0; thread < 5 * 6 * 7; ++thread) {
            places.push_back((block / 6 * 100 + block / 2 % 3 * 10 + block % 2) * 1000 + thread / 30 * 100 +
                             thread / 5 % 6 * 10 + thread % 5);
        }
    }
    const auto digits = must(device.alloc<std::uint32_t>(places.size()));
    launch("place", {{2, 3, 4}, {5, 6, 7}}, digits);
    CHECK(must(digits.read()) == places);

    struct Mixed {
        float scale;
        std::array<std::int16_t, 5> table;
        double shift;
    };
    const auto echoed = must(device.alloc<double>(10));
    launch("echo", {}, echoed, true, std::int8_t{-2}, std::uint16_t{60'003}, -4, std::int64_t{1} << 40, 0.5F, 0.1,
           Mixed{7, {0, 0, 0, -8, 0}, 9});
    CHECK(must(echoed.read()) == std::vector<double>{1, -2, 60'003, -4, 0x1p40, 0.5, 0.1, 7, -8, 9});

    std::vector<double> numbers(4 * 64);
    std::iota(numbers.begin(), numbers.end(), 0);
    const auto values = must(device.upload(numbers));
    launch("reverse_f64", {{2, 2}, {8, 4, 2}}, values);
    for (auto block = numbers.begin(); block != numbers.end(); block += 64) std::reverse(block, block + 64);
    CHECK(must(values.read()) == numbers);

    const auto angles = must(device.upload(Floats{0.5F, 1, 1.5F, 2}));
    const auto address = [](const auto& buffer) {
        return reinterpret_cast<std::uintptr_t>(must(raw::cuda_handle(buffer)));
    };
    const auto starts = must(device.upload(std::array{address(must(angles.slice(2, 2))), address(angles)}));
    const auto sines = must(device.alloc<float>(4));
    launch("sines", {{1}, {2, 2}}, std::array{address(starts), address(sines)});
    CHECK(std::abs(must(sines.read())[1] - std::sin(2.0)) < 1e-6);

    std::array<float, 1250> many{};
    many.back() = 6;
    launch("last_of", {}, many, sines);
    CHECK(must(sines.read())[0] == 6);
}

TEST_CASE("the driver's own log explains PTX that does not load", "[provokes]") {
    expect_error(Module::load(gpu(), ptx_module(".entry f() {\nfrobnicate;\n}"), "bad.ptx"), ErrorKind::driver,
                 {"bad.ptx:5: ", "frobnicate"});
    expect_error(Module::load(gpu(), ptx_module(".entry f() { ret; }", "99.0")), ErrorKind::unsupported,
                 {"PTX 99.0", "update the driver"});
}

TEST_CASE("host memory is not adopted", "[provokes]") {
    float on_host = 0;
    expect_error(raw::adopt_cuda_memory(gpu(), &on_host, 1), ErrorKind::invalid_argument, {"not in a GPU's memory"});
}

TEST_CASE("memory and streams that the driver API made are adopted, in order with its work") {
    const Device device = gpu();
    const cuda::Api& api = *cuda::driver();
    const auto succeeds = [](cuda::Status status) { REQUIRE(status == cuda::Status::success); };
    must(raw::cuda_handle(device));
    constexpr std::size_t count = 16 << 20;
    cuda::Address block = 0;
    succeeds(api.cuMemAlloc_v2(&block, count * sizeof(float)));
    auto* first = reinterpret_cast<float*>(block);
    cuda::StreamHandle handle = nullptr;
    if (GENERATE(true, false)) succeeds(api.cuStreamCreate(&handle, cuda::stream_non_blocking));

    expect_error(raw::adopt_cuda_memory(device, first + 1, count), ErrorKind::invalid_argument, {"allocation ends"});
    int releases = 0;
    {
        const Stream stream =
            must(raw::adopt_cuda_stream(device, reinterpret_cast<CUstream_st*>(handle), [&] { ++releases; }));
        const auto buffer = must(raw::adopt_cuda_memory(device, first, count, [&] { ++releases; }));
        const auto end = must(buffer.slice(count - 1, 1));
        // Long enough that a read which did not wait would see an earlier value.
        for (int value = 1; value <= 64; ++value)
            succeeds(api.cuMemsetD8Async(block, value, count * sizeof(float), handle));
        const auto filled = std::bit_cast<float>(0x4040'4040);
        CHECK(must(end.read()) == Floats{filled});

        const Function add = must(must(Module::load(device, exported_add_ptx)).function("add"));
        must(add.launch(stream, {}, buffer, end, end, 1));
        CHECK(must(end.read()) == Floats{2 * filled});
    }
    must(device.wait());
    CHECK(releases == 2);
    succeeds(api.cuMemFree_v2(block));
    if (handle != nullptr) succeeds(api.cuStreamDestroy_v2(handle));
}

}  // namespace
}  // namespace lanewise::test
