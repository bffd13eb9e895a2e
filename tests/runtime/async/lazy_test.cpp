// Operations with work on devices.

#include <lanewise/lanewise.hpp>

#include "runtime/async/random_graph.hpp"
#include "runtime/expect_error.hpp"
#include "runtime/kernels.hpp"
#include "support/devices.hpp"

#include <array>
#include <thread>

namespace lanewise::test {
namespace {

void triple_and_add(Index i, Disjoint<std::uint32_t> words, std::uint32_t value) { words[i] = words[i] * 3 + value; }

void store_at(Group<1> /*group*/, Slice<std::uint32_t> words, std::uint32_t position) { words[position] = 1; }

Operation<> advance(const Device& device, const LazyWords& words, std::uint32_t value) {
    const auto size = words.then([](const BufferSlice<std::uint32_t>& slice) { return lazy::value(slice.size()); });
    return lazy::launch(device, size, kernel<triple_and_add>, words, value);
}

Operation<> faulting(const Device& device, const LazyWords& words) {
    return lazy::launch(device, Groups<1>{1}, kernel<store_at>, words, 1000U);
}

const GraphKernel graph_kernel{3, advance};

TEST_CASE("uploads, launches, copies and reads compose") {
    const Device device = GENERATE(every_device());
    const auto pinned = must(device.alloc_pinned<std::uint32_t>(2));
    const LazyWords words = lazy::upload(device, pinned);
    const LazyWords zeros = lazy::alloc<std::uint32_t>(device, 2);
    const auto all = when_all(advance(device, words, 1).then(lazy::read(words)), lazy::read(zeros),
                              lazy::read(lazy::upload(device, std::array{true, false})),
                              lazy::read(lazy::upload(device, Words())), lazy::copy(pinned, zeros));
    pinned.span()[1] = 5;
    CHECK(must(all.wait()) == std::tuple(Words{1, 16}, Words{0, 0}, std::vector{true, false}, Words()));
    CHECK(pinned.span()[1] == 0);
}

TEST_CASE("a launch takes an extent, and a shaped buffer that is not yet made") {
    const Device device = GENERATE(every_device());
    const Extent<2> extent{2, 3};
    const LazyWords words = lazy::alloc<std::uint32_t>(device, 6);
    const auto matrix = words.then([=](const auto& buffer) { return lazy::value(shaped(buffer, extent)); });
    const auto number = [](Point<2> at, Disjoint<std::uint32_t> out) {
        const auto [y, x] = at;
        out[at] = y * 10 + x;
    };
    CHECK(must(lazy::launch(device, extent, number, matrix).then(lazy::read(words)).wait()) ==
          Words{0, 1, 2, 10, 11, 12});
}

TEST_CASE("an operation keeps its buffers alive, and one that is dropped unrun does nothing") {
    const Device device = GENERATE(every_device());
    auto buffer = must(device.upload(Words{1}));
    std::ignore = lazy::launch(device, 1, kernel<triple_and_add>, buffer, 100U);
    const auto later = lazy::launch(device, 1, kernel<triple_and_add>, buffer, 1U).then(lazy::read(buffer));
    buffer = {};
    CHECK(must(later.wait()) == Words{4});
}

TEST_CASE("random graphs agree with a serial evaluation") {
    const Device device = GENERATE(every_device());
    for (std::uint32_t seed = 1; seed <= 12; ++seed) {
        check_graph_with_hazards({device}, graph_kernel, seed);
        check_dataflow_graph({device}, graph_kernel, seed);
    }
}

TEST_CASE("random graphs over several devices agree with a serial evaluation") {
    std::vector<Device> devices = devices_under_test();
    if (devices.size() == 1) devices.push_back(must(Device::open("cpu")));
    for (std::uint32_t seed = 101; seed <= 108; ++seed) {
        check_graph_with_hazards(devices, graph_kernel, seed);
        check_dataflow_graph(devices, graph_kernel, seed);
    }
}

TEST_CASE("an operation follows the work that streams already have on its buffers") {
    const Device device = GENERATE(every_device());
    const Stream stream = must(device.create_stream());
    const auto written = must(device.alloc<int>(1));
    const auto read = must(device.upload(Ints{5}));
    const auto copied = must(device.alloc<int>(1));
    must(append_digit_slowly(stream, written, 7));
    must(stream.copy(copied, read));
    const auto [value] = must(when_all(lazy::copy(read, lazy::upload(device, Ints{6})), lazy::read(written)).wait());
    CHECK(value != Ints{0});
    CHECK(must(copied.read()) == Ints{5});

    must(store_past_end(stream, written));
    expect_error(lazy::read(written).wait(), ErrorKind::kernel_fault, {"out of range"});
    must(stream.wait());
}

TEST_CASE("a host function sees finished work") {
    const Device device = GENERATE(every_device());
    const auto pinned = must(device.alloc_pinned<int>(1));
    const auto buffer = must(device.alloc<int>(1));
    must(append_digit_slowly(device.stream(), buffer, 7));
    const int seen = must(lazy::copy(pinned, buffer).then([&] { return pinned.span()[0]; }).wait());
    CHECK(seen == 7);
}

TEST_CASE("a call that fails skips what depends on it") {
    const Device device = GENERATE(every_device());
    const LazyWords words = lazy::value(must(device.upload(Words{1})));
    const LazyWords other = lazy::upload(device, Words{2});
    const auto too_long = lazy::launch(device, 2, kernel<triple_and_add>, words, 0U);
    expect_error(when_all(too_long.then(advance(device, words, 1)), advance(device, other, 1)).wait(),
                 ErrorKind::invalid_argument, {"Disjoint of 1"});
    CHECK(must(when_all(lazy::read(words), lazy::read(other)).wait()) == std::tuple(Words{1}, Words{7}));

    expect_error(lazy::read(lazy::alloc<int>(device, SIZE_MAX / 4)).wait(), ErrorKind::out_of_memory, {"memory"});
    expect_error(lazy::copy(words, lazy::alloc<std::uint32_t>(device, 3)).wait(), ErrorKind::invalid_argument,
                 {"has 1", "source 3"});
    expect_error(lazy::read(Buffer<int>()).wait(), ErrorKind::invalid_argument, {"moved from"});
    expect_error(lazy::upload(device, PinnedBuffer<int>()).wait(), ErrorKind::invalid_argument, {"moved from"});
}

TEST_CASE("a fault fails what depends on it, even through a buffer, and reaches no host function") {
    const Device device = GENERATE(every_device());
    const LazyWords bad = lazy::upload(device, Words{1});
    const LazyWords good = lazy::upload(device, Words{2});
    const LazyWords untouched = lazy::upload(device, Words{3});
    int calls = 0;
    const Operation<> fault = faulting(device, bad);
    const Operation<> queued_behind = fault.then(advance(device, bad, 1));
    const Operation<> behind_the_host = queued_behind.then([&] { ++calls; }).then(advance(device, untouched, 1));
    const Operation<Words> through_the_buffer = lazy::read(bad);
    const Operation<Words> independent = advance(device, good, 1).then(lazy::read(good));

    const auto expect_fault = [](const auto& result) {
        expect_error(result, ErrorKind::kernel_fault, {"lazy_test.cpp", "out of range"});
    };
    expect_fault(when_all(behind_the_host, through_the_buffer, independent).wait());
    expect_fault(fault.wait());
    expect_fault(queued_behind.wait());
    expect_fault(through_the_buffer.wait());
    expect_fault(fault.then(advance(device, untouched, 1)).wait());
    CHECK(calls == 0);
    CHECK(must(independent.wait()) == Words{7});
    CHECK(must(lazy::read(untouched).wait()) == Words{3});
    must(device.wait());
}

TEST_CASE("a fault is not charged to earlier launches, even of the same kernel") {
    const Device device = GENERATE(every_device());
    const LazyWords words = lazy::alloc<std::uint32_t>(device, 1);
    const Operation<> before = lazy::launch(device, Groups<1>{1}, kernel<store_at>, words, 0U);
    bool called = false;
    const Operation<> on_host = before.then([&] { called = true; });
    const Operation<> fault = before.then(faulting(device, words));
    expect_error(when_all(fault, on_host).wait(), ErrorKind::kernel_fault, {"out of range"});
    CHECK(called);
    must(before.wait());
}

TEST_CASE("a read that takes a run's fault does not hide it from the run") {
    const Device device = GENERATE(every_device());
    const auto buffer = must(device.alloc<std::uint32_t>(1));
    const auto peek = [&] {
        CHECK(!buffer.read());
        return lazy::value(0);
    };
    expect_error(faulting(device, lazy::value(buffer)).then(peek).wait(), ErrorKind::kernel_fault, {"out of range"});
}

TEST_CASE("threads share results, and each keeps its own fault") {
    const Device device = GENERATE(every_device());
    const LazyWords start = lazy::upload(device, Words{1});
    const LazyWords shared = advance(device, start, 1).then(start);
    std::array<int, 4> as_expected{};
    {
        std::array<std::jthread, 4> threads;
        for (std::uint32_t thread = 0; thread < as_expected.size(); ++thread) {
            threads[thread] = std::jthread([&, thread] {
                for (int pass = 0; pass < 20; ++pass) {
                    const LazyWords own = lazy::alloc<std::uint32_t>(device, 1);
                    const Operation<> work = thread == 0 ? faulting(device, own) : advance(device, own, thread);
                    const Result<Words> read = lazy::copy(own, shared).then(work).then(lazy::read(own)).wait();
                    as_expected[thread] += (thread == 0 ? !read : read == Words{12 + thread}) ? 1 : 0;
                }
            });
        }
    }
    CHECK(as_expected == std::array{20, 20, 20, 20});
}

TEST_CASE("a chain of 10,000 steps, each with a new buffer, is awaited") {
    const Device device = GENERATE(every_device());
    LazyWords words = lazy::upload(device, Words{1});
    std::uint32_t expected = 1;
    for (std::uint32_t link = 0; link < 5000; ++link) {
        const LazyWords next = lazy::alloc<std::uint32_t>(device, 1);
        words = lazy::copy(next, words).then(advance(device, next, link)).then(next);
        expected = expected * 3 + link;
    }
    const auto await = [](Operation<Words> read) -> Task<Result<Words>> { co_return co_await std::move(read); };
    CHECK(must(await(lazy::read(words)).get()) == Words{expected});
}

TEST_CASE("each replay of a recorded operation does what a run would") {
    const Device device = GENERATE(every_device());
    const Stream stream = must(device.create_stream());
    const auto pinned = must(device.alloc_pinned<std::uint32_t>(1));
    const LazyWords before = lazy::upload(device, Words{9});
    must(before.wait());
    const LazyWords input = lazy::upload(device, pinned);
    const LazyWords constant = lazy::upload(device, Words{2});
    const LazyWords zeros = lazy::alloc<std::uint32_t>(device, 1);
    const auto work = when_all(advance(device, input, 1), advance(device, constant, 1), advance(device, zeros, 1),
                               advance(device, before, 0));
    const auto [recording, buffers] = must(work.then(when_all(std::vector{input, constant, zeros})).record(stream));
    CHECK(must(lazy::read(before).wait()) == Words{9});
    for (const std::uint32_t value : {4U, 5U}) {
        pinned.span()[0] = value;
        must(recording.replay());
        CHECK(must(buffers[0].read()) == Words{value * 3 + 1});
        CHECK(must(buffers[1].read()) == Words{7});
        CHECK(must(buffers[2].read()) == Words{1});
    }
    CHECK(must(lazy::read(before).wait()) == Words{81});
    expect_error(zeros.wait(), ErrorKind::invalid_argument, {"has been recorded"});
    expect_error(lazy::read(before).record(stream), ErrorKind::unsupported, {"pinned memory"});
    expect_error(advance(device, before, 0).record(Stream()), ErrorKind::invalid_argument, {"stream is empty"});
    if (const Device cpu = must(Device::open("cpu")); device.info().name != "cpu") {
        expect_error(lazy::alloc<int>(cpu, 1).record(stream), ErrorKind::invalid_argument, {"has work on cpu"});
    }
}

}  // namespace
}  // namespace lanewise::test
