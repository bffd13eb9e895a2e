#include "device/run_kernel.hpp"
#include "runtime/expect_error.hpp"

#include <algorithm>

namespace lanewise::test {
namespace {

constexpr Word threads = 64;

/// Reverses each group's tile, whose length is that of the dynamic shared memory, and adds the group's number.
void reverse_tiles(Group<threads> group, Input in, Output out) {
    const Slice<Word> numbers = group.shared<Word, threads + 1>();
    const Slice<Word> tile = group.dynamic_shared<Word>();
    const auto length = static_cast<Word>(tile.size());
    numbers[group.local_id()] = group.id();
    for (Word i = group.local_id(); i < length; i += threads) tile[i] = in[group.id() * length + i];
    group.barrier();
    for (Word i = group.local_id(); i < length; i += threads) {
        out[group.id() * length + i] = tile[length - 1 - i] + numbers[threads - 1 - group.local_id()];
    }
}

Words reversed_tiles(const Words& input, Word length) {
    return tabulate(input.size(),
                    [&](Word i) { return input[i / length * length + length - 1 - i % length] + i / length; });
}

TEST_CASE("dynamic shared memory has the launch's size, up to the device's limit", "[dynamic shared]") {
    const Device device = GENERATE(every_device());
    const Word most_bytes = std::min<Word>(device.info().max_shared_bytes - 512, 300 << 10);
    for (const Word bytes : {4U, 1003U, 4096U, most_bytes / 2, most_bytes}) {
        CAPTURE(bytes);
        const Word length = bytes / 4;
        const Words input = random_words(3UL * length);
        const auto out = must(device.alloc<Word>(input.size()));
        must(device.launch(Groups<threads>{3, bytes}, kernel<reverse_tiles>, must(device.upload(input)), out));
        CHECK(must(out.read()) == reversed_tiles(input, length));
    }
}

TEST_CASE("more dynamic shared memory than the device has is an error that gives the limit", "[dynamic shared]") {
    const Device device = GENERATE(every_device());
    const auto words = must(device.alloc<Word>(1));
    // The kernel's own array leaves no room for the first of these.
    for (const std::size_t bytes : {std::size_t{device.info().max_shared_bytes}, std::size_t{1} << 32}) {
        expect_error(device.launch(Groups<threads>{1, bytes}, kernel<reverse_tiles>, words, words),
                     ErrorKind::invalid_argument, {"reverse_tiles", "dynamic shared memory", "at most"});
    }
}

TEST_CASE("a recording keeps each launch's size", "[dynamic shared]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(1200);
    const auto in = must(device.upload(input));
    const auto middle = must(device.alloc<Word>(input.size()));
    const auto out = must(device.alloc<Word>(input.size()));
    const Recording both = must(device.stream().record([&]() -> Result<void> {
        LW_TRY(device.launch(Groups<threads>{12, 400}, kernel<reverse_tiles>, in, middle));
        return device.launch(Groups<threads>{2, 2400}, kernel<reverse_tiles>, middle, out);
    }));
    must(both.replay());
    CHECK(must(out.read()) == reversed_tiles(reversed_tiles(input, 100), 600));
}

TEST_CASE("dynamic shared memory is checked, and may be parted into arrays of several types", "[dynamic shared]") {
    const Device device = GENERATE(every_device());
    const auto sum = [](Group<threads> group, Output out) {
        const Slice<std::byte> all = group.dynamic_shared<std::byte>();
        const Slice<Vec<Word, 4>> quads = all.slice(0, threads * 16).as<Vec<Word, 4>>();
        const Slice<Word> total = all.slice(threads * 16, 4).as<Word>();
        const Word me = group.local_id();
        quads[me] = {me, 0, 0, 2 * me};
        if (me == 0) total[0] = 0;
        group.barrier();
        const Vec<Word, 4> other = quads[threads - 1 - me];
        atomic_add(total[0], other[0] + other[3]);
        group.barrier();
        if (me == 0) out[0] = total[0];
    };
    const auto out = must(device.alloc<Word>(1));
    must(device.launch(Groups<threads>{1, threads * 16 + 4}, sum, out));
    CHECK(must(out.read()) == Words{3 * threads * (threads - 1) / 2});
    for (const Word bytes : {0U, threads * 16 + 3}) {
        must(device.launch(Groups<threads>{1, bytes}, sum, out));
        expect_error(device.wait(), ErrorKind::kernel_fault, {"dynamic_shared_test.cpp:", "out of range"});
    }
}

}  // namespace
}  // namespace lanewise::test
