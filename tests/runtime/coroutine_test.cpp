// The awaitable form of each wait. Catch's assertions stay on the test's own thread.

#include "runtime/expect_error.hpp"
#include "runtime/kernels.hpp"
#include "support/devices.hpp"

#include <future>
#include <memory>
#include <stdexcept>

namespace lanewise::test {
namespace {

/// Another library's coroutine type: it starts at once, and its value goes to a future.
template <class T>
struct Eager {
    struct promise_type {
        std::promise<T> value;
        Eager get_return_object() { return {value.get_future()}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_value(T result) { value.set_value(std::move(result)); }
        void unhandled_exception() { value.set_exception(std::current_exception()); }
    };
    std::future<T> future;
};

Task<Result<Ints>> await_each_kind(Device device) {
    const Stream stream = LW_CO_TRY(device.create_stream());
    const auto values = LW_CO_TRY(device.alloc<int>(1));
    LW_CO_TRY(append_digit_slowly(device.stream(), values, 1));
    LW_CO_TRY(co_await device.wait_async());
    LW_CO_TRY(append_digit_slowly(stream, values, 2));
    LW_CO_TRY(co_await stream.wait_async());
    LW_CO_TRY(append_digit_slowly(device.stream(), values, 3));
    const Event event = LW_CO_TRY(device.stream().mark());
    LW_CO_TRY(co_await event.wait_async());
    LW_CO_TRY(append_digit_slowly(stream, values, 4));
    co_return co_await values.read_async();
}

Task<Result<int>> block_after_resuming(Device device, int depth) {
    const auto values = LW_CO_TRY(device.alloc<int>(1));
    LW_CO_TRY(append_digit_slowly(device.stream(), values, 1));
    LW_CO_TRY(co_await device.wait_async());
    const int below = depth == 0 ? 0 : LW_CO_TRY(block_after_resuming(device, depth - 1).get());
    LW_CO_TRY(append_digit(device.stream(), values, 0));
    LW_CO_TRY(device.wait());
    co_return below + LW_CO_TRY(values.read())[0];
}

template <class Awaitable>
auto awaited(Awaitable awaitable) -> Task<decltype(awaitable.await_resume())> {
    co_return co_await awaitable;
}

Eager<Result<Ints>> read_eagerly(BufferSlice<int> values) { co_return co_await values.read_async(); }

TEST_CASE("each wait can be awaited") {
    const Device device = GENERATE(every_device());
    CHECK(must(await_each_kind(device).get()) == Ints{1234});
    CHECK(must(awaited(must(device.alloc<bool>(2)).read_async()).get()) == std::vector{false, false});
    CHECK(must(awaited(must(device.alloc<int>(0)).read_async()).get()).empty());
}

TEST_CASE("a resumed coroutine may block, even on another coroutine") {
    const Device device = GENERATE(every_device());
    CHECK(must(block_after_resuming(device, 3).get()) == 40);
}

TEST_CASE("an awaited wait returns the fault once, and one that is never awaited leaves it") {
    const Device device = GENERATE(every_device());
    const Stream stream = must(device.create_stream());
    const auto values = must(device.alloc<int>(1));
    must(store_past_end(stream, values));
    static_cast<void>(stream.wait_async());
    expect_error(awaited(stream.wait_async()).get(), ErrorKind::kernel_fault, {"out of range"});
    must(store_past_end(stream, values));
    expect_error(awaited(values.read_async()).get(), ErrorKind::kernel_fault, {"out of range"});
    must(stream.wait());
    expect_error(awaited(Buffer<int>().read_async()).get(), ErrorKind::invalid_argument, {"moved from"});
    expect_error(awaited(Event().wait_async()).get(), ErrorKind::invalid_argument, {"event is empty"});
}

TEST_CASE("an awaited read gives the values as of its call, in any coroutine type") {
    const Device device = GENERATE(every_device());
    const auto values = must(device.alloc<int>(1));
    std::vector<Eager<Result<Ints>>> reads;
    for (int digit = 1; digit <= 4; ++digit) {
        must(append_digit_slowly(device.stream(), values, digit));
        reads.push_back(read_eagerly(values));
    }
    Ints seen;
    for (auto& read : reads) seen.push_back(must(read.future.get()).at(0));
    CHECK(seen == Ints{1, 12, 123, 1234});
}

Task<> increment(int& count) {
    ++count;
    co_return;
}

Task<std::unique_ptr<int>> increment_often(int& count, int times) {
    for (int pass = 0; pass < times; ++pass) co_await increment(count);
    if (times == 0) throw std::invalid_argument("the caller's own");
    co_return std::make_unique<int>(count);
}

TEST_CASE("a task is lazy, nests without growing the stack, and hands on its value or exception") {
    int count = 0;
    static_cast<void>(increment(count));
    auto task = increment_often(count, 1'000'000);
    CHECK(count == 0);
    CHECK(*task.get() == 1'000'000);
    CHECK_THROWS_AS(increment_often(count, 0).get(), std::invalid_argument);
}

}  // namespace
}  // namespace lanewise::test
