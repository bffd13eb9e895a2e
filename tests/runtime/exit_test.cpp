// The process must end cleanly with work in flight, and with handles that are destroyed after `main`.

#include "runtime/kernels.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <cstdlib>

namespace lanewise::test {
namespace {

/// Made before the runtime's own statics and the driver's, and so destroyed after them.
struct Survivors {
    std::vector<Stream> streams;
    std::vector<Buffer<int>> buffers;
    std::vector<PinnedBuffer<int>> pinned;
    std::vector<Event> events;
    std::vector<Recording> recordings;

    ~Survivors() {
        // A GPU's driver may have shut down by now, and that must be an error like any other.
        for (const Buffer<int>& buffer : buffers) {
            const Result<Ints> values = buffer.read();
            if (values ? *values != Ints{111} : values.error().kind() != ErrorKind::device_lost) std::_Exit(1);
        }
    }
} survivors;

TEST_CASE("handles and work outlive main") {
    const Device device = GENERATE(every_device());
    const Stream stream = survivors.streams.emplace_back(must(device.create_stream()));
    const BufferSlice<int> values = survivors.buffers.emplace_back(must(device.alloc<int>(1)));
    const Recording recording =
        survivors.recordings.emplace_back(must(stream.record([&] { return append_digit_slowly(stream, values, 1); })));
    must(recording.replay());
    CHECK(must(values.read()) == Ints{1});
    must(recording.replay());
    must(recording.replay());
    must(stream.copy(survivors.pinned.emplace_back(must(device.alloc_pinned<int>(1))), values));
    survivors.events.push_back(must(stream.mark()));

    // Nothing waits for this.
    const Stream abandoned = must(device.create_stream());
    const auto dropped = must(device.alloc<int>(64));
    for (int pass = 0; pass < 5; ++pass) must(append_digit_slowly(abandoned, dropped, 0));
}

}  // namespace
}  // namespace lanewise::test
