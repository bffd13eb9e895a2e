// The reuse of dropped buffers' memory, and allocation in a stream's order.

#include <lanewise/lanewise.hpp>

#include "runtime/allocation.hpp"
#include "runtime/expect_error.hpp"
#include "runtime/kernels.hpp"
#include "support/devices.hpp"

#include <array>
#include <numeric>
#include <random>
#include <thread>

namespace lanewise::test {
namespace {

const void* memory_of(const BufferSlice<int>& buffer) { return region_of(buffer).allocation->memory.get(); }

TEST_CASE("a loop takes over its own memory while that is in use, and finds zeros") {
    const Device device = GENERATE(every_device());
    must(device.trim());
    const Stream stream = must(device.create_stream());
    const auto results = must(device.alloc<int>(4));
    const void* first = nullptr;
    for (int pass = 0; pass < 4; ++pass) {
        const auto scratch = must(stream.alloc<int>(1));
        if (pass == 0) first = memory_of(scratch);
        CHECK(memory_of(scratch) == first);
        must(append_digit_slowly(stream, scratch, pass + 1));
        must(stream.copy(must(results.slice(pass, 1)), scratch));
    }
    CHECK(must(results.read()) == Ints{1, 2, 3, 4});
}

TEST_CASE("other streams wait for a buffer's last owner and for its zeros") {
    const Device device = GENERATE(every_device());
    must(device.trim());
    const std::array streams{must(device.create_stream()), must(device.create_stream())};
    const auto kept = must(device.alloc<int>(2));
    auto buffer = must(device.alloc<int>(2));
    const void* memory = memory_of(buffer);
    must(append_digit_slowly(device.stream(), buffer, 9));
    must(device.stream().copy(kept, buffer));
    buffer = {};

    buffer = must(device.alloc<int>(2));
    REQUIRE(memory_of(buffer) == memory);
    must(append_digit(streams[0], must(buffer.slice(0, 1)), 1));
    must(append_digit(streams[1], must(buffer.slice(1, 1)), 2));
    CHECK(must(buffer.read()) == Ints{1, 2});
    CHECK(must(kept.read()) == Ints{9, 9});
}

TEST_CASE("reused memory is zero however it is first used") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const auto reused = [&] {
        must(stream.write(must(device.alloc<int>(3)), Ints{7, 7, 7}));
        return must(device.alloc<int>(3));
    };
    CHECK(must(reused().read()) == Ints{0, 0, 0});
    CHECK(must(reused().read_async().await_resume()) == Ints{0, 0, 0});
    const auto written = reused();
    must(stream.write(written, Ints{1}));
    CHECK(must(written.read()) == Ints{1, 0, 0});
    must(stream.copy(written, reused()));
    CHECK(must(written.read()) == Ints{0, 0, 0});
    const auto recorded = reused();
    const Recording recording = must(stream.record([&] { return append_digit(stream, recorded, 1); }));
    must(recording.replay());
    must(recording.replay());
    CHECK(must(recorded.read()) == Ints{11, 11, 11});

    must(device.alloc_pinned<int>(3)).span()[2] = 7;
    CHECK(must(device.alloc_pinned<int>(3)).span()[2] == 0);
}

TEST_CASE("a new buffer does not inherit its last owner's fault") {
    const Device device = GENERATE(every_device());
    const Stream stream = must(device.create_stream());
    must(store_past_end(stream, must(stream.alloc<int>(5))));
    CHECK(must(must(stream.alloc<int>(5)).read()) == Ints(5));
    expect_error(stream.wait(), ErrorKind::kernel_fault, {"out of range"});
}

TEST_CASE("an upload takes its place in a busy stream") {
    const Device device = GENERATE(every_device());
    const Stream stream = must(device.create_stream());
    Ints values(GENERATE(0, 3, 300'001));
    std::ranges::iota(values, 1);
    const Ints expected = values;
    must(append_digit_slowly(stream, must(stream.alloc<int>(1)), 1));
    const auto uploaded = must(stream.upload(values));
    std::ranges::fill(values, 0);
    CHECK((must(uploaded.read()) == expected));
    expect_error(Stream().alloc<int>(1), ErrorKind::invalid_argument, {"stream is empty"});
    expect_error(stream.alloc<int>(SIZE_MAX / 2), ErrorKind::out_of_memory, {"elements of 4 bytes"});
    expect_error(stream.record([&] { return stream.upload(Ints{1}).transform([](const auto&) {}); }),
                 ErrorKind::invalid_argument, {"upload", "recording"});
}

TEST_CASE("threads that allocate and drop on several streams never see each other's data") {
    const Device device = GENERATE(every_device());
    const auto churn = [&](int digit) -> Result<int> {
        std::mt19937 random(digit);
        const std::array streams{device.stream(), LW_TRY(device.create_stream())};
        int wrong = 0;
        for (int pass = 0; pass < 300; ++pass) {
            const Stream& stream = streams[random() % 2];
            const std::size_t count = 1000 + random() % 300;
            const auto source = random() % 4;
            const Ints start(count, source < 2 ? 0 : digit);
            const auto buffer = LW_TRY(source == 0   ? device.alloc<int>(count)
                                       : source == 1 ? streams[random() % 2].alloc<int>(count)
                                       : source == 2 ? device.upload(start)
                                                     : stream.upload(start));
            LW_TRY(append_digit(stream, buffer, digit));
            if (random() % 4 == 0 && LW_TRY(buffer.read()) != Ints(count, start[0] * 10 + digit)) ++wrong;
        }
        return wrong;
    };
    std::array<Result<int>, 3> wrong;
    {
        std::array<std::jthread, 3> threads;
        for (int thread = 0; thread < 3; ++thread)
            threads[thread] = std::jthread([&, thread] { wrong[thread] = churn(thread + 1); });
    }
    for (const Result<int>& count : wrong) CHECK(must(count) == 0);
}

}  // namespace
}  // namespace lanewise::test
