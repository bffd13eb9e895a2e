// The pool, peer copies and the scheduler against the mock driver. It runs no work until something waits for that
// work, so a missing wait always shows, and it counts the calls that a real driver would hide.

#include <lanewise/lanewise.hpp>

#include "runtime/async/random_graph.hpp"
#include "runtime/expect_error.hpp"
#include "runtime/mock_kernel.hpp"

#include <algorithm>
#include <set>

namespace lanewise::test {
namespace {

using Trace = std::vector<std::string>;

const detail::KernelInfo& add_kernel() {
    static const detail::KernelInfo& kernel = kernel_of({ptx(75)});
    return kernel;
}

/// What lazy::launch does, for a kernel that no compiler built.
Operation<> add(const Device& device, const LazyWords& words, std::uint32_t value) {
    const auto body = [device, value](detail::Turn& turn) {
        return turn.launch(device, [&](const Stream& stream) {
            return launch(stream, add_kernel(), turn.input<BufferSlice<std::uint32_t>>(0), value);
        });
    };
    return detail::step(detail::Timing::queued, body, words);
}

struct OnMock {
    OnMock() = default;
    OnMock(const OnMock&) = delete;
    OnMock& operator=(const OnMock&) = delete;
    // NOLINTNEXTLINE(readability-container-size-empty): a failed comparison prints the misuses.
    ~OnMock() { CHECK(card.misuses == Trace{}); }

    /// The stream of each entry in the trace that is `what`.
    [[nodiscard]] std::vector<cuda::StreamHandle> streams_of(std::string_view what) const {
        std::vector<cuda::StreamHandle> streams;
        for (std::size_t entry = 0; entry < card.trace.size(); ++entry) {
            if (card.trace[entry].starts_with(what)) streams.push_back(card.streams[entry]);
        }
        return streams;
    }
    void clear_trace() {
        card.trace.clear();
        card.streams.clear();
    }

    MockCard& card = new_card();
    Device device = card.open();
    Stream stream = device.stream();
};

TEST_CASE_METHOD(OnMock, "to allocate and drop in a loop calls no driver, and a first use adds one fill") {
    must(launch(stream, add_kernel(), must(device.alloc<std::uint32_t>(100))));
    const int calls = card.calls;
    for (int pass = 0; pass < 10; ++pass) must(device.alloc<std::uint32_t>(100 - pass));
    CHECK(card.calls == calls);

    clear_trace();
    for (int pass = 0; pass < 2; ++pass) must(launch(stream, add_kernel(), must(device.alloc<std::uint32_t>(100))));
    CHECK(card.trace == Trace{"fill", "launch 1x256", "fill", "launch 1x256"});
    CHECK(card.calls == calls + 4);
}

TEST_CASE_METHOD(OnMock, "memory that a copy overwrites is not filled, and an upload reuses idle memory") {
    const auto source = must(device.upload(Words{1, 2}));
    must(device.upload(Words{3, 4}));
    clear_trace();
    must(stream.copy(must(device.alloc<std::uint32_t>(2)), source));
    CHECK(card.trace == Trace{"copy"});
    must(device.wait());
    CHECK(must(must(device.upload(Words{5, 6})).read()) == Words{5, 6});
    CHECK(card.device_blocks.size() == 2);
}

TEST_CASE_METHOD(OnMock, "a stream is not made to wait for memory while there is more to be had") {
    const Stream other = must(device.create_stream());
    must(launch(stream, add_kernel(), must(stream.alloc<std::uint32_t>(2))));
    clear_trace();
    const int waits = card.host_waits;
    must(launch(other, add_kernel(), must(other.alloc<std::uint32_t>(2))));
    CHECK(streams_of("wait").empty());
    CHECK(card.host_waits == waits);

    // Device::alloc takes the default stream's memory, so here the other stream has to wait, but the host does not.
    must(launch(other, add_kernel(), must(device.alloc<std::uint32_t>(2))));
    CHECK(streams_of("wait").size() == 1);
    CHECK(card.host_waits == waits);
}

TEST_CASE_METHOD(OnMock, "a host that runs ahead on another stream takes a bounded number of blocks") {
    const Stream other = must(device.create_stream());
    for (int pass = 0; pass < 100; ++pass) must(launch(other, add_kernel(), must(device.alloc<std::uint32_t>(2))));
    CHECK(card.device_blocks.size() <= 16);
}

TEST_CASE_METHOD(OnMock, "sizes that creep up are given room to grow") {
    for (std::size_t count = 10'000; count < 11'000; ++count) must(device.alloc<std::uint32_t>(count));
    CHECK(card.device_blocks.size() == 2);
}

TEST_CASE_METHOD(OnMock, "the pool is bounded, and gives memory back under pressure and on request") {
    const auto fill_pool = [&] {
        std::vector<Buffer<std::uint32_t>> buffers(64);
        for (Buffer<std::uint32_t>& buffer : buffers) buffer = must(device.alloc<std::uint32_t>(1 << 18));
        must(launch(stream, add_kernel(), buffers.back()));
    };
    fill_pool();
    must(device.wait());
    CHECK(card.device_blocks.size() == card.memory_bytes / 8 >> 20);
    CHECK(must(device.free_memory()) == card.memory_bytes);

    fill_pool();
    CHECK(must(device.alloc<std::byte>(card.memory_bytes)).size() == card.memory_bytes);

    const std::size_t pinned = card.pinned_blocks.size();
    fill_pool();
    must(device.alloc_pinned<int>(1));
    must(device.trim());
    CHECK(card.device_blocks.empty());
    CHECK(card.pinned_blocks.size() == pinned);
}

TEST_CASE_METHOD(OnMock, "uploads and reads that do not wait reuse their pinned memory") {
    const Words values(100'000, 7);
    const auto busy = must(device.alloc<std::uint32_t>(1));
    const auto round_trip = [&] {
        must(launch(stream, add_kernel(), busy));
        const int waits = card.host_waits;
        auto read = must(stream.upload(values)).read_async();
        CHECK(card.host_waits == waits);
        CHECK((must(read.await_resume()) == values));
    };
    round_trip();
    const int allocations = card.allocations;
    round_trip();
    CHECK(card.allocations == allocations);
}

TEST_CASE_METHOD(OnMock, "a copy between two GPUs is one call, ordered by events on both") {
    const OnMock peer;
    const auto from = must(device.upload(Words{1}));
    const auto to = must(peer.device.upload(Words{50}));
    const Stream writer = must(device.create_stream());
    const int waits = card.host_waits + peer.card.host_waits;
    must(launch(writer, add_kernel(), from, 2));
    must(launch(peer.stream, add_kernel(), to, 100));
    must(peer.stream.copy(to, from));
    must(launch(stream, add_kernel(), from, 4));
    must(launch(peer.stream, add_kernel(), to, 10));
    CHECK(card.host_waits + peer.card.host_waits == waits);
    CHECK(must(from.read()) == Words{7});
    CHECK(must(to.read()) == Words{13});

    // Pushed from a buffer that is dropped at once, and whose memory is then taken over.
    must(stream.copy(to, must(device.upload(Words{21}))));
    must(launch(stream, add_kernel(), must(device.alloc<std::uint32_t>(1))));
    must(device.wait());
    CHECK(must(to.read()) == Words{21});
    CHECK(card.linked_peers == std::vector{peer.card.ordinal});
    CHECK(peer.card.linked_peers == std::vector{card.ordinal});
}

TEST_CASE_METHOD(OnMock, "branches get streams of their own, a chain keeps one, and the host waits only at the end") {
    const auto branch = [&] {
        const LazyWords words = lazy::upload(device, Words{1});
        return add(device, words, 1).then(add(device, words, 2)).then(words);
    };
    const LazyWords left = branch();
    const LazyWords right = branch();
    const auto check_queued = [&, waits = card.host_waits] {
        const std::vector<cuda::StreamHandle> launches = streams_of("launch");
        const std::vector<cuda::StreamHandle> copies = streams_of("copy");
        CHECK(launches == std::vector{launches.at(0), launches.at(0), launches.at(2), launches.at(2)});
        CHECK(copies.at(0) == copies.at(1));
        CHECK(std::set{launches.at(0), launches.at(2), copies.at(0)}.size() == 3);
        // One for each upload, and at the join one for each stream that the other branch used.
        CHECK(streams_of("wait").size() == 4);
        CHECK(card.host_waits == waits);
        return lazy::read(left);
    };
    CHECK(must(when_all(left, right).then(lazy::copy(left, right)).then(check_queued).wait()) == Words{4});

    const int objects = card.live_objects;
    must(when_all(branch(), branch()).wait());
    CHECK(card.live_objects == objects);
}

TEST_CASE_METHOD(OnMock, "ranges of one buffer that are apart, or only read, do not hold each other up") {
    const auto buffer = must(device.alloc<std::uint32_t>(4));
    const auto first = lazy::value(buffer.slice(0, 2));
    const auto second = lazy::value(buffer.slice(2, 2));
    must(when_all(add(device, first, 1), add(device, second, 2)).wait());
    must(when_all(lazy::read(first), lazy::read(first)).wait());
    CHECK(streams_of("wait").empty());
}

TEST_CASE_METHOD(OnMock, "random graphs on one GPU and on two agree with a serial evaluation") {
    const OnMock peer;
    const GraphKernel kernel{1, add};
    for (std::uint32_t seed = 1; seed <= 40; ++seed) {
        for (const auto& devices : {std::vector{device}, std::vector{device, peer.device}}) {
            check_graph_with_hazards(devices, kernel, seed);
            check_dataflow_graph(devices, kernel, seed);
        }
    }
}

TEST_CASE_METHOD(OnMock, "a device that is lost in the middle of a run fails the rest") {
    const LazyWords words = lazy::upload(device, Words{1});
    const auto lose = [&] {
        card.sticky = cuda::Status::illegal_address;
        return lazy::value(0);
    };
    bool called = false;
    expect_error(add(device, words, 1).then(lose).then([&] { called = true; }).wait(), ErrorKind::device_lost,
                 {"lost"});
    expect_error(lazy::alloc<int>(device, 1).wait(), ErrorKind::device_lost, {"lost"});
    CHECK(!called);
}

}  // namespace
}  // namespace lanewise::test
