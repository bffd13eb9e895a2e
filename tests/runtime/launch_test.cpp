// What a launch checks, and what it hands to the kernel.

#include "runtime/expect_error.hpp"
#include "runtime/kernels.hpp"
#include "runtime/library_kernels.hpp"
#include "support/devices.hpp"

#include <algorithm>

namespace lanewise::test {
namespace {

constexpr auto copy_kernel = [](Index i, Slice<const int> in, Disjoint<int> out) { out[i] = in[i]; };
constexpr auto visit_index = [](Index i, Slice<int> visits) { atomic_add(visits[i], 1); };
constexpr auto visit_thread = [](Group<96> group, Slice<int> visits) { atomic_add(visits[group.global_id()], 1); };

bool visited_once_below(const Ints& visits, std::size_t count) {
    Ints expected(visits.size());
    std::fill_n(expected.begin(), count, 1);
    return visits == expected;
}

TEST_CASE("a launch runs exactly the indices, or the groups, below its count") {
    const Device device = GENERATE(every_device());
    const std::size_t count = GENERATE(0, 1, 2, 63, 64, 65, 255, 257, 1025, 10'007);
    const auto indices = must(device.alloc<int>(count + 2000));
    const auto threads = must(device.alloc<int>((count + 2) * 96));
    must(device.launch(count, visit_index, indices));
    must(device.launch(Groups<96>{count}, visit_thread, threads));
    CHECK(visited_once_below(must(indices.read()), count));
    CHECK(visited_once_below(must(threads.read()), count * 96));
}

TEST_CASE("a launch that breaks its contract is refused, and nothing runs") {
    const Device device = GENERATE(every_device());
    const auto values = must(device.upload(Ints{1, 2, 3, 4}));
    const auto out = must(device.alloc<int>(4));
    constexpr auto refused = ErrorKind::invalid_argument;
    expect_error(device.launch(1ULL << 32, visit_index, out), refused, {"4294967296 indices", "2^32"});
    expect_error(device.launch(-1, visit_index, out), refused, {"2^32"});
    expect_error(device.launch(Groups<96>{(1ULL << 32) / 96 + 1}, visit_thread, out), refused, {"groups of 96"});
    expect_error(device.launch(Groups<96>{1ULL << 59}, visit_thread, out), refused, {"groups of 96"});
    expect_error(device.launch(5, copy_kernel, values, out), refused, {"argument 2", "4 elements", "5 indices"});
    expect_error(device.launch(4, copy_kernel, out, out), refused, {"argument 2", "overlaps argument 1"});
    expect_error(device.launch(0, copy_kernel, Buffer<int>(), out), refused, {"argument 1", "moved from"});
    expect_error(Stream().launch(4, copy_kernel, values, out), refused, {"stream is empty"});
    CHECK(must(out.read()) == Ints(4));
}

TEST_CASE("a Disjoint's overlap is judged by range") {
    const Device device = GENERATE(every_device());
    const auto values = must(device.upload(Ints{1, 2, 3, 4}));
    const auto pair_at = [&](std::size_t offset) { return must(values.slice(offset, 2)); };
    CHECK(!device.launch(2, copy_kernel, pair_at(0), pair_at(1)));
    CHECK(!device.launch(2, copy_kernel, pair_at(2), pair_at(1)));
    must(device.launch(0, copy_kernel, must(values.slice(1, 0)), values));
    must(device.launch(2, copy_kernel, pair_at(0), pair_at(2)));
    CHECK(must(values.read()) == Ints{1, 2, 1, 2});
}

TEST_CASE("a fault names its line and its kernel, and a slice's bounds are its own") {
    const Device device = GENERATE(every_device());
    const auto values = must(device.upload(Ints{1, 2, 3}));
    const std::uint32_t line = __LINE__ + 1;
    must(device.launch(3, [](Index i, Slice<int> out) { out[i] = 9; }, must(values.slice(0, 2))));
    const Error error = error_of(device.wait());
    CHECK(error.kind() == ErrorKind::kernel_fault);
    REQUIRE(error.location());
    const SourceLocation& at = *error.location();
    CHECK(at.file.ends_with("launch_test.cpp"));
    CHECK(at.line == line);
    CHECK(error.message().starts_with(at.file + ':' + std::to_string(line) + ':' + std::to_string(at.column) +
                                      ": an index is out of range, in kernel "));
    CHECK(must(values.read()) == Ints{9, 9, 3});
}

TEST_CASE("every buffer starts at a multiple of 256 bytes") {
    const Device device = GENERATE(every_device());
    struct alignas(256) Aligned {
        char bytes[256];
    };
    std::vector<Buffer<char>> buffers;
    for (const std::size_t count : {1, 3, 257, 300'001, 3'000'001}) {
        // To view a slice as a type that it is not aligned for is a fault.
        const auto view = [](Index, Slice<char> bytes) { bytes[0] = bytes.as<Aligned>().empty() ? 1 : 2; };
        must(device.launch(1, view, buffers.emplace_back(must(device.alloc<char>(count)))));
        CHECK(must(buffers.back().read())[0] == (count < 256 ? 1 : 2));
    }
}

TEST_CASE("slices reach beyond 4 GiB") {
    const Device device = GENERATE(every_device());
    constexpr std::size_t far = (std::size_t{1} << 32) + 5;
    if (device.info().max_view_bytes < far) SKIP("a view on this device holds less");
    if (must(device.free_memory()) < far + far / 4) SKIP("5 GiB are not free");
    using Bytes = std::vector<std::uint8_t>;
    const auto bytes = must(device.alloc<std::uint8_t>(far + 3));
    const auto tail = must(bytes.slice(far, 3));
    must(device.stream().write(tail, Bytes{7}));
    const auto step = [](Index, Slice<std::uint8_t> view, std::size_t at) { view[at + 1] = view[at] + 1; };
    must(device.launch(1, step, bytes, far));
    must(device.launch(1, step, tail, std::size_t{1}));
    CHECK(must(tail.read()) == Bytes{7, 8, 9});
    CHECK(must(must(bytes.slice(0, 16)).read()) == Bytes(16));
}

TEST_CASE("a view beyond the device's limit is refused, and slices reach the whole buffer") {
    const Device device = GENERATE(every_device());
    const std::size_t limit = device.info().max_view_bytes;
    if (device.info().max_buffer_bytes < limit + 1024) SKIP("a view holds a whole buffer on this device");
    const auto values = must(device.alloc<int>(limit / 4 + 256));
    expect_error(device.launch(1, visit_index, values), ErrorKind::unsupported,
                 {"argument 1", std::to_string(limit + 1024), std::to_string(limit), "slices"});
    const auto last = must(values.slice(values.size() - 2, 2));
    must(device.launch(1, visit_index, must(values.slice(0, limit / 4))));
    must(device.launch(2, copy_kernel, must(values.slice(0, 2)), last));
    CHECK(must(last.read()) == Ints{1, 0});
}

TEST_CASE("a group with more shared memory than the device has is refused") {
    const Device device = GENERATE(every_device());
    if (device.info().kind != DeviceKind::webgpu) SKIP("the limit is tested with this device's back end");
    constexpr std::size_t bytes = 128 << 10;
    const auto reverse = [](Group<32> group, Slice<int> values) {
        const auto staged = group.shared<int, bytes / sizeof(int)>();
        staged[values[group.local_id()]] = 1;
        group.barrier();
        values[group.local_id()] = staged[group.local_id()];
    };
    expect_error(device.launch(Groups<32>{1}, reverse, must(device.alloc<int>(32))), ErrorKind::unsupported,
                 {std::to_string(bytes), std::to_string(device.info().max_shared_bytes), "smaller"});
}

TEST_CASE("views of one buffer see each other's writes, however they lie") {
    const Device device = GENERATE(every_device());
    const auto chain = [](Index, Slice<int> first, Slice<const int> second, Slice<int> third) {
        first[0] = 5;
        atomic_add(third[0], second[0] + 1);
    };
    constexpr std::size_t places[] = {0, 1, 200};
    for (const std::size_t second : places) {
        for (const std::size_t third : places) {
            CAPTURE(second, third);
            const auto values = must(device.alloc<int>(201));
            must(device.launch(1, chain, must(values.slice(0, 1)), must(values.slice(second, 1)),
                               must(values.slice(third, 1))));
            Ints expected(201);
            expected[0] = 5;
            expected[third] += expected[second] + 1;
            CHECK(must(values.read()) == expected);
        }
    }
}

TEST_CASE("a launch of more groups than a grid's axis holds runs each once") {
    const Device device = GENERATE(every_device());
    constexpr std::size_t groups = 2 * 65'535 + 2;
    const auto visits = must(device.alloc<int>(groups + 100));
    const auto visit_group = [](Group<1> group, Slice<int> seen) { atomic_add(seen[group.id()], 1); };
    must(device.launch(Groups<1>{groups}, visit_group, visits));
    CHECK(visited_once_below(must(visits.read()), groups));
}

TEST_CASE("launches that overlap the previous one keep their order, replayed too") {
    const Device device = GENERATE(every_device());
    const auto step = [](Index i, Slice<const int> in, Disjoint<int> out) {
        allow_next_launch();
        wait_for_previous_launch();
        out[i] = in[in.size() - 1 - i] + 1;
    };
    constexpr std::size_t count = 20'000;
    const auto ping = must(device.alloc<int>(count));
    const auto pong = must(device.alloc<int>(count));
    const auto spare = must(device.alloc<int>(count));
    const auto hundred_steps = [&]() -> Result<void> {
        for (int pass = 0; pass < 50; ++pass) {
            LW_TRY(device.launch(count, step, ping, pong));
            if (pass == 25) LW_TRY(device.stream().copy(spare, pong));
            LW_TRY(device.launch(count, step, pass == 25 ? spare : pong, ping));
        }
        return {};
    };
    const Recording recording = must(device.stream().record(hundred_steps));
    must(hundred_steps());
    must(recording.replay());
    must(recording.replay());
    must(hundred_steps());
    CHECK((must(ping.read()) == Ints(count, 400)));
}

TEST_CASE("kernels launch from a static library and from a shared one, and are recorded there") {
    const Device device = GENERATE(every_device());
    const auto values = must(device.upload(Ints{1, 2}));
    must(double_in_static_library(device.stream(), values));
    must(negate_in_shared_library(device.stream(), values));
    const Recording recording =
        must(device.stream().record([&] { return negate_in_shared_library(device.stream(), values); }));
    CHECK(must(values.read()) == Ints{-2, -4});
    must(recording.replay());
    CHECK(must(values.read()) == Ints{2, 4});
}

}  // namespace
}  // namespace lanewise::test
