// Loaded modules and other libraries' objects, against the mock driver, which puts work off until it is waited for.

#include <lanewise/cuda.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/raw/cuda.hpp>

#include "exported_code.hpp"
#include "ptx_module.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/expect_error.hpp"
#include "runtime/mock_driver.hpp"
#include "support/temporary_folder.hpp"

#include <cstring>
#include <thread>

namespace lanewise::test {
namespace {

using namespace cuda;
using Bytes = std::vector<std::uint8_t>;

constexpr int static_shared_bytes = 1024;

/// What the driver has been asked, beyond the mock's own trace.
struct Seen {
    MockCard* card = nullptr;
    ContextHandle context = nullptr;
    std::array<unsigned, 7> shape{};
    std::vector<std::size_t> sizes;  ///< Of the parameters, to be set before a launch.
    std::string parameters;
    int unloads = 0;
    int context_queries = 0;
    int shared_limit = 0;
} seen;

ContextHandle current_context() {
    ContextHandle context = nullptr;
    mock_api().cuCtxGetCurrent(&context);
    return context;
}

/// Every kernel writes 7 to the byte that its first parameter points at.
Status launch_kernel(FunctionHandle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                     unsigned block_y, unsigned block_z, unsigned shared_bytes, StreamHandle stream, void** parameters,
                     void**) {
    if (current_context() != seen.context) return Status::invalid_handle;
    seen.shape = {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes};
    seen.parameters.clear();
    for (std::size_t i = 0; i < seen.sizes.size(); ++i)
        seen.parameters.append(static_cast<char*>(parameters[i]), seen.sizes[i]);
    return mock_api().cuMemsetD8Async(*static_cast<Address*>(parameters[0]), 7, 1, stream);
}

Status describe_pointer(unsigned count, PointerAttribute* attributes, void** values, Address address) {
    for (const auto [start, bytes] : seen.card->device_blocks) {
        for (unsigned i = 0; i < count && address >= start && address < start + bytes; ++i) {
            if (attributes[i] == PointerAttribute::memory_type) *static_cast<unsigned*>(values[i]) = memory_type_device;
            if (attributes[i] == PointerAttribute::device_ordinal) *static_cast<int*>(values[i]) = seen.card->ordinal;
            if (attributes[i] == PointerAttribute::range_start) *static_cast<Address*>(values[i]) = start;
            if (attributes[i] == PointerAttribute::range_size) *static_cast<std::size_t*>(values[i]) = bytes;
        }
    }
    return Status::success;
}

MockCard& new_watched_card() {
    MockCard& card = new_card(12040);
    Api api = mock_api();
    api.cuLaunchKernel = launch_kernel;
    api.cuPointerGetAttributes = describe_pointer;
    api.cuCtxGetCurrent = [](ContextHandle* out) {
        ++seen.context_queries;
        return mock_api().cuCtxGetCurrent(out);
    };
    api.cuModuleUnload = [](ModuleHandle module) {
        ++seen.unloads;
        return mock_api().cuModuleUnload(module);
    };
    api.cuFuncGetAttribute = [](int* out, FunctionAttribute attribute, FunctionHandle) {
        *out = attribute == FunctionAttribute::max_threads_per_block ? 512 : static_shared_bytes;
        return Status::success;
    };
    api.cuFuncSetAttribute = [](FunctionHandle, FunctionAttribute, int bytes) {
        seen.shared_limit = bytes;
        return Status::success;
    };
    api.cuStreamGetCtx = [](StreamHandle, ContextHandle* out) {
        *out = seen.context;
        return Status::success;
    };
    replace_driver(api);
    seen = {.card = &card};
    return card;
}

struct OnMock {
    OnMock() { seen.context = reinterpret_cast<ContextHandle>(must(raw::cuda_handle(device)).context); }
    OnMock(const OnMock&) = delete;
    OnMock& operator=(const OnMock&) = delete;
    // NOLINTNEXTLINE(readability-container-size-empty): a failed comparison prints the misuses.
    ~OnMock() { CHECK(card.misuses == std::vector<std::string>{}); }

    /// Its first parameter is an address.
    [[nodiscard]] Function kernel_with(const std::string& parameters, const std::string& directives = "") const {
        const std::string code = ptx_module(".entry f(.param .u64 out" + parameters + ")" + directives + "{ ret; }");
        return must(must(Module::load(device, code)).function("f"));
    }

    /// As another library would.
    static void fill(void* first, std::uint8_t value, CUstream_st* stream) {
        const Status status = mock_api().cuMemsetD8Async(reinterpret_cast<Address>(first), value, 2,
                                                         reinterpret_cast<StreamHandle>(stream));
        REQUIRE(status == Status::success);
    }

    MockCard& card = new_watched_card();
    Device device = card.open();
    Stream stream = device.stream();
    Buffer<std::uint8_t> bytes = must(device.alloc<std::uint8_t>(2));
};

template <class... Values>
std::string bytes_of(const Values&... values) {
    return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

TEST_CASE_METHOD(OnMock, "the driver gets a launch's shape and each argument's bytes") {
    std::array<std::int32_t, 300> table{};
    table.back() = -5;
    const Function f = kernel_with(", .param .s8 a, .param .f64 b, .param .align 4 .b8 c[1200], .param .u64 .ptr d");
    seen.sizes = {8, 1, 8, 1200, 8};
    const auto second = must(bytes.slice(1, 1));
    must(f.launch(stream, {{2, 3, 4}, {5, 6, 7}, 100}, second, std::int8_t{-3}, 2.5, table, nullptr));
    CHECK(seen.shape == std::array{2U, 3U, 4U, 5U, 6U, 7U, 100U});
    CHECK(seen.parameters ==
          bytes_of(must(raw::cuda_handle(bytes)) + 1, std::int8_t{-3}, 2.5, table, std::uint64_t{0}));
    CHECK(must(bytes.read()) == Bytes{0, 7});
}

TEST_CASE_METHOD(OnMock, "arguments are checked against the signature") {
    const auto refused = [](const Result<void>& result, std::initializer_list<std::string_view> phrases) {
        expect_error(result, ErrorKind::invalid_argument, phrases);
    };
    const Function count = kernel_with(", .param .u32 n");
    refused(count.launch(stream, {}, bytes), {"takes 2 arguments, not 1", "(.u64, .u32)"});
    refused(count.launch(stream, {}, bytes, bytes.size()),
            {"argument 2", "integer of 64 bits, but must be an integer of 32"});
    refused(count.launch(stream, {}, bytes, 1.F), {"argument 2", "is a float"});
    refused(count.launch(stream, {}, bytes, bytes), {"argument 2", "is a buffer"});
    refused(count.launch(stream, {}, 1.0, 1), {"argument 1", "is a double, but must be a buffer or"});
    refused(count.launch(stream, {}, Buffer<int>(), 1), {"argument 1", "moved from"});
    refused(count.launch(stream, {}, must(must(Device::open("cpu")).alloc<int>(1)), 1), {"belongs to cpu"});
    refused(kernel_with(", .param .f32 x").launch(stream, {}, bytes, 1), {"must be a float"});
    refused(kernel_with(", .param .f64 x").launch(stream, {}, bytes, bytes), {"must be a double"});
    refused(kernel_with(", .param .b8 x[12]").launch(stream, {}, bytes, std::array<int, 2>{}), {"a value of 12 bytes"});
    const Function aligned = kernel_with(", .param .u64 .ptr .global .align 16 p");
    refused(aligned.launch(stream, {}, bytes, std::size_t{4}), {"must be a buffer;"});
    refused(aligned.launch(stream, {}, bytes, must(bytes.slice(1, 1))), {"multiple of 16 bytes"});
    CHECK(must(bytes.read()) == Bytes{0, 0});

    must(kernel_with(", .param .b32 x, .param .b32 y, .param .u16 z").launch(stream, {}, bytes, 1.F, 1, half()));
    const Function pick = must(must(Module::load(device, exported_kernels_cubin)).function("pick"));
    refused(pick.launch(stream, {}, bytes, 1, 1, bytes), {"argument 2", "(8 bytes, 8 bytes, 4 bytes, 8 bytes)"});
    must(pick.launch(stream, {}, bytes, bytes.size(), 1, bytes));
}

TEST_CASE_METHOD(OnMock, "shapes are checked, and large shared memory is asked for") {
    const Function f = kernel_with("");
    const auto kind = ErrorKind::invalid_argument;
    expect_error(f.launch(stream, {{1, 65'536}}, bytes), kind, {"a grid of 1 by 65536 by 1", "65535"});
    expect_error(f.launch(stream, {{1}, {32, 32}}, bytes), kind, {"1 to 512 threads"});
    expect_error(f.launch(stream, {{1}, {0}}, bytes), kind, {"blocks of 0 by 1 by 1"});
    expect_error(f.launch(stream, {{1}, {65'536, 65'536}}, bytes), kind, {"blocks of 65536"});
    expect_error(kernel_with("", ".reqntid 128").launch(stream, {{1}, {64}}, bytes), kind,
                 {"needs blocks of 128 by 1"});
    expect_error(f.launch(stream, {{1}, {1}, 227 << 10}, bytes), ErrorKind::unsupported, {"beside its own 1024"});
    must(f.launch(stream, {{0}}, bytes));
    CHECK(must(bytes.read()) == Bytes{0, 0});

    must(f.launch(stream, {{1}, {1}, (48 << 10) - static_shared_bytes}, bytes));
    CHECK(seen.shared_limit == 0);
    must(f.launch(stream, {{1}, {1}, 48 << 10}, bytes));
    CHECK(seen.shared_limit == 48 << 10);
}

TEST_CASE_METHOD(OnMock, "a load error has the driver's log, or says which release or architecture is needed") {
    card.load_status = Status::invalid_ptx;
    card.compiler_log = "ptxas application ptx input, line 12; error   : Unknown symbol 'x'";
    const Result<Module> broken = Module::load(device, ptx_module(""), "blur.ptx");
    expect_error(broken, ErrorKind::driver, {"blur.ptx:12: ", "Unknown symbol 'x'"});
    CHECK(broken.error().location().value().line == 12);
    expect_error(Module::load(device, ptx_module("", "7.8", "sm_100a")), ErrorKind::unsupported,
                 {"sm_100a", "is sm_90"});
    card.load_status = Status::unsupported_ptx_version;
    expect_error(Module::load(device, ptx_module("", "9.0")), ErrorKind::unsupported,
                 {"PTX 9.0", "CUDA 13.0", "serves CUDA 12.4", "update the driver"});
}

TEST_CASE_METHOD(OnMock, "a module loads from a file, and other devices and empty handles are refused") {
    const TemporaryFolder folder;
    const std::string path = folder / "add.ptx";
    expect_error(Module::load_file(device, path), ErrorKind::not_found, {path});
    expect_error(Module::load_file(device, "/"), ErrorKind::io, {"cannot read it"});
    write_file(path, exported_add_ptx);
    CHECK(must(Module::load_file(device, path)).names() == std::vector<std::string>{"add"});
    expect_error(must(Module::load(device, ptx_module(".entry f(.param .texref t) {}"))).function("f"),
                 ErrorKind::unsupported, {"parameter 1 is .texref"});

    const Device cpu = must(Device::open("cpu"));
    expect_error(Module::load_file(cpu, path), ErrorKind::unsupported, {"cpu is not a CUDA device"});
    expect_error(raw::cuda_handle(cpu), ErrorKind::unsupported, {"cpu is not a CUDA device"});
    expect_error(raw::cuda_handle(cpu.stream()), ErrorKind::unsupported, {"cpu is not"});
    expect_error(raw::cuda_handle(must(cpu.alloc<int>(1))), ErrorKind::unsupported, {"cpu is not"});
    expect_error(kernel_with("").launch(cpu.stream(), {}, bytes), ErrorKind::invalid_argument,
                 {"the stream is on cpu"});
    expect_error(kernel_with("").launch(Stream(), {}, bytes), ErrorKind::invalid_argument, {"stream is empty"});
    expect_error(Function().launch(stream, {}), ErrorKind::invalid_argument, {"function is empty"});
    expect_error(Module().function("f"), ErrorKind::invalid_argument, {"module is empty"});
}

TEST_CASE_METHOD(OnMock, "a module and its buffers outlive their queued work and their recordings") {
    must(kernel_with("").launch(stream, {}, must(device.alloc<int>(1))));
    CHECK(seen.unloads == 0);
    must(stream.wait());
    CHECK(seen.unloads == 1);

    Recording recording = must(stream.record([&] { return kernel_with("").launch(stream, {}, bytes); }));
    CHECK(must(bytes.read()) == Bytes{0, 0});
    must(recording.replay());
    recording = {};
    CHECK(seen.unloads == 1);
    CHECK(must(bytes.read()) == Bytes{7, 0});
    CHECK(seen.unloads == 2);
}

TEST_CASE_METHOD(OnMock, "a launch is one call of the driver, and still works after another library's switch") {
    const Function f = kernel_with("");
    seen.context_queries = 0;
    must(f.launch(stream, {}, bytes));
    CHECK(seen.context_queries == 0);

    mock_api().cuCtxSetCurrent(nullptr);
    Result<void> launched = f.launch(stream, {}, must(bytes.slice(1, 1)));
    must(launched);
    std::jthread([&] { launched = f.launch(stream, {}, bytes); }).join();
    must(launched);
    CHECK(must(bytes.read()) == Bytes{7, 7});
}

TEST_CASE_METHOD(OnMock, "a read, and the end of a buffer's life, follow foreign work on an exposed stream") {
    const Stream other = must(device.create_stream());
    CUstream_st* handle = must(raw::cuda_handle(other));
    std::uint8_t* first = must(raw::cuda_handle(bytes));
    for (const std::uint8_t value : {1, 2}) {
        fill(first, value, handle);
        CHECK(must(bytes.read()) == Bytes{value, value});
    }

    const auto unexposed = must(device.alloc<std::uint8_t>(2));
    fill(first, 3, handle);
    must(unexposed.read());
    CHECK(*first == 2);

    bytes = {};
    CHECK(*first == 2);
    must(other.wait());  // The mock notes a write to memory that has been freed.
}

TEST_CASE_METHOD(OnMock, "adopted memory is checked, and released once its work has ended") {
    Address block = 0;
    REQUIRE(mock_api().cuMemAlloc_v2(&block, 16) == Status::success);
    auto* words = reinterpret_cast<std::uint32_t*>(block);
    int releases = 0;
    const auto adopt = [&](std::uint32_t* first, std::size_t count) {
        return raw::adopt_cuda_memory(device, first, count, [&] { ++releases; });
    };
    std::uint32_t on_host = 0;
    const auto kind = ErrorKind::invalid_argument;
    expect_error(adopt(&on_host, 1), kind, {"not in a GPU's memory"});
    expect_error(adopt(words + 1, 4), kind, {"ends 12 bytes after"});
    expect_error(adopt(words, SIZE_MAX / 2), kind, {"more than an address"});
    expect_error(adopt(reinterpret_cast<std::uint32_t*>(block + 1), 1), kind, {"not aligned"});
    CHECK(must(must(raw::adopt_cuda_memory<int>(device, nullptr, 0)).read()).empty());

    must(kernel_with("").launch(stream, {}, must(adopt(words + 1, 3))));
    CHECK(releases == 0);
    must(stream.wait());
    CHECK(releases == 1);
    CHECK((words[1] & 0xFF) == 7);

    const auto whole = must(raw::adopt_cuda_memory(device, words, 4));
    const auto end = must(raw::adopt_cuda_memory(device, words + 2, 2));
    expect_error(stream.copy(must(whole.slice(1, 2)), end), kind, {"overlaps"});
    must(stream.copy(must(whole.slice(0, 2)), end));
    must(stream.wait());
    CHECK(card.device_blocks.contains(block));
}

TEST_CASE_METHOD(OnMock, "an adopted stream keeps order with its owner's work, and is never destroyed") {
    StreamHandle created = nullptr;
    REQUIRE(mock_api().cuStreamCreate(&created, 0) == Status::success);
    auto* handle = reinterpret_cast<CUstream_st*>(created);
    int releases = 0;
    Stream adopted = must(raw::adopt_cuda_stream(device, handle, [&] { ++releases; }));
    CHECK(must(raw::cuda_handle(adopted)) == handle);
    fill(must(raw::cuda_handle(bytes)), 1, handle);
    must(kernel_with("").launch(must(raw::adopt_cuda_stream(device, handle, [&] { ++releases; })), {}, bytes));
    CHECK(must(bytes.read()) == Bytes{7, 1});
    CHECK(releases == 0);

    const int objects = card.live_objects;
    bytes = {};
    adopted = {};
    must(device.free_memory());
    CHECK(releases == 2);
    CHECK(card.live_objects == objects);

    seen.context = nullptr;
    expect_error(raw::adopt_cuda_stream(device, handle), ErrorKind::invalid_argument, {"another device or context"});
    expect_error(raw::adopt_cuda_stream(device, reinterpret_cast<CUstream_st*>(2)), ErrorKind::unsupported,
                 {"cudaStreamPerThread"});
}

}  // namespace
}  // namespace lanewise::test
