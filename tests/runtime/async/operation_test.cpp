// How operations compose, fail and end, with no device.

#include <lanewise/lazy.hpp>
#include <lanewise/task.hpp>

#include "runtime/expect_error.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>

namespace lanewise::test {
namespace {

constexpr int long_chain = 100'000;

Operation<int> failing(const char* message) { return lazy::value(Result<int>(std::unexpect, ErrorKind::io, message)); }

Operation<int> count_down(int left) {
    return lazy::call([left] { return left == 0 ? lazy::value(7) : count_down(left - 1); });
}

TEST_CASE("an operation does nothing until it is run, and runs once however many use it") {
    int calls = 0;
    const Operation<int> shared = lazy::call([&] { return 10 * ++calls; });
    const auto sum = when_all(shared, shared.then([](int value) { return value + 1; }), lazy::call([] {}))
                         .then([](int first, int second) { return std::to_string(first + second); });
    CHECK(calls == 0);
    CHECK(must(sum.wait()) == "21");
    CHECK(must(sum.wait()) == "21");
    CHECK(must(shared.wait()) == 10);
    CHECK(calls == 1);
}

TEST_CASE("then takes a function of any shape, or an operation") {
    const Operation<int> two = lazy::value(2);
    CHECK(must(two.then([] { return 'a'; }).wait()) == 'a');
    CHECK(must(two.then([](const auto& value) -> Result<int> { return value * 3; }).wait()) == 6);
    CHECK(must(two.then([](int value) -> Result<Operation<int>> { return lazy::value(-value); }).wait()) == -2);
    CHECK(must(two.then(lazy::value(0.5)).wait()) == 0.5);
    CHECK(must(two.then([own = std::make_unique<int>(4)](int value) { return *own + value; }).wait()) == 6);
    CHECK(must(when_all(two, lazy::value('b')).wait()) == std::tuple(2, 'b'));
    CHECK(must(when_all(std::vector{two, lazy::value(3)}).wait()) == std::vector{2, 3});
    CHECK(must(when_all(std::vector<Operation<int>>()).wait()).empty());
    static_assert(std::is_same_v<decltype(when_all(Operation<>(), Operation<>())), Operation<>>);
    must(when_all().wait());
}

TEST_CASE("an error skips what depends on it, and nothing else") {
    std::string ran;
    const auto note = [&](char letter) { return lazy::call([&ran, letter] { ran += letter; }); };
    const auto broken = note('a').then(failing("the disk is gone")).then(note('b'));
    const auto independent = note('c');
    expect_error(when_all(broken, failing("another"), independent).then(note('d')).wait(), ErrorKind::io, {"disk"});
    expect_error(broken.wait(), ErrorKind::io, {"disk"});
    must(independent.wait());
    CHECK(ran == "ac");
}

TEST_CASE("a function that throws gives an error") {
    expect_error(lazy::call([]() -> int { throw std::runtime_error("no such key"); }).wait(),
                 ErrorKind::invalid_argument, {"threw", "no such key"});
}

TEST_CASE("the last handle's value is moved, and a shared one that cannot be copied is an error") {
    std::vector<int> values(3);
    const int* elements = values.data();
    const auto [moved] = must(when_all(lazy::value(std::move(values))).wait());
    CHECK(moved.data() == elements);

    Operation<std::unique_ptr<int>> only = lazy::call([] { return std::make_unique<int>(5); });
    expect_error(only.wait(), ErrorKind::invalid_argument, {"cannot be copied", "std::move"});
    const std::unique_ptr<int> taken = must(std::move(only).wait());
    CHECK(*taken == 5);
}

TEST_CASE("an operation that is empty, or that needs itself, is an error") {
    expect_error(Operation<int>().wait(), ErrorKind::invalid_argument, {"is empty"});
    expect_error(lazy::call([] { return Operation<>(); }).wait(), ErrorKind::invalid_argument, {"is empty"});
    Operation<int> loop;
    loop = lazy::call([&] { return loop; });
    expect_error(loop.wait(), ErrorKind::invalid_argument, {"depends on itself"});
    loop = lazy::call([&] { return loop.wait(); });
    expect_error(loop.wait(), ErrorKind::invalid_argument, {"unfinished operation"});
    CHECK(must(lazy::call([] { return count_down(3).wait(); }).wait()) == 7);
}

TEST_CASE("long chains run and are dropped on a shallow stack") {
    Operation<int> inputs = lazy::value(0);
    Operation<int> captures = lazy::value(7);
    for (int link = 0; link < long_chain; ++link) {
        inputs = std::move(inputs).then([](int value) { return value + 1; });
        captures = lazy::value(0).then(std::move(captures));
    }
    SECTION("run") {
        CHECK(must(inputs.wait()) == long_chain);
        CHECK(must(captures.wait()) == 7);
        CHECK(must(count_down(long_chain).wait()) == 7);
    }
    SECTION("dropped") {
        const auto token = std::make_shared<int>();
        inputs = lazy::value(token).then(std::move(inputs)).then(std::move(captures));
        CHECK(token.use_count() == 2);
        inputs = {};
        CHECK(token.use_count() == 1);
    }
}

TEST_CASE("threads that need the same operations share one run of each") {
    for (int pass = 0; pass < 50; ++pass) {
        std::atomic<int> calls = 0;
        std::vector<Operation<int>> shared;
        shared.reserve(8);
        for (int value = 0; value < 8; ++value) {
            shared.push_back(lazy::call([&calls, value] {
                ++calls;
                std::this_thread::yield();
                return value;
            }));
        }
        std::vector<Result<std::vector<int>>> results(4);
        {
            std::vector<std::jthread> threads;
            for (auto& result : results) {
                threads.emplace_back([&result, shared] { result = when_all(shared).wait(); });
                std::ranges::rotate(shared, shared.begin() + 2);
            }
        }
        CHECK(calls == 8);
        CHECK(must(results[1]) == std::vector{2, 3, 4, 5, 6, 7, 0, 1});
    }
}

TEST_CASE("a coroutine awaits a value or an error") {
    const auto add = [](Operation<int> first, Operation<int> second) -> Task<Result<int>> {
        const int left = LW_CO_TRY(co_await first);
        co_return left + LW_CO_TRY(co_await std::move(second));
    };
    CHECK(must(add(count_down(2), lazy::value(1)).get()) == 8);
    expect_error(add(count_down(2), failing("no file")).get(), ErrorKind::io, {"no file"});
}

TEST_CASE("a coroutine that is destroyed while it awaits stops the run, and another may finish it") {
    std::promise<void> blocked;
    std::promise<void> destroyed;
    std::promise<void> reached;
    std::atomic<int> calls = 0;
    // Another thread has the first input, so the awaited run is held up outside any function.
    const Operation<> slow = lazy::call([&] {
        blocked.set_value();
        destroyed.get_future().wait();
    });
    std::jthread other([&] { std::ignore = slow.wait(); });
    blocked.get_future().wait();
    const Operation<int> last = when_all(slow, lazy::call([&] { reached.set_value(); })).then([&] { return ++calls; });

    bool resumed = false;
    {
        Task<> task = [](Operation<int> awaited, bool& flag) -> Task<> {
            std::ignore = co_await awaited;
            flag = true;
        }(last, resumed);
        task.await_suspend(std::noop_coroutine()).resume();
        reached.get_future().wait();
    }
    destroyed.set_value();
    other.join();
    CHECK(calls == 0);
    CHECK(must(last.wait()) == 1);
    CHECK(!resumed);
}

}  // namespace
}  // namespace lanewise::test
