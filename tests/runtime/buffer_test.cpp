// Devices and their memory, with no kernel.

#include <lanewise/lanewise.hpp>

#include "runtime/expect_error.hpp"
#include "runtime/scoped_variable.hpp"
#include "support/devices.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace lanewise::test {
namespace {

using Ints = std::vector<int>;

Ints counting(std::size_t count) {
    Ints values(count);
    std::iota(values.begin(), values.end(), 1);
    return values;
}

static_assert(!std::is_copy_constructible_v<Buffer<int>> && std::is_nothrow_move_assignable_v<Buffer<int>>);
static_assert(std::is_convertible_v<const Buffer<int>&, BufferSlice<int>> && std::copyable<BufferSlice<int>>);
static_assert(!detail::Plain<Device> && !detail::DeviceMemory<PinnedBuffer<int>>);

TEST_CASE("a device is as it is listed, and its name always opens the same one") {
    const Device device = GENERATE(every_device());
    const DeviceInfo& info = device.info();
    const std::vector<DeviceInfo> listed = Device::list();
    const auto entry = std::ranges::find(listed, info.name, &DeviceInfo::name);
    REQUIRE(entry != listed.end());
    CHECK(entry->model == info.model);
    CHECK(info.compute_units > 0);
    CHECK((info.compute_capability == 0) == (info.kind != DeviceKind::cuda));
    CHECK(info.max_view_bytes >= 128 << 20);
    CHECK(info.max_buffer_bytes >= info.max_view_bytes);
    CHECK(info.memory_bytes >= info.max_buffer_bytes);
    CHECK(info.max_group_size >= 256);
    CHECK(info.max_shared_bytes >= 16 << 10);
    CHECK(must(device.free_memory()) <= info.memory_bytes);

    const auto buffer = must(device.alloc<int>(1));
    must(must(Device::open(info.name)).stream().write(buffer, Ints{7}));
    CHECK(must(buffer.read()) == Ints{7});
}

TEST_CASE("a name that is absent is an error, never another device") {
    for (const char* name : {"no-such-device", "cuda:", "cuda:x", "cuda:-1", "cuda:0:0", "cuda:99999999999", "cpu:0"}) {
        expect_error(Device::open(name), ErrorKind::not_found, {name});
    }
    expect_error(Device::open("webgpu:4096"), ErrorKind::not_found, {"webgpu"});
    CHECK(error_of(Device::open("cuda:4096")).message().contains("cuda"));
}

TEST_CASE("with no name, LANEWISE_DEVICE decides, and else the best device") {
    const auto open_with = [](const char* setting, const char* name = "") {
        const ScopedVariable variable("LANEWISE_DEVICE", setting);
        return Device::open(name);
    };
    CHECK(must(open_with("cpu")).info().name == "cpu");
    CHECK(must(open_with("")).info().name == Device::list().front().name);
    CHECK(must(open_with("abacus", "cpu")).info().name == "cpu");
    expect_error(open_with("abacus"), ErrorKind::not_found, {"LANEWISE_DEVICE=abacus"});
}

TEST_CASE("alloc gives zeros and upload gives a copy, at every size") {
    const Device device = GENERATE(every_device());
    const std::size_t count = GENERATE(0, 1, 1000, 65'536, 524'289, 10'000'001);
    const Ints values = counting(count);
    CHECK((must(must(device.upload(values)).read()) == values));
    // Likely to be the memory that was just dropped.
    const auto zeros = must(device.alloc<int>(count));
    CHECK(zeros.size() == count);
    CHECK((must(zeros.read()) == Ints(count)));
    const auto pinned = must(device.alloc_pinned<int>(count));
    CHECK(std::ranges::equal(pinned.span(), Ints(count)));
}

TEST_CASE("any plain type makes the round trip, from any contiguous range") {
    const Device device = GENERATE(every_device());
    struct alignas(32) Unusual {
        explicit Unusual(int number) : number(number) {}
        bool operator==(const Unusual&) const = default;
        const int number;
    };
    const std::vector unusual{Unusual(3), Unusual(4)};
    CHECK(must(must(device.upload(unusual)).read()) == unusual);
    const std::vector flags{true, false, true};
    CHECK(must(must(device.upload(flags)).read()) == flags);
    CHECK(must(must(device.upload(std::array{true, false, true})).read()) == flags);
    const std::vector<std::pair<char, double>> pairs{{'a', 0.5}};
    CHECK(must(must(device.upload(std::span(pairs))).read()) == pairs);
    const int bare[] = {1, 2};
    CHECK(must(must(device.upload(bare)).read()) == Ints{1, 2});
}

TEST_CASE("a size that cannot be had is an error, and the device still works", "[provokes]") {
    const Device device = GENERATE(every_device());
    for (const std::size_t count : {device.info().memory_bytes / 4 + 1, std::size_t{1} << 50, SIZE_MAX / 4}) {
        expect_error(device.alloc<int>(count), ErrorKind::out_of_memory, {device.info().name, "out of memory"});
    }
    expect_error(device.alloc<int>(SIZE_MAX / 4 + 2), ErrorKind::out_of_memory, {"elements of 4 bytes"});
    expect_error(device.alloc_pinned<int>(std::size_t{1} << 50), ErrorKind::out_of_memory, {"out of memory"});
    CHECK(must(must(device.alloc<int>(1)).read()) == Ints{0});
}

TEST_CASE("buffers together cannot exceed the device, and a dropped one makes room", "[provokes]") {
    const Device device = GENERATE(every_device());
    const std::size_t half = device.info().memory_bytes / 2 + 1;
    const std::size_t bytes = std::min(half, device.info().max_buffer_bytes);
    if (bytes < half) {
        expect_error(device.alloc<std::byte>(bytes + 1), ErrorKind::out_of_memory, {std::to_string(bytes)});
        if (!device.info().is_software) SKIP("one buffer cannot fill half of the device");
    }
    if (must(device.free_memory()) < half + half / 8) SKIP("half of the device's memory is not free");
    // Pages that are never touched cost a software adapter nothing.
    std::vector<Buffer<std::byte>> buffers(device.info().memory_bytes / bytes);
    for (Buffer<std::byte>& buffer : buffers) buffer = must(device.alloc<std::byte>(bytes));
    CHECK(must(device.free_memory()) < bytes);
    expect_error(device.alloc<std::byte>(bytes), ErrorKind::out_of_memory, {"are free"});
    buffers.pop_back();
    CHECK(must(device.alloc<std::byte>(bytes)).size() == bytes);
}

TEST_CASE("a slice is a checked range that outlives its buffer") {
    const Device device = GENERATE(every_device());
    BufferSlice<int> middle = must(must(device.upload(counting(6))).slice(1, 4));
    CHECK(must(middle.read()) == Ints{2, 3, 4, 5});
    CHECK(must(must(middle.slice(2, 2)).read()) == Ints{4, 5});
    CHECK(must(must(middle.slice(4, 0)).read()).empty());
    expect_error(middle.slice(2, 3), ErrorKind::invalid_argument, {"3 elements from 2", "of 4"});
    expect_error(middle.slice(5, 0), ErrorKind::invalid_argument, {"do not fit"});
    expect_error(middle.slice(1, SIZE_MAX), ErrorKind::invalid_argument, {"do not fit"});
    expect_error(must(device.alloc_pinned<int>(2)).slice(1, 2), ErrorKind::invalid_argument, {"do not fit"});
}

TEST_CASE("an empty handle is an error to use") {
    const Device device = GENERATE(every_device());
    std::array<Buffer<int>, 2> buffers{must(device.alloc<int>(3)), {}};
    buffers[1] = std::move(buffers[0]);
    const auto& [moved, whole] = buffers;
    CHECK(moved.size() == 0);
    CHECK(whole.size() == 3);
    expect_error(moved.read(), ErrorKind::invalid_argument, {"moved from"});
    expect_error(moved.slice(0, 0), ErrorKind::invalid_argument, {"moved from"});
    expect_error(device.stream().copy(whole, moved), ErrorKind::invalid_argument, {"source", "moved from"});
    expect_error(device.stream().write(moved, Ints{}), ErrorKind::invalid_argument, {"moved from"});
    CHECK(PinnedBuffer<int>().span().empty());
    expect_error(Stream().wait(), ErrorKind::invalid_argument, {"stream is empty"});
    expect_error(Event().wait(), ErrorKind::invalid_argument, {"event is empty"});
    expect_error(device.stream().wait_for(Event()), ErrorKind::invalid_argument, {"event is empty"});
    expect_error(Recording().replay(), ErrorKind::invalid_argument, {"recording is empty"});
}

TEST_CASE("copies go between buffers and pinned memory, in order") {
    const Device device = GENERATE(every_device());
    const Stream stream = must(device.create_stream());
    const std::size_t count = GENERATE(2, 1'000'003);
    const Ints values = counting(count);
    const auto first = must(device.alloc<int>(count));
    const auto second = must(device.alloc<int>(2 * count));
    const auto out = must(device.alloc_pinned<int>(count + 1));
    {
        const auto in = must(device.alloc_pinned<int>(count));
        std::ranges::copy(values, in.span().begin());
        must(stream.copy(first, in));
    }
    must(stream.copy(must(second.slice(0, count)), first));
    must(stream.copy(must(second.slice(count, count)), must(second.slice(0, count))));
    must(stream.copy(must(out.slice(1, count)), must(second.slice(count, count))));
    must(stream.wait());
    CHECK(out.span()[0] == 0);
    CHECK(std::ranges::equal(out.span().subspan(1), values));
}

TEST_CASE("copies, writes and reads take any bytes, and touch no others") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    using Bytes = std::vector<std::uint8_t>;
    const std::size_t longest = GENERATE(11, 150'000);
    const std::size_t size = 2 * longest + 9;
    std::seed_seq seed{longest};
    std::mt19937 random(seed);
    const std::array buffers{must(device.alloc<std::uint8_t>(size)), must(device.alloc<std::uint8_t>(size))};
    const auto pinned = must(device.alloc_pinned<std::uint8_t>(size));
    std::array<Bytes, 2> expected{Bytes(size), Bytes(size)};
    for (int pass = 0; pass < 120; ++pass) {
        CAPTURE(pass);
        const std::size_t count = random() % longest + 1;
        const auto [to, from] = std::array{random() % 2, random() % 2};
        const auto [at, source] = std::array{random() % (size - count + 1), random() % (size - count + 1)};
        const auto destination = must(buffers[to].slice(at, count));
        Bytes values(&expected[from][source], &expected[from][source] + count);
        if (pass % 3 == 0) {
            std::ranges::generate(values, std::ref(random));
            must(stream.write(destination, values));
        } else if (pass % 3 == 1 || (to == from && at < source + count && source < at + count)) {
            const auto passing = must(pinned.slice(random() % 8, count));
            must(stream.copy(passing, must(buffers[from].slice(source, count))));
            must(stream.copy(destination, passing));
        } else {
            must(stream.copy(destination, must(buffers[from].slice(source, count))));
        }
        std::ranges::copy(values, &expected[to][at]);
        if (pass % 4 != 3) continue;
        REQUIRE((must(destination.read()) == values));
        REQUIRE((must(buffers[0].read()) == expected[0] && must(buffers[1].read()) == expected[1]));
    }
}

TEST_CASE("a long copy within a buffer may be misaligned") {
    const Device device = GENERATE(every_device());
    constexpr std::size_t count = 40'000'001;
    std::vector<std::uint8_t> values(count);
    std::ranges::generate(values, [next = 0U]() mutable { return ++next % 251; });
    const auto buffer = must(device.alloc<std::uint8_t>(2 * count + 1));
    const auto [first, second] = std::array{must(buffer.slice(1, count)), must(buffer.slice(count + 1, count))};
    must(device.stream().write(first, values));
    must(device.stream().copy(second, first));
    CHECK((must(second.read()) == values));
}

TEST_CASE("a copy or a write that does not fit changes nothing") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const auto buffer = must(device.upload(counting(3)));
    expect_error(stream.copy(buffer, must(device.alloc<int>(4))), ErrorKind::invalid_argument, {"has 3", "source 4"});
    expect_error(stream.copy(must(buffer.slice(0, 2)), must(buffer.slice(1, 2))), ErrorKind::invalid_argument,
                 {"overlaps"});
    expect_error(stream.write(buffer, Ints(4)), ErrorKind::invalid_argument, {"4 elements", "of 3"});
    CHECK(must(buffer.read()) == counting(3));
}

TEST_CASE("a slice is viewed as whole elements of another type, if it is aligned for them") {
    const Stream stream = GENERATE(every_device()).stream();
    const auto words = must(stream.alloc_for_overwrite<std::uint16_t>(5));
    must(stream.write(words, std::vector<std::uint16_t>{1, 2, 3, 4, 5}));
    CHECK(must(must(words.as<std::uint32_t>()).read()) == std::vector<std::uint32_t>{0x2'0001, 0x4'0003});
    const auto odd = must(words.slice(1, 4));
    CHECK((odd.is_aligned_to(2) && !odd.is_aligned_to(4)));
    expect_error(odd.as<std::uint32_t>(), ErrorKind::invalid_argument, {"byte 2", "4 bytes"});
}

TEST_CASE("a stream names its device") {
    const Device device = GENERATE(every_device());
    CHECK(must(must(device.create_stream()).device()).info().name == device.info().name);
    CHECK_FALSE(Stream().device());
}

}  // namespace
}  // namespace lanewise::test
