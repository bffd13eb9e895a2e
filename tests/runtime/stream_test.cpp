// Order, faults and lifetimes on streams, and in recordings.

#include "runtime/expect_error.hpp"
#include "runtime/kernels.hpp"
#include "support/devices.hpp"

#include <algorithm>
#include <thread>

namespace lanewise::test {
namespace {

void expect_index_fault(const auto& result, std::source_location at = std::source_location::current()) {
    expect_error(result, ErrorKind::kernel_fault, {"kernels.cpp:", "an index is out of range"}, at);
}

TEST_CASE("launches, copies and writes on a stream run in order") {
    const Device device = GENERATE(every_device());
    const Stream stream = GENERATE(false, true) ? must(device.create_stream()) : device.stream();
    const std::size_t count = GENERATE(1, 10'000'001);
    const auto values = must(device.alloc<int>(count));
    const auto first = must(values.slice(0, 1));
    const auto before = must(device.alloc<int>(1));
    must(append_digit_slowly(stream, first, 1));
    must(stream.copy(before, first));
    Ints source(count, 2);
    must(stream.write(values, source));
    std::ranges::fill(source, 0);
    must(append_digit(stream, values, 3));
    CHECK((must(values.read()) == Ints(count, 23)));
    CHECK(must(before.read()) == Ints{1});
}

TEST_CASE("a write from pinned memory has taken the values on return") {
    const Device device = GENERATE(every_device());
    const auto values = must(device.alloc<int>(1));
    const auto pinned = must(device.alloc_pinned<int>(1));
    must(append_digit_slowly(device.stream(), values, 1));
    pinned.span()[0] = 2;
    must(device.stream().write(values, pinned.span()));
    pinned.span()[0] = 3;
    CHECK(must(values.read()) == Ints{2});
}

TEST_CASE("events order streams, and time them") {
    const Device device = GENERATE(every_device());
    const Stream first = must(device.create_stream());
    const Stream second = must(device.create_stream());
    const auto values = must(device.alloc<int>(1));
    const auto out = must(device.alloc_pinned<int>(1));
    const Event start = must(first.mark());
    must(append_digit_slowly(first, values, 1));
    must(second.wait_for(must(first.mark())));
    must(append_digit_slowly(second, values, 2));
    must(first.wait_for(must(second.mark())));
    must(append_digit(first, values, 3));
    must(first.copy(out, values));
    const Event end = must(first.mark());
    must(end.wait());
    CHECK(out.span()[0] == 123);
    CHECK(start.done());
    CHECK(end.done());
    CHECK(must(end.seconds_since(start)) > 0);
}

TEST_CASE("an event that is polled comes to be done, though its stream was dropped") {
    const Device device = GENERATE(every_device());
    const auto out = must(device.alloc_pinned<int>(1));
    const Event end = [&] {
        const Stream stream = must(device.create_stream());
        const auto values = must(device.upload(Ints{4}));
        must(append_digit_slowly(stream, values, 2));
        must(stream.copy(out, values));
        return must(stream.mark());
    }();
    while (!end.done()) std::this_thread::yield();
    CHECK(out.span()[0] == 42);
}

TEST_CASE("a pipeline of replays hands the host each result, with the next already queued") {
    const Device device = GENERATE(every_device());
    const Stream compute = must(device.create_stream());
    const Stream transfer = must(device.create_stream());
    constexpr int steps = 6;
    const auto state = must(device.alloc<int>(1));
    const auto results = must(device.alloc<int>(steps));
    const auto seen = must(device.alloc_pinned<int>(steps));
    const Recording step = must(compute.record([&] { return append_digit(compute, state, 1); }));
    const auto queue_step = [&](int index) {
        must(step.replay());
        must(compute.copy(must(results.slice(index, 1)), state));
        must(transfer.wait_for(must(compute.mark())));
        must(transfer.copy(must(seen.slice(index, 1)), must(results.slice(index, 1))));
        return must(transfer.mark());
    };
    Event older = queue_step(0);
    for (int index = 1, expected = 1; index < steps; ++index, expected = expected * 10 + 1) {
        const Event newer = queue_step(index);
        must(older.wait());
        CHECK(seen.span()[index - 1] == expected);
        older = newer;
    }
    must(transfer.wait());
    CHECK(older.done());
}

TEST_CASE("a read waits for the writers on every stream, dropped ones too") {
    const Device device = GENERATE(every_device());
    constexpr int streams = 8;
    const auto values = must(device.alloc<int>(streams));
    for (int each = 0; each < streams; ++each) {
        must(append_digit_slowly(must(device.create_stream()), must(values.slice(each, 1)), each));
    }
    CHECK(must(values.read()) == Ints{0, 1, 2, 3, 4, 5, 6, 7});
}

TEST_CASE("each stream keeps its own first fault, which the next wait on it returns and clears") {
    const Device device = GENERATE(every_device());
    const Stream first = must(device.create_stream());
    const Stream second = must(device.create_stream());
    const auto one = must(device.alloc<int>(1));
    const auto other = must(device.alloc<int>(1));
    must(store_past_end(first, one));
    must(slice_past_end(first, one));
    must(slice_past_end(second, other));
    must(device.stream().wait_for(must(first.mark())));
    must(device.wait());
    expect_error(must(second.mark()).wait(), ErrorKind::kernel_fault, {"a sub-slice is out of range"});
    expect_index_fault(first.wait());
    must(first.wait());
    must(second.wait());
    CHECK(must(one.read()) == Ints{0});
}

TEST_CASE("a read returns the fault of the default stream or of the buffer's writer, and of no other") {
    const Device device = GENERATE(every_device());
    const Stream stream = must(device.create_stream());
    const auto faulted = must(device.alloc<int>(1));
    const auto bystander = must(device.alloc<int>(1));

    must(store_past_end(device.stream(), faulted));
    expect_index_fault(bystander.read());
    must(append_digit(stream, bystander, 1));
    must(stream.wait());

    must(store_past_end(stream, faulted));
    CHECK(must(bystander.read()) == Ints{1});
    expect_index_fault(faulted.read());
    CHECK(must(faulted.read()) == Ints{0});
    must(stream.wait());
}

TEST_CASE("a buffer that is dropped lives until its work ends") {
    const Device device = GENERATE(every_device());
    const Stream stream = must(device.create_stream());
    const std::size_t count = GENERATE(1, 1'000'000);
    const auto out = must(device.alloc<int>(count));
    must(append_digit_slowly(stream, must(out.slice(0, 1)), 1));
    must(stream.copy(out, must(device.upload(Ints(count, 7)))));
    const auto successor = must(device.upload(Ints(count, 9)));
    CHECK((must(out.read()) == Ints(count, 7)));
}

TEST_CASE("a loop that allocates, launches and drops does not run out, and loses no fault") {
    const Device device = GENERATE(every_device());
    const std::size_t count = std::min(must(device.free_memory()) / 3, device.info().max_buffer_bytes) / sizeof(int);
    must(store_past_end(device.stream(), must(device.alloc<int>(1))));
    for (int pass = 0; pass < 10; ++pass) {
        const auto large = must(device.alloc<int>(count));
        must(append_digit_slowly(device.stream(), must(large.slice(count - 1, 1)), 1));
    }
    expect_index_fault(device.wait());
}

TEST_CASE("a host far ahead of its stream loses no launch") {
    const Device device = GENERATE(every_device());
    const auto values = must(device.alloc<int>(20'000));
    must(append_digit_slowly(device.stream(), must(device.alloc<int>(1)), 1));
    for (std::size_t i = 0; i < values.size(); ++i) must(append_digit(device.stream(), must(values.slice(i, 1)), 1));
    CHECK((must(values.read()) == Ints(values.size(), 1)));
}

TEST_CASE("threads share a device, its default stream and its buffers") {
    const Device device = GENERATE(every_device());
    const auto shared = must(device.upload(Ints(5000, 1)));
    const auto work = [&](int digit) -> Result<bool> {
        const Stream stream = digit % 2 == 0 ? device.stream() : LW_TRY(device.create_stream());
        const auto own = LW_TRY(device.alloc<int>(shared.size()));
        LW_TRY(stream.copy(own, shared));
        LW_TRY(append_digit(stream, own, digit));
        const Recording recording = LW_TRY(stream.record([&] { return append_digit(stream, own, digit); }));
        LW_TRY(recording.replay());
        return LW_TRY(own.read()) == Ints(shared.size(), 100 + 11 * digit);
    };
    std::vector<std::string> failures(6);
    std::vector<std::jthread> threads;
    threads.reserve(failures.size());
    for (int digit = 0; digit < std::ssize(failures); ++digit) {
        threads.emplace_back([&, digit] {
            for (int pass = 0; pass < 40 && failures[digit].empty(); ++pass) {
                const Result<bool> right = work(digit);
                if (!right.value_or(false)) failures[digit] = right ? "wrong values" : right.error().message();
            }
        });
    }
    threads.clear();
    CHECK(failures == std::vector<std::string>(6));
}

TEST_CASE("a recording runs only when it is replayed, in the stream's order") {
    const Device device = GENERATE(every_device());
    const Stream stream = must(device.create_stream());
    const auto values = must(device.alloc<int>(1));
    const auto out = must(device.alloc_pinned<int>(1));
    const Recording recording = must(stream.record([&]() -> Result<void> {
        // Only the recording keeps this alive.
        const auto passing = LW_TRY(device.alloc<int>(1));
        LW_TRY(stream.copy(passing, values));
        LW_TRY(append_digit(stream, passing, 2));
        LW_TRY(stream.copy(values, passing));
        return stream.copy(out, values);
    }));
    must(stream.wait());
    CHECK(must(values.read()) == Ints{0});
    const auto successor = must(device.upload(Ints{9}));
    must(append_digit_slowly(stream, values, 1));
    must(recording.replay());
    must(recording.replay());
    must(append_digit(stream, values, 3));
    CHECK(must(values.read()) == Ints{1223});
    CHECK(out.span()[0] == 122);
    CHECK(must(successor.read()) == Ints{9});
    must(must(stream.record([] { return Result<void>(); })).replay());
}

TEST_CASE("a read follows a replay and reports its fault, even once the recording is dropped") {
    const Device device = GENERATE(every_device());
    const bool dropped = GENERATE(false, true);
    const Stream stream = must(device.create_stream());
    const auto values = must(device.alloc<int>(1));
    Recording slow = must(stream.record([&] { return append_digit_slowly(stream, values, 5); }));
    must(slow.replay());
    if (dropped) slow = {};
    CHECK(must(values.read()) == Ints{5});

    Recording faulty = must(stream.record([&] { return store_past_end(stream, values); }));
    must(faulty.replay());
    expect_index_fault(stream.wait());
    must(faulty.replay());
    if (dropped) faulty = {};
    expect_index_fault(values.read());
}

TEST_CASE("while a stream is recorded, this thread cannot wait on it, and other work is unaffected") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const auto values = must(device.alloc<int>(1));
    const Event event = must(stream.mark());
    const auto nothing = [] { return Result<void>(); };
    const Recording empty = must(stream.record(nothing));
    const Recording recording = must(stream.record([&]() -> Result<void> {
        const auto expect_refused = [](const auto& result) {
            expect_error(result, ErrorKind::invalid_argument, {"recording the stream"});
        };
        expect_refused(stream.wait());
        expect_refused(stream.wait_async().await_resume());
        expect_refused(stream.write(values, Ints{1}));
        expect_refused(stream.mark());
        expect_refused(stream.wait_for(event));
        expect_refused(stream.record(nothing));
        expect_refused(event.wait());
        expect_refused(empty.replay());
        expect_refused(values.read());

        Result<void> elsewhere;
        std::jthread([&] {
            elsewhere = append_digit(stream, values, 1).and_then([&] { return stream.wait(); });
        }).join();
        LW_TRY(elsewhere);
        const Stream other = LW_TRY(device.create_stream());
        LW_TRY(append_digit(other, values, 2));
        LW_TRY(other.wait());
        return append_digit(stream, values, 3);
    }));
    CHECK(must(values.read()) == Ints{12});
    must(recording.replay());
    CHECK(must(values.read()) == Ints{123});
}

TEST_CASE("a recording that fails or throws leaves the stream as it was") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const auto values = must(device.alloc<int>(1));
    const auto failing = [&]() -> Result<void> {
        LW_TRY(append_digit(stream, values, 1));
        return std::unexpected(Error(ErrorKind::bad_data, "the caller's own"));
    };
    expect_error(stream.record(failing), ErrorKind::bad_data, {"the caller's own"});
    const auto throwing = [&] {
        failing().value();
        return Result<void>();
    };
    // NOLINTNEXTLINE(bugprone-unused-return-value): the call throws, so there is no result.
    CHECK_THROWS(stream.record(throwing));
    must(append_digit(stream, values, 2));
    CHECK(must(values.read()) == Ints{2});
}

}  // namespace
}  // namespace lanewise::test
