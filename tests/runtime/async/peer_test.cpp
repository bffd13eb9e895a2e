// Copies between two devices.

#include <lanewise/lanewise.hpp>

#include "runtime/expect_error.hpp"
#include "runtime/kernels.hpp"
#include "support/devices.hpp"

#include <algorithm>

namespace lanewise::test {
namespace {

/// Each ordered pair of the devices under test. A lone one is paired with `cpu`.
std::vector<std::pair<Device, Device>> pairs_of_devices() {
    std::vector<Device> devices = devices_under_test();
    if (devices.size() == 1 && devices[0].info().name != "cpu") devices.push_back(must(Device::open("cpu")));
    if (devices.size() == 1) SKIP("there is only one device");
    std::vector<std::pair<Device, Device>> pairs;
    for (const Device& first : devices) {
        for (const Device& second : devices) {
            if (&first != &second) pairs.emplace_back(first, second);
        }
    }
    return pairs;
}

TEST_CASE("a copy between devices is ordered against the work of both") {
    const bool pulls = GENERATE(true, false);
    for (const auto& [source, destination] : pairs_of_devices()) {
        CAPTURE(source, destination, pulls);
        const auto from = must(source.alloc<int>(1));
        const auto to = must(destination.alloc<int>(1));
        const Stream source_stream = must(source.create_stream());
        const Stream destination_stream = must(destination.create_stream());
        must(append_digit_slowly(source_stream, from, 1));
        must(append_digit_slowly(destination_stream, to, 9));
        must((pulls ? destination_stream : source_stream).copy(to, from));
        must(append_digit(pulls ? source.stream() : source_stream, from, 2));
        must(append_digit(pulls ? destination_stream : destination.stream(), to, 3));
        CHECK(must(from.read()) == Ints{12});
        CHECK(must(to.read()) == Ints{13});
    }
}

TEST_CASE("a copy between devices takes any bytes, and touches no others") {
    const std::size_t count = GENERATE(0, 5, 17'000'003);
    std::vector<std::uint8_t> values(count + 3);
    std::ranges::generate(values, [next = 0U]() mutable { return ++next % 251; });
    std::vector<std::uint8_t> expected(count + 2);
    std::copy_n(values.begin() + 3, count, expected.begin() + 1);
    for (const auto& [source, destination] : pairs_of_devices()) {
        CAPTURE(source, destination, count);
        const auto to = must(destination.alloc<std::uint8_t>(count + 2));
        must(destination.stream().copy(must(to.slice(1, count)), must(must(source.upload(values)).slice(3, count))));
        CHECK((must(to.read()) == expected));
    }
}

TEST_CASE("a copy between devices is checked") {
    const auto [first, second] = pairs_of_devices().front();
    const Stream stream = first.stream();
    const auto near = must(first.alloc<int>(2));
    const auto far = must(second.alloc<int>(2));
    expect_error(stream.copy(near, must(second.alloc<int>(3))), ErrorKind::invalid_argument, {"has 2", "source 3"});
    expect_error(stream.copy(far, must(second.alloc<int>(2))), ErrorKind::invalid_argument, {"belongs to"});
    expect_error(stream.copy(must(first.alloc_pinned<int>(2)), far), ErrorKind::invalid_argument, {"belongs to"});
    expect_error(stream.record([&] { return stream.copy(near, far); }), ErrorKind::unsupported, {"cannot be recorded"});
}

}  // namespace
}  // namespace lanewise::test
