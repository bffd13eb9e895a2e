// Devices and their memory, with no kernel.

#include <lanewise/lanewise.hpp>

#include "runtime/expect_error.hpp"
#include "runtime/scoped_variable.hpp"
#include "support/devices.hpp"

#include <algorithm>
#include <array>
#include <numeric>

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
    CHECK((info.compute_capability == 0) == (info.kind == DeviceKind::cpu));
    CHECK(must(device.free_memory()) <= info.memory_bytes);

    const auto buffer = must(device.alloc<int>(1));
    must(must(Device::open(info.name)).stream().write(buffer, Ints{7}));
    CHECK(must(buffer.read()) == Ints{7});
}

TEST_CASE("a name that is absent is an error, never another device") {
    for (const char* name : {"no-such-device", "cuda:", "cuda:x", "cuda:-1", "cuda:0:0", "cuda:99999999999", "cpu:0"}) {
        expect_error(Device::open(name), ErrorKind::not_found, {name});
    }
    for (const char* name : {"webgpu", "webgpu:1", "check"}) {
        expect_error(Device::open(name), ErrorKind::unsupported, {"not in this build"});
    }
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

TEST_CASE("a size that cannot be had is an error, and the device still works") {
    const Device device = GENERATE(every_device());
    for (const std::size_t count : {device.info().memory_bytes / 4 + 1, std::size_t{1} << 50, SIZE_MAX / 4}) {
        expect_error(device.alloc<int>(count), ErrorKind::out_of_memory, {device.info().name, "out of memory"});
    }
    expect_error(device.alloc<int>(SIZE_MAX / 4 + 2), ErrorKind::out_of_memory, {"elements of 4 bytes"});
    expect_error(device.alloc_pinned<int>(std::size_t{1} << 50), ErrorKind::out_of_memory, {"out of memory"});
    CHECK(must(must(device.alloc<int>(1)).read()) == Ints{0});
}

TEST_CASE("buffers together cannot exceed the device, and a dropped one makes room") {
    const Device device = GENERATE(every_device());
    const std::size_t bytes = device.info().memory_bytes / 2 + 1;
    if (must(device.free_memory()) < bytes + bytes / 8) SKIP("half of the device's memory is not free");
    auto first = must(device.alloc<std::byte>(bytes));
    CHECK(must(device.free_memory()) < bytes);
    expect_error(device.alloc<std::byte>(bytes), ErrorKind::out_of_memory, {"are free"});
    first = {};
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

}  // namespace
}  // namespace lanewise::test
