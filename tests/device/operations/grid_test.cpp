// Grid barriers and clocks, which WebGPU lacks.

#include "device/run_kernel.hpp"
#include "runtime/expect_error.hpp"

#include <algorithm>
#include <string>

namespace lanewise::test {
namespace {

using target::Feature;

constexpr Word threads = 32;

/// In each step every cell takes a value from a cell of another group.
void mix(Group<threads> group, Output cells, Word steps) {
    target::only<Feature::ptx, Feature::cpu>();
    const Word me = group.global_id();
    const Word source = (me + 5 * threads + 1) % (group.count() * threads);
    for (Word step = 0; step < steps; ++step) {
        const Word next = cells[source] * 3 + cells[me];
        group.grid_barrier();
        cells[me] = next;
        group.grid_barrier();
    }
}

Words mixed(Words cells, Word steps) {
    for (Word step = 0; step < steps; ++step) {
        cells =
            tabulate(cells.size(), [&](Word i) { return cells[(i + 5 * threads + 1) % cells.size()] * 3 + cells[i]; });
    }
    return cells;
}

TEST_CASE("a grid barrier orders all of a launch's groups, up to the most that fit", "[grid]") {
    const Device device = GENERATE(every_device());
    const Result<Word> fit = device.max_resident_groups(Groups<threads>{0}, kernel<mix>, Buffer<Word>(), Word{});
    if (device.info().kind == DeviceKind::webgpu) return expect_error(fit, ErrorKind::unsupported, {"mix"});
    const Word most = must(fit);
    REQUIRE(most >= device.info().compute_units);
    for (const Word groups : {1U, 2U, 7U, most}) {
        CAPTURE(groups);
        const Words input = random_words(std::size_t{groups} * threads);
        const auto cells = must(device.upload(input));
        must(device.launch(Groups<threads>{groups}, kernel<mix>, cells, Word{9}));
        CHECK(must(cells.read()) == mixed(input, 9));
    }
    const auto cells = must(device.alloc<Word>(1));
    expect_error(device.launch(Groups<threads>{most + 1}, kernel<mix>, cells, Word{1}), ErrorKind::invalid_argument,
                 {"grid barrier", "holds " + std::to_string(most) + " "});
}

TEST_CASE("cooperative launches are replayed, and run on two streams at once", "[grid]") {
    const Device device = GENERATE(every_device());
    if (device.info().kind == DeviceKind::webgpu) return;
    const Words input = random_words(6UL * threads);
    const auto replayed = must(device.upload(input));
    const auto launched = must(device.upload(input));
    const Stream stream = must(device.create_stream());
    const Recording step =
        must(stream.record([&] { return stream.launch(Groups<threads>{6}, kernel<mix>, replayed, Word{2}); }));
    for (int pass = 0; pass < 5; ++pass) {
        must(step.replay());
        must(device.launch(Groups<threads>{6}, kernel<mix>, launched, Word{3}));
    }
    CHECK(must(replayed.read()) == mixed(input, 10));
    CHECK(must(launched.read()) == mixed(input, 15));
}

TEST_CASE("on the host, a group that misses a grid barrier is a fault and not a hang", "[grid]") {
    const Device device = GENERATE(every_device());
    if (device.info().kind == DeviceKind::webgpu || device.info().kind == DeviceKind::cuda) return;
    const auto desert = [](Group<2> group) {
        target::only<Feature::cpu>();
        if (group.uniform(group.id() != 1)) group.grid_barrier();
    };
    must(device.launch(Groups<2>{3}, desert));
    expect_error(device.wait(), ErrorKind::kernel_fault, {"grid_test.cpp:", "grid barrier"});
}

TEST_CASE("both clocks advance, and the timer agrees with the host's", "[clock]") {
    const Device device = GENERATE(every_device());
    if (device.info().kind == DeviceKind::webgpu) return;
    constexpr std::uint64_t pause = 2'000'000;
    const auto spin = [](Index, Slice<std::uint64_t> spent) {
        target::only<Feature::ptx, Feature::cpu>();
        const std::uint64_t cycles = clock_cycles();
        const std::uint64_t start = clock_nanoseconds();
        while (clock_nanoseconds() - start < pause) {
        }
        spent[0] = clock_nanoseconds() - start;
        spent[1] = clock_cycles() - cycles;
    };
    const auto spent = must(device.alloc<std::uint64_t>(2));
    must(device.launch(0, spin, spent));
    const std::uint64_t start = clock_nanoseconds();
    must(device.launch(1, spin, spent));
    const std::vector<std::uint64_t> found = must(spent.read());
    CHECK(found[0] >= pause);
    CHECK(found[0] <= clock_nanoseconds() - start);
    // From 10 MHz to 10 GHz.
    CHECK(found[1] >= pause / 100);
    CHECK(found[1] <= (clock_nanoseconds() - start) * 10);
}

}  // namespace
}  // namespace lanewise::test
