// The CUDA back end against a mock driver: what a real GPU cannot be made to do, and what it would not show.

#include <lanewise/lanewise.hpp>

#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/program.hpp"
#include "runtime/expect_error.hpp"
#include "runtime/mock_kernel.hpp"
#include "support/outcome.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <numeric>
#include <thread>

namespace lanewise::test {
namespace {

using detail::KernelImage;
using detail::KernelInfo;
using Words = std::vector<std::uint32_t>;
using Trace = std::vector<std::string>;

struct OnMock {
    explicit OnMock(int driver_version = 13000) : card(new_card(driver_version)) {}
    OnMock(const OnMock&) = delete;
    OnMock& operator=(const OnMock&) = delete;
    // NOLINTNEXTLINE(readability-container-size-empty): a failed comparison prints the misuses.
    ~OnMock() { CHECK(card.misuses == Trace{}); }

    MockCard& card;
    Device device = card.open();
    Stream stream = device.stream();
    Buffer<std::uint32_t> words = must(device.alloc<std::uint32_t>(2));
    const KernelInfo& add = kernel_of({ptx(75)});
    const KernelInfo& overlapping = kernel_of({ptx(90, "ptx", detail::image_overlaps_previous)});
};

TEST_CASE_METHOD(OnMock, "a card is described, and one that is absent is an error") {
    const DeviceInfo& info = device.info();
    CHECK(info.model == "Mock GPU");
    CHECK(info.kind == DeviceKind::cuda);
    CHECK(info.compute_units == 132);
    CHECK(info.compute_capability == 90);
    CHECK(info.memory_bytes == card.memory_bytes);
    CHECK(must(device.free_memory()) == card.memory_bytes - 8);
    CHECK(Device::list().front().name == "cuda:0");
    // Only software adapters come after the CPU.
    const std::vector<DeviceInfo> devices = Device::list();
    const auto first_software = std::ranges::find_if(devices, &DeviceInfo::is_software);
    REQUIRE(first_software != devices.end());
    CHECK(first_software->name == "cpu");
    CHECK(std::all_of(first_software, devices.end(), [](const DeviceInfo& later) { return later.is_software; }));
    expect_error(Device::open("cuda:999"), ErrorKind::not_found, {"there is no cuda:999"});
}

TEST_CASE("a driver that is too old, or that does not start, says so") {
    new_card(11020);
    static cuda::Status start{};
    static std::string_view absent;
    const auto find = [](void*, const char* symbol) -> void* {
        const std::string_view name = symbol;
        if (name == "cuDriverGetVersion") return reinterpret_cast<void*>(mock_api().cuDriverGetVersion);
        if (name == "cuGetErrorName") return reinterpret_cast<void*>(mock_api().cuGetErrorName);
        if (name == "cuGetErrorString") return reinterpret_cast<void*>(mock_api().cuGetErrorString);
        return name == absent ? nullptr : reinterpret_cast<void*>(+[](unsigned) { return start; });
    };
    absent = "cuGraphInstantiateWithFlags";
    expect_error(cuda::bind_driver(find, nullptr), ErrorKind::unsupported, {"11.2", "11.4", "update the driver"});
    absent = "cuLaunchKernelEx";
    CHECK(must(cuda::bind_driver(find, nullptr)).cuLaunchKernelEx == nullptr);
    start = cuda::Status::no_device;
    expect_error(cuda::bind_driver(find, nullptr), ErrorKind::not_found, {"sees no GPU"});
    start = cuda::Status{803};
    expect_error(cuda::bind_driver(find, nullptr), ErrorKind::driver, {"CUDA_ERROR_OTHER", "nvidia-smi"});
}

TEST_CASE("the best image that the card can run is loaded, once, at the first launch") {
    const auto [capability, expected] = GENERATE(
        table<int, std::string>({{75, "sm_75"}, {89, "sm_80"}, {90, "sm_90a"}, {100, "sm_90"}, {120, "sm_90"}}));
    MockCard& card = new_card();
    card.capability = capability;
    const Device device = card.open();
    const KernelInfo& kernel = kernel_of({ptx(80, "sm_80"),
                                          ptx(90, "sm_90a", detail::image_exact_architecture),
                                          ptx(90, "sm_90"),
                                          ptx(75, "sm_75"),
                                          {.kind = detail::ImageKind::cpu}});
    const auto words = must(device.alloc<std::uint32_t>(1));
    CHECK(card.loaded.empty());
    must(launch(device, kernel, words));
    must(launch(device, kernel, words));
    CHECK(card.loaded == Trace{expected});
    CHECK(must(words.read()) == Words{2});
}

TEST_CASE_METHOD(OnMock, "a kernel that cannot run here gives the reason") {
    expect_error(launch(device, kernel_of({ptx(100)}), words), ErrorKind::unsupported,
                 {"blur", "no target", "Mock GPU"});

    KernelImage refused = ptx(75, nullptr);
    refused.refusal = "it is built for avx2 alone";
    expect_error(launch(device, kernel_of({refused}), words), ErrorKind::unsupported, {"blur", refused.refusal});
    must(launch(device, kernel_of({refused, ptx(80)}), words));

    KernelInfo& stale = kernel_of({ptx(75)});
    stale.version = detail::abi_version + 1;
    stale.name = nullptr;
    expect_error(launch(device, stale, words), ErrorKind::unsupported, {"version", "rebuild"});
}

TEST_CASE("a driver older than the PTX gives both versions and the remedy") {
    const OnMock mock(12020);
    mock.card.load_status = GENERATE(cuda::Status::unsupported_ptx_version, cuda::Status::invalid_ptx);
    expect_error(launch(mock.device, mock.add, mock.words), ErrorKind::unsupported,
                 {"PTX 8.4", "CUDA 12.4", "CUDA 12.2", "update the driver"});
}

TEST_CASE("each PTX version is matched with its CUDA release") {
    // From the release history in the PTX ISA's notes.
    const auto [version, release] = GENERATE(table<std::uint32_t, std::string>({{63, "10.0"},
                                                                                {65, "10.2"},
                                                                                {70, "11.0"},
                                                                                {78, "11.8"},
                                                                                {80, "12.0"},
                                                                                {85, "12.5"},
                                                                                {87, "12.8"},
                                                                                {90, "13.0"}}));
    CHECK(cuda::release_name(cuda::release_for_ptx(version)) == release);
}

TEST_CASE_METHOD(OnMock, "PTX that the driver rejects gives its log, and the device still works") {
    card.load_status = cuda::Status::invalid_ptx;
    card.compiler_log = "line 7: unknown modifier";
    expect_error(launch(device, add, words), ErrorKind::driver, {"blur", card.compiler_log});
    card.load_status = cuda::Status::success;
    must(launch(device, add, words));
    CHECK(must(words.read()) == Words{1, 1});
}

TEST_CASE_METHOD(OnMock, "shared memory beyond 48 KiB is asked for, up to the card's limit") {
    KernelImage image = ptx(75);
    image.memory_bytes = 227 << 10;
    must(launch(device, kernel_of({image}), words));
    image.memory_bytes += 1;
    expect_error(launch(device, kernel_of({image}), words), ErrorKind::unsupported, {"232449", "232448"});
}

TEST_CASE_METHOD(OnMock, "the grid covers the count") {
    card.trace.clear();
    for (const std::uint64_t count : {0U, 1U, 1024U, 1025U, 0xFFFF'FFFFU}) must(launch(device, add, words, 1, count));
    must(launch(device, kernel_of({ptx(75)}), words, 1, 7, 256));
    CHECK(card.trace == Trace{"launch 1x256", "launch 1x256", "launch 2x256", "launch 4194304x256", "launch 7x256"});
    expect_error(launch(device, kernel_of({ptx(75)}), words, 1, 1U << 31, 1), ErrorKind::unsupported,
                 {"larger groups"});
}

TEST_CASE_METHOD(OnMock, "a launch overlaps only a launch, and nothing is put between two") {
    auto passing = must(device.alloc<std::uint32_t>(2));
    const Recording recording = must(stream.record([&] { return launch(device, add, words); }));
    card.trace.clear();
    must(launch(device, overlapping, passing));
    passing = {};
    must(launch(device, overlapping, words));
    must(launch(device, add, words));
    must(launch(device, kernel_of({ptx(80, "ptx", detail::image_overlaps_previous)}), words));
    must(recording.replay());
    must(launch(device, overlapping, words));
    CHECK(card.trace ==
          Trace{"launch 1x256", "launch 1x256 overlapped", "launch 1x256", "launch 1x256", "graph", "launch 1x256"});
    CHECK(must(words.read()) == Words{5, 5});
}

TEST_CASE("a recording is one uploaded graph, with overlap where the driver can capture it") {
    const int driver = GENERATE(12020, 12030);
    const OnMock mock(driver);
    const auto pinned = must(mock.device.alloc_pinned<std::uint32_t>(2));
    mock.card.trace.clear();
    const Recording recording = must(mock.stream.record([&]() -> Result<void> {
        LW_TRY(launch(mock.device, mock.overlapping, mock.words));
        LW_TRY(launch(mock.device, mock.overlapping, mock.words));
        LW_TRY(mock.stream.copy(pinned, mock.words));
        return launch(mock.device, mock.overlapping, mock.words);
    }));
    must(recording.replay());
    must(recording.replay());
    const std::string plain = "captured launch 1x256";
    CHECK(mock.card.trace == Trace{plain, driver < 12030 ? plain : plain + " overlapped", "captured copy", plain,
                                   "upload", "graph", "graph"});
    CHECK(must(mock.words.read()) == Words{6, 6});
    CHECK(pinned.span()[1] == 5);
}

TEST_CASE_METHOD(OnMock, "a fault word is turned into a source location") {
    const KernelInfo& fault = kernel_of({ptx(75)}, "fault");
    must(launch(device, add, words));
    must(launch(device, fault, words, 1));
    CHECK(error_of(device.wait()).message().starts_with("blur.cpp:14:22: an index is out of range, in kernel blur"));
    must(device.wait());
    must(launch(device, fault, words, 2));
    expect_error(device.wait(), ErrorKind::kernel_fault, {"overwrote"});
}

TEST_CASE_METHOD(OnMock, "a sticky error loses the device, and every later call says so") {
    const Recording recording = must(stream.record([&] { return launch(device, add, words); }));
    const auto other = must(device.alloc<std::uint32_t>(2));
    const Event event = must(stream.mark());
    const auto expect_lost = [](const auto& result) {
        expect_error(result, ErrorKind::device_lost, {"is lost", "CUDA_ERROR_ILLEGAL_ADDRESS", "restart"});
    };
    card.sticky = cuda::Status::illegal_address;
    expect_lost(device.wait());
    card.sticky = cuda::Status::success;

    expect_lost(device.wait());
    expect_lost(device.alloc<int>(1));
    expect_lost(device.alloc_pinned<int>(1));
    expect_lost(device.free_memory());
    expect_lost(device.create_stream());
    expect_lost(Device::open(device.info().name));
    expect_lost(launch(device, add, words));
    expect_lost(words.read());
    expect_lost(words.read_async().await_resume());
    expect_lost(stream.copy(words, other));
    expect_lost(stream.write(words, Words{1}));
    expect_lost(stream.mark());
    expect_lost(stream.wait_for(event));
    expect_lost(stream.record([] { return Result<void>(); }));
    expect_lost(recording.replay());
    expect_lost(event.wait());
    expect_lost(event.seconds_since(event));
    CHECK(event.done());
    CHECK(must(must(new_card().open().upload(Words{7})).read()) == Words{7});
}

TEST_CASE_METHOD(OnMock, "dropped memory outlives its work, and then comes back") {
    // Less than the runtime lets pile up, so only the retry after running out frees it.
    const std::size_t small = card.memory_bytes / 16 / 4;
    must(launch(device, add, must(device.alloc<std::uint32_t>(small))));
    CHECK(card.device_blocks.size() == 2);
    CHECK(must(device.alloc<std::byte>(card.memory_bytes - 8)).size() == card.memory_bytes - 8);
    expect_error(device.alloc<std::byte>(card.memory_bytes), ErrorKind::out_of_memory, {"268435456", "255 MiB"});

    for (int pass = 0; pass < 20; ++pass) {
        must(launch(device, add, must(device.alloc<std::uint32_t>(small))));
        CHECK(card.device_blocks.size() <= 4);
    }
    {
        const auto replayed = must(device.alloc<std::uint32_t>(1));
        must(must(stream.record([&] { return launch(device, add, replayed); })).replay());
    }
    must(device.trim());
    CHECK(card.device_blocks.size() == 1);
}

TEST_CASE_METHOD(OnMock, "writes are staged, and a block is not reused before it has drained") {
    Words values(11'000'003);
    std::iota(values.begin(), values.end(), 0);
    const auto large = must(device.alloc<std::uint32_t>(values.size()));
    must(stream.write(words, Words{3, 4}));
    must(stream.write(large, values));
    must(stream.write(words, Words{5}));
    CHECK(must(words.read()) == Words{5, 4});
    CHECK((must(large.read()) == values));
}

TEST_CASE_METHOD(OnMock, "streams, events and graphs go back to the driver") {
    const int before = card.live_objects;
    for (int pass = 0; pass < 50; ++pass) {
        const Stream passing = must(device.create_stream());
        const auto other = must(device.alloc<std::uint32_t>(2));
        const Event start = must(passing.mark());
        must(must(passing.record([&] { return passing.copy(words, other); })).replay());
        CHECK(must(must(passing.mark()).seconds_since(start)) == 0.25);
    }
    CHECK(card.live_objects <= before + 4);
    words = {};
    must(device.wait());
    CHECK(card.live_objects == before);
}

TEST_CASE_METHOD(OnMock, "the context follows the call, on any thread") {
    const OnMock second;
    must(launch(device, add, words));
    must(launch(second.device, add, second.words, 2));
    Result<Words> read;
    std::jthread([&] { read = words.read(); }).join();
    CHECK(must(read) == Words{1, 1});
    CHECK(must(second.words.read()) == Words{2, 2});
}

TEST_CASE_METHOD(OnMock, "what belongs to another device is refused") {
    const Device cpu = must(Device::open("cpu"));
    const auto foreign = must(cpu.alloc<std::uint32_t>(2));
    const Event event = must(cpu.stream().mark());
    const auto expect_refused = [&](const auto& result) {
        expect_error(result, ErrorKind::invalid_argument, {"cpu", device.info().name});
    };
    expect_refused(launch(device, add, foreign));
    expect_refused(stream.copy(foreign, must(cpu.alloc<std::uint32_t>(2))));
    expect_refused(stream.copy(must(cpu.alloc_pinned<std::uint32_t>(2)), words));
    expect_refused(stream.write(foreign, Words{1}));
    expect_refused(stream.wait_for(event));
    expect_refused(must(stream.mark()).seconds_since(event));
}

}  // namespace
}  // namespace lanewise::test
