// What the PTX back end does in a way of its own. Whatever is portable runs on the other devices too.

#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/lanewise.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

namespace lanewise::test {
namespace {

using Words = std::vector<std::uint32_t>;
using Word4 = Vec<std::uint32_t, 4>;

Words count_up(std::size_t count, std::uint32_t first = 0) {
    Words words(count);
    std::iota(words.begin(), words.end(), first);
    return words;
}

Device nvidia_gpu(std::uint32_t capability = 75) {
    for (const Device& device : devices_under_test()) {
        if (device.info().compute_capability >= capability) return device;
    }
    SKIP("needs an NVIDIA GPU of compute capability " << capability / 10 << '.' << capability % 10);
    std::unreachable();
}

/// Each thread puts its number through every operation, and takes tickets that show the old values.
template <class T>
void update(Slice<T> cells, Slice<T> tickets, std::uint32_t thread) {
    const auto value = static_cast<T>(static_cast<T>(thread) - static_cast<T>(100));
    tickets[thread] = atomic_add(cells[0], 1);
    atomic_sub(cells[1], 2);
    atomic_min(cells[2], value);
    atomic_max(cells[3], value);
    atomic_add(cells[5], atomic_exchange(cells[4], 3));
    for (T seen = 0, expected = 1; seen != expected;) {
        expected = seen;
        seen = atomic_compare_exchange(cells[6], expected, expected + 5);
    }
    if constexpr (std::integral<T>) {
        const T bit = T{1} << (thread % (8 * sizeof(T) - 1));
        atomic_or(cells[7], bit);
        atomic_and(cells[8], ~bit);
        atomic_xor(cells[9], bit);
    }
}

TEMPLATE_TEST_CASE("each atomic works in a buffer and in shared memory", "[ptx]", std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t, float, double) {
    using T = TestType;
    constexpr std::uint32_t threads = 256;
    const Device device = GENERATE(every_device());
    if (sizeof(T) == 8 && device.info().kind == DeviceKind::webgpu) SKIP("WebGPU has no 64-bit atomics");
    const std::vector<T> start{0, 1000, 50, 50, 0, 0, 0, 0, static_cast<T>(-1), 0};
    std::vector<T> expected{threads, 1000 - 2 * threads, 50, 50, 3, 3 * (threads - 1), 5 * threads, 0, start[8], 0};
    for (std::uint32_t thread = 0; thread < threads; ++thread) {
        const auto value = static_cast<T>(static_cast<T>(thread) - static_cast<T>(100));
        expected[2] = std::min(expected[2], value);
        expected[3] = std::max(expected[3], value);
        if constexpr (std::integral<T>) {
            const T bit = T{1} << (thread % (8 * sizeof(T) - 1));
            expected[7] |= bit;
            expected[8] &= ~bit;
            expected[9] ^= bit;
        }
    }
    const auto in_both = [](Group<threads> group, Slice<T> cells, Slice<T> copy, Slice<T> tickets) {
        if constexpr (sizeof(T) == 8) target::only<target::Feature::cpu, target::Feature::ptx>();
        const auto shared = group.shared<T, 10>();
        const std::uint32_t thread = group.local_id();
        if (thread < shared.size()) shared[thread] = copy[thread];
        group.barrier();
        update(cells, tickets, thread);
        update(shared, tickets.slice(threads, threads), thread);
        group.barrier();
        if (thread < shared.size()) copy[thread] = shared[thread];
    };
    const auto cells = must(device.upload(start));
    const auto copy = must(device.upload(start));
    const auto tickets = must(device.alloc<T>(2 * threads));
    must(device.launch(Groups<threads>{1}, in_both, cells, copy, tickets));
    CHECK(must(cells.read()) == expected);
    CHECK(must(copy.read()) == expected);
    std::vector<T> taken = must(tickets.read());
    std::ranges::sort(taken);
    for (std::uint32_t i = 0; i < taken.size(); ++i) REQUIRE(taken[i] == static_cast<T>(i >> 1));
}

TEST_CASE("std::atomic_ref orders accesses between groups, and takes bytes and a thread's own variables", "[ptx]") {
    const Device device = GENERATE(every_device());
    constexpr std::uint32_t count = 10'000;
    const auto last_one_sums = [](Index i, Slice<std::uint32_t> values, Slice<std::uint32_t> state,
                                  Slice<std::uint8_t> bytes) {
        std::uint32_t own[2] = {i, i};
        atomic_add(own[i % 2], 1);
        values[i] = own[0] + own[1];
        std::atomic_ref(bytes[i % 5]).fetch_add(1, std::memory_order_relaxed);
        if (std::atomic_ref(state[0]).fetch_add(1, std::memory_order_acq_rel) != count - 1) return;
        std::atomic_ref(state[1]).store(std::accumulate(values.begin(), values.end(), 0U));
    };
    const auto state = must(device.alloc<std::uint32_t>(2));
    const auto bytes = must(device.alloc<std::uint8_t>(8));
    must(device.launch(count, last_one_sums, must(device.alloc<std::uint32_t>(count)), state, bytes));
    CHECK(must(state.read()) == Words{count, count * count});
    constexpr std::uint8_t each = count / 5 % 256;
    CHECK(must(bytes.read()) == std::vector<std::uint8_t>{each, each, each, each, each, 0, 0, 0});
}

template <std::uint32_t Count>
void check_shared_arrays(const Device& device) {
    const auto reverse = [](Group<256> group, Slice<std::uint32_t> values) {
        const auto low = group.shared<std::uint16_t, Count>();
        const auto odd = group.shared<std::uint8_t, 3>();
        const auto high = group.shared<std::uint16_t, Count>();
        const Slice<std::uint32_t> own = values.slice(group.id() * Count, Count);
        if (group.local_id() < 3) odd[group.local_id()] = 1;
        for (std::uint32_t i = group.local_id(); i < Count; i += 256) {
            low[i] = own[i] & 0xFFFF;
            high[i] = own[i] >> 16;
        }
        group.barrier();
        for (std::uint32_t i = group.local_id(); i < Count; i += 256) {
            own[Count - 1 - i] = (high[i] << 16 | low[i]) * odd[i % 3];
        }
    };
    Words expected = count_up(3 * Count, 60'000);
    const auto values = must(device.upload(expected));
    must(device.launch(Groups<256>{3}, reverse, values));
    for (auto first = expected.begin(); first != expected.end(); first += Count) std::reverse(first, first + Count);
    CHECK((must(values.read()) == expected));
}

TEST_CASE("shared arrays stay apart, below and beyond 48 KiB", "[ptx]") {
    const Device device = GENERATE(every_device());
    check_shared_arrays<4'001>(device);
    if (device.info().kind == DeviceKind::webgpu && device.info().max_shared_bytes < 64 * 1024) {
        SKIP("this adapter gives a group too little shared memory for the rest");
    }
    check_shared_arrays<12'280>(device);
    check_shared_arrays<15'001>(device);
}

TEST_CASE("a group may have all of Hopper's shared memory", "[ptx]") {
    const Device device = nvidia_gpu(90);
    if (device.info().compute_capability != 90) SKIP("later GPUs may have less");
    check_shared_arrays<58'104>(device);
}

TEST_CASE("arrays among the captures and arguments may be indexed at run time", "[ptx]") {
    const Device device = GENERATE(every_device());
    std::array<std::uint32_t, 700> captured{};
    std::iota(captured.begin(), captured.end(), 1000);
    const std::array<std::uint8_t, 3> small{1, 2, 3};
    const std::array<std::uint32_t, 9> passed{9, 8, 7, 6, 5, 4, 3, 2, 1};
    const auto look_up = [captured](std::uint32_t i, std::array<std::uint8_t, 3> a, std::array<std::uint32_t, 9> b) {
        static constexpr std::array<std::uint32_t, 2> constants{40, 50};
        auto changed = b;
        changed[i % 9] = 0;
        const std::uint32_t* table = i % 3 == 0 ? captured.data() : i % 3 == 1 ? b.data() : constants.data();
        return captured[i % 700] + a[i % 3] * b[i % 9] + changed[i % 4] + table[i % 2];
    };
    const auto out = must(device.alloc<std::uint32_t>(3000));
    const auto each = [look_up](Index i, Disjoint<std::uint32_t> y, std::array<std::uint8_t, 3> a,
                                std::array<std::uint32_t, 9> b) { y[i] = look_up(i, a, b); };
    must(device.launch(out.size(), each, out, small, passed));
    Words expected = count_up(out.size());
    for (std::uint32_t& word : expected) word = look_up(word, small, passed);
    CHECK((must(out.read()) == expected));
}

TEST_CASE("a read view sees what the same thread wrote through another view", "[ptx]") {
    const Device device = GENERATE(every_device());
    const auto twice = [](Index i, Slice<const std::uint32_t> in, Slice<std::uint32_t> out) {
        out[i] = in[i] + 1;
        out[i] = in[i] + 1;
    };
    const auto values = must(device.upload(count_up(5000)));
    must(device.launch(values.size(), twice, values, values));
    CHECK((must(values.read()) == count_up(5000, 2)));
}

TEST_CASE("a chain of dependent launches keeps its order", "[ptx]") {
    const Device device = GENERATE(every_device());
    constexpr std::uint32_t count = 256 * 200;
    constexpr std::uint32_t steps = 40;
    const auto step = [](Group<256> group, Slice<const std::uint32_t> in, Slice<std::uint32_t> out) {
        allow_next_launch();
        wait_for_previous_launch();
        out[group.global_id()] = in[count - 1 - group.global_id()] + 1;
    };
    // Its threads never reach their wait, and still the next launch must not overtake the one before.
    const auto idle = [](Index i, Slice<std::uint32_t> out, std::uint32_t limit) {
        allow_next_launch();
        if (i >= limit) return;
        wait_for_previous_launch();
        out[i] = 0;
    };
    const auto a = must(device.upload(count_up(count)));
    const auto b = must(device.alloc<std::uint32_t>(count));
    for (std::uint32_t i = 0; i < steps; i += 2) {
        must(device.launch(Groups<256>{count / 256}, step, a, b));
        must(device.launch(1, idle, b, 0U));
        must(device.launch(Groups<256>{count / 256}, step, b, a));
    }
    CHECK((must(a.read()) == count_up(count, steps)));
}

TEST_CASE("inline PTX takes operands and results of each kind", "[ptx]") {
    struct Row {
        std::uint32_t lane, escaped_lane, doubled;
        std::array<std::uint32_t, 2> swapped;
        std::uint16_t narrow;
        std::uint64_t wide;
        float single;
        double twofold;
        bool operator==(const Row&) const = default;
    };
    const auto fill = [](Group<64> group, Slice<Row> rows) {
        target::only<target::Feature::ptx>();
        const std::uint32_t id = group.local_id();
        std::array<std::uint32_t, 2> pair{id, 7};
        LW_UNROLL_BY(1)
        for (std::uint32_t pass = 0; pass <= id; ++pass) {
            pair = pure_ptx<"mov.b32 %0, %3; mov.b32 %1, %2;", std::array<std::uint32_t, 2>>(pair[0], pair[1]);
        }
        rows[id] = {
            ptx<"mov.u32 %0, %laneid;", std::uint32_t>(),
            ptx<"mov.u32 %0, %%laneid;", std::uint32_t>(),
            ptx<"{ .reg .pred p; mov.u32 %0, %1; $again: add.u32 %0, %0, %0; setp.lt.u32 p, %0, 100; @p bra $again; }",
                std::uint32_t>(id + 1),
            pair,
            pure_ptx<"add.u16 %0, %1, 65535;", std::uint16_t>(static_cast<std::uint16_t>(id)),
            pure_ptx<"mul.wide.u32 %0, %1, %2;", std::uint64_t>(id, 0x8000'0000U),
            pure_ptx<"fma.rn.f32 %0, %1, %1, %2;", float>(static_cast<float>(id), 0.5F),
            pure_ptx<"neg.f64 %0, %1;", double>(id + 0.25),
        };
    };
    const Device device = nvidia_gpu();
    const auto rows = must(device.alloc<Row>(64));
    must(device.launch(Groups<64>{1}, fill, rows));
    const std::vector<Row> found = must(rows.read());
    for (std::uint32_t id = 0; id < 64; ++id) {
        std::uint32_t doubled = 2 * (id + 1);
        while (doubled < 100) doubled *= 2;
        const auto pair = id % 2 == 0 ? std::array{7U, id} : std::array{id, 7U};
        CAPTURE(id);
        CHECK((found[id] == Row{id % 32, id % 32, doubled, pair, static_cast<std::uint16_t>(id - 1),
                                std::uint64_t{id} << 31, static_cast<float>(id * id) + 0.5F, -(id + 0.25)}));
    }
}

TEST_CASE("inline PTX that loads through a bad index gives zero, and the device lives", "[ptx]") {
    const auto load = [](Index i, Slice<const Word4> in, Disjoint<Word4> out) {
        target::only<target::Feature::ptx>();
        out[i] = ptx<"ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];", Word4>(&in[i]);
    };
    const Device device = nvidia_gpu();
    const auto out = must(device.upload(std::vector(2, Word4{9, 9, 9, 9})));
    must(device.launch(2, load, must(device.upload(std::vector{Word4{1, 2, 3, 4}})), out));
    CHECK(error_of(device.wait()).kind() == ErrorKind::kernel_fault);
    CHECK((must(out.read()) == std::vector{Word4{1, 2, 3, 4}, Word4{}}));
}

TEST_CASE("an asynchronous copy lands at a shared address", "[ptx]") {
    const auto reverse = [](Group<128> group, Slice<Word4> values) {
        target::only<target::Feature::sm_80>();
        const auto stage = group.shared<Word4, 128>();
        ptx<"cp.async.cg.shared.global [%0], [%1], 16;">(shared_address(&stage[group.local_id()]),
                                                         &values[group.local_id()]);
        ptx<"cp.async.wait_all;">();
        group.barrier();
        values[group.local_id()] = stage[127 - group.local_id()];
    };
    const Device device = nvidia_gpu(80);
    std::vector<Word4> expected;
    expected.reserve(128);
    for (std::uint32_t i = 0; i < 128; ++i) expected.push_back({i, i + 1000, i + 2000, i + 3000});
    const auto values = must(device.upload(expected));
    must(device.launch(Groups<128>{1}, reverse, values));
    std::ranges::reverse(expected);
    CHECK((must(values.read()) == expected));
}

}  // namespace
}  // namespace lanewise::test
