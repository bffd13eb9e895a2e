#include "device/operations/other_file.hpp"
#include "device/run_kernel.hpp"
#include "runtime/expect_error.hpp"

namespace lanewise::test {
namespace {

struct Filter {
    float gain;
    std::int16_t taps[3];
};

const Constant<Filter> filter{{2.F, {1, -2, 3}}};
Constant<Word[4]> evens{{0, 2, 4, 6}};
Constant<Word[4]> odds{{1, 3, 5, 7}};
Global<Word[16]> histogram;
Global<Word> ticks;

TEST_CASE("a Constant has its initial value until the host writes another", "[global]") {
    const Device device = GENERATE(every_device());
    const auto apply = [](Word i) { return filter->gain * static_cast<float>(filter->taps[i]); };
    CHECK(must(map_on(device, Words{0, 1, 2}, apply)) == std::vector{2.F, -4.F, 6.F});
    must(filter.write(device, {0.5F, {8, 6, -4}}));
    CHECK(must(map_on(device, Words{0, 1, 2}, apply)) == std::vector{4.F, 3.F, -2.F});
    CHECK(must(filter.read(device)).taps[1] == 6);
}

TEST_CASE("a Global keeps what kernels write, and its indices are checked", "[global]") {
    const Device device = GENERATE(every_device());
    const auto count = [](Index i, Input x) { atomic_add(histogram[x[i]], 1); };
    const Words input = random_words(5000, 16);
    Words expected(16);
    for (const Word value : input) expected[value] += 2;
    const auto values = must(device.upload(input));
    for (int pass = 0; pass < 2; ++pass) must(device.launch(input.size(), count, values));
    CHECK(must(histogram.read(device)) == expected);

    must(device.launch(1, count, must(device.upload(Words{16}))));
    expect_error(device.wait(), ErrorKind::kernel_fault, {"global_test.cpp:", "out of range"});
    expect_error(histogram.write(device, Words(17)), ErrorKind::invalid_argument, {"17 elements"});
}

TEST_CASE("kernels in different files share one instance", "[global]") {
    const Device device = GENERATE(every_device());
    must(add_steps_in_other_file(device, 100));
    must(device.launch(1, [](Index) { *inline_total = *inline_total * 2 + *declared_step; }));
    must(declared_step.write(device, 1));
    must(add_steps_in_other_file(device, 3));
    CHECK(must(inline_total.read(device)) == 1008);
}

TEST_CASE("a kernel may choose among variables, and have a static one", "[global]") {
    const Device device = GENERATE(every_device());
    const auto pick = [](Word i) {
        static Constant<Word> base{100};
        const Constant<Word[4]>& table = i % 2 == 0 ? evens : odds;
        return *base + table[i / 2];
    };
    CHECK(must(map_on(device, Words{7, 2, 5, 0}, pick)) == Words{107, 102, 105, 100});
}

TEST_CASE("a recording uses a Global, and a read waits for its writer on any stream", "[global]") {
    const Device device = GENERATE(every_device());
    const Stream stream = must(device.create_stream());
    const auto seen = must(device.alloc<Word>(1));
    const Recording tick = must(stream.record([&]() -> Result<void> {
        LW_TRY(stream.launch(10, [](Index) { atomic_add(*ticks, 1); }));
        return stream.copy(seen, LW_TRY(ticks.on(device)));
    }));
    for (int pass = 0; pass < 7; ++pass) must(tick.replay());
    CHECK(must(ticks.read(device)) == 70);
    CHECK(must(seen.read()) == Words{70});
}

TEST_CASE("a launch refuses an argument that would change a Constant under the kernel", "[global]") {
    const Device device = GENERATE(every_device());
    const auto copy = [](Index i, Output out) { out[i] = evens[i]; };
    expect_error(device.launch(4, copy, must(evens.on(device))), ErrorKind::invalid_argument,
                 {"argument 1", "Constant"});
    const auto clear = [](Index i, Disjoint<Word> out) { out[i] = histogram[0]; };
    expect_error(device.launch(4, clear, must(histogram.on(device))), ErrorKind::invalid_argument, {"Disjoint"});
}

}  // namespace
}  // namespace lanewise::test
