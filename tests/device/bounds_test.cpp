// What a bad index does, and which indices a launch runs.

#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace lanewise::test {
namespace {

using Ints = std::vector<int>;

void expect_fault(const Device& device, std::uint32_t line) {
    const Error error = error_of(device.wait());
    CHECK(error.kind() == ErrorKind::kernel_fault);
    REQUIRE(error.location());
    CHECK(error.location()->file.ends_with("bounds_test.cpp"));
    CHECK(error.location()->line == line);
}

/// A view of `values` between neighbours that no kernel may touch.
template <class T>
struct Fenced {
    static constexpr std::size_t margin = 4;

    Fenced(const Device& device, std::vector<T> values, T fence) : fence_(fence) {
        values.insert(values.begin(), margin, fence);
        values.insert(values.end(), margin, fence);
        whole_ = must(device.upload(values));
        view = must(whole_.slice(margin, values.size() - 2 * margin));
    }

    [[nodiscard]] std::vector<T> read() const {
        const std::vector<T> all = must(whole_.read());
        CHECK(std::count(all.begin(), all.begin() + margin, fence_) == margin);
        CHECK(std::count(all.end() - margin, all.end(), fence_) == margin);
        return {all.begin() + margin, all.end() - margin};
    }

    BufferSlice<T> view;

private:
    Buffer<T> whole_;
    T fence_;
};

TEST_CASE("a launch runs exactly its indices, on either side of a tile's edge", "[bounds]") {
    const Device device = GENERATE(every_device());
    for (const std::uint32_t count : {1, 31, 255, 256, 257, 767, 769, 1023, 1024, 1025, 2047, 2048, 2049, 70'001}) {
        CAPTURE(count);
        const auto visits = must(device.alloc<int>(count + 1024));
        must(device.launch(count, [](Index i, Disjoint<int> out) { out[i] += 1; }, visits));
        const auto with_a_loop = [](Index i, Slice<int> out, int times) {
            for (int pass = 0; pass < times; ++pass) atomic_add(out[i], 10);
        };
        must(device.launch(count, with_a_loop, visits, 2));
        Ints expected(count, 21);
        expected.resize(count + 1024);
        CHECK((must(visits.read()) == expected));
    }
}

TEST_CASE("the largest launch reaches its last index and does not wrap", "[bounds]") {
    const Device device = GENERATE(every_device());
    // Four billion indices take a processor too long.
    if (device.info().kind == DeviceKind::cpu || device.info().kind == DeviceKind::check) return;
    constexpr std::uint32_t count = std::numeric_limits<std::uint32_t>::max();
    const auto visits = must(device.alloc<int>(4096));
    const auto visit_ends = [](Index i, Slice<int> out) {
        if (const std::uint32_t slot = i + 2048; slot < 4096) atomic_add(out[slot], 1);
    };
    must(device.launch(count, visit_ends, visits));
    Ints expected(4096, 1);
    expected[2047] = 0;
    CHECK((must(visits.read()) == expected));
}

TEST_CASE("one bad index anywhere in a tile is reported", "[bounds]") {
    const Device device = GENERATE(every_device());
    const auto in = must(device.upload(Ints{7}));
    const auto out = must(device.alloc<int>(2500));
    constexpr std::uint32_t line = __LINE__ + 2;
    const auto read = [](Index i, Slice<const int> x, Disjoint<int> y, std::uint32_t bad) {
        y[i] = x[i == bad ? 1 : 0];
    };
    for (const std::uint32_t bad : {0, 300, 600, 1023, 1024, 2048, 2310, 2499}) {
        CAPTURE(bad);
        must(device.launch(out.size(), read, in, out, bad));
        expect_fault(device, line);
        Ints expected(out.size(), 7);
        expected[bad] = 0;
        CHECK((must(out.read()) == expected));
    }
    must(device.launch(out.size(), read, in, out, 2500U));
    must(device.wait());
}

template <class Subscript>
void check_index_is_refused(const Device& device, Subscript index) {
    CAPTURE(index);
    const Fenced<int> data(device, {1, 2, 3}, -1);
    constexpr std::uint32_t line = __LINE__ + 2;
    const auto swap = [](Index, Slice<int> x, Subscript at) {
        x[0] = x[at];
        x[at] = 50;
    };
    must(device.launch(1, swap, data.view, index));
    expect_fault(device, line);
    CHECK(data.read() == Ints{0, 2, 3});
}

TEST_CASE("an index is checked before it is narrowed", "[bounds]") {
    const Device device = GENERATE(every_device());
    check_index_is_refused<std::int8_t>(device, -1);
    for (const int index : {3, -1, std::numeric_limits<int>::min()}) check_index_is_refused(device, index);
    for (const std::int64_t index : {1LL << 32, (1LL << 32) + 1, 1LL << 62, -(1LL << 32), -1LL}) {
        check_index_is_refused(device, index);
    }
}

TEST_CASE("a dropped store is not read back", "[bounds]") {
    const Device device = GENERATE(every_device());
    const Fenced<int> data(device, {1, 2, 3}, -1);
    constexpr std::uint32_t line = __LINE__ + 2;
    const auto store_then_load = [](Index, Slice<int> x, int at) {
        x[at] = 50;
        x[0] = x[at];
    };
    must(device.launch(1, store_then_load, data.view, 3));
    expect_fault(device, line);
    CHECK(data.read() == Ints{0, 2, 3});
}

TEST_CASE("a reference keeps its check wherever it goes", "[bounds]") {
    const Device device = GENERATE(every_device());
    const Fenced<int> data(device, {-5, -6, -7, -8}, 99);
    const auto out = must(device.alloc<int>(4));
    std::uint32_t line = 0;
    Ints expected;

    SECTION("chosen by a comparison") {
        line = __LINE__ + 1;
        const auto larger = [](Index i, Slice<const int> x, Disjoint<int> y) { y[i] = std::max(x[i], x[i + 1]); };
        must(device.launch(4, larger, data.view, out));
        expected = {-5, -6, -7, 0};
    }
    SECTION("carried round a loop") {
        line = __LINE__ + 4;
        const auto largest = [](Index i, Slice<const int> x, Disjoint<int> y) {
            const int* best = &x[0];
            for (std::uint32_t k = 0; k < i + 2; ++k) {
                if (const int& next = x[k]; next > *best) best = &next;
            }
            y[i] = *best;
        };
        must(device.launch(4, largest, data.view, out));
        expected = {-5, -5, -5, 0};
    }
    SECTION("kept in an array") {
        line = __LINE__ + 2;
        const auto through_table = [](Index i, Slice<int> x, Disjoint<int> y) {
            const std::array<int*, 4> places{&x[3], &x[4], &x[1], &x[-1]};
            y[i] = *places[i];
            if (i % 2 == 1) *places[i] = 1000;
        };
        must(device.launch(4, through_table, data.view, out));
        expected = {-8, 0, -6, 0};
    }
    SECTION("passed to the C library") {
        line = __LINE__ + 2;
        const auto split = [](Index i, Slice<int> x, Disjoint<int> y) {
            y[i] = int(8 * std::frexp(6.F + i, &x[4 + i]));
        };
        must(device.launch(4, split, data.view, out));
        expected = {6, 7, 4, 4};
    }
    SECTION("updated atomically") {
        line = __LINE__ + 2;
        const auto update = [](Index i, Slice<int> x, Disjoint<int> y) {
            y[i] = 1 + atomic_add(x[4 + i], 3) + atomic_compare_exchange(x[-1 - int(i)], 99, 5);
        };
        must(device.launch(4, update, data.view, out));
        expected = {1, 1, 1, 1};
    }
    expect_fault(device, line);
    CHECK(must(out.read()) == expected);
    CHECK(data.read() == Ints{-5, -6, -7, -8});
}

template <class T>
void check_whole_copies(const Device& device) {
    const auto numbered = [](int first) {
        T value;
        std::iota(value.begin(), value.end(), first);
        return value;
    };
    const Fenced<T> in(device, {numbered(1), numbered(2)}, numbered(90));
    const Fenced<T> out(device, {numbered(3), numbered(4), numbered(5)}, numbered(91));
    constexpr std::uint32_t line = __LINE__ + 1;
    must(device.launch(5, [](Index i, Slice<const T> x, Slice<T> y) { y[i] = x[i]; }, in.view, out.view));
    expect_fault(device, line);
    CHECK((out.read() == std::vector{numbered(1), numbered(2), T{}}));
}

TEST_CASE("a whole element from a bad index is zero, and one to a bad index is dropped", "[bounds]") {
    const Device device = GENERATE(every_device());
    check_whole_copies<Vec<float, 4>>(device);
    check_whole_copies<std::array<std::uint8_t, 7>>(device);
    check_whole_copies<std::array<int, 101>>(device);
}

TEST_CASE("a bad index in shared memory spares its neighbours, and the barriers after it", "[bounds]") {
    const Device device = GENERATE(every_device());
    const auto out = must(device.alloc<int>(64));
    constexpr std::uint32_t line = __LINE__ + 6;
    const auto overrun = [](Group<64> group, Slice<int> y) {
        const auto small = group.shared<int, 32>();
        const auto next = group.shared<int, 64>();
        next[group.local_id()] = 100;
        group.barrier();
        small[group.local_id()] = 1;
        group.barrier();
        y[group.local_id()] = small[group.local_id()] + next[group.local_id()];
    };
    must(device.launch(Groups<64>{1}, overrun, out));
    expect_fault(device, line);
    Ints expected(32, 101);
    expected.resize(64, 100);
    CHECK(must(out.read()) == expected);
}

TEST_CASE("of a thread's faults, the first in the program is reported", "[bounds]") {
    const Device device = GENERATE(every_device());
    const Fenced<int> data(device, {1, 2, 3}, -1);
    constexpr std::uint32_t line = __LINE__ + 2;
    const auto beyond = [](Index, Slice<int> x) {
        const Slice<int> tail = x.slice(2, 2);
        tail[0] = 9;
    };
    must(device.launch(1, beyond, data.view));
    expect_fault(device, line);
    CHECK(data.read() == Ints{1, 2, 3});
}

}  // namespace
}  // namespace lanewise::test
