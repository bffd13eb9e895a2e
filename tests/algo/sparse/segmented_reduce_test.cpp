#include "algo/sparse/segment_shapes.hpp"
#include "algo/upload_at.hpp"
#include "algo/values.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/algo/segmented_reduce.hpp>

#include <array>
#include <numeric>

namespace lanewise::test {
namespace {

/// x -> scale x + shift. It has an odd size and no default constructor, and composing is not commutative.
struct Affine {
    std::uint8_t scale;
    std::uint8_t shift;
    std::uint8_t count = 1;

    explicit Affine(std::uint64_t bits) : scale(bits | 1), shift(bits >> 8) {}
    bool operator==(const Affine&) const = default;
    friend Affine operator+(Affine first, const Affine& second) {
        first.scale *= second.scale;
        first.shift = first.shift * second.scale + second.shift;
        first.count += second.count;
        return first;
    }
};

/// Large enough for the smallest tiles, so that few entries make many of them.
struct Tally {
    std::uint64_t order;
    std::array<std::uint64_t, 8> sums;

    explicit Tally(std::uint64_t bits) : order(bits) { std::iota(sums.begin(), sums.end(), bits); }
    bool operator==(const Tally&) const = default;
    friend Tally operator+(Tally first, const Tally& second) {
        first.order = first.order >> 32 << 32 | static_cast<std::uint32_t>(second.order);
        for (std::size_t i = 0; i < first.sums.size(); ++i) first.sums[i] += second.sums[i];
        return first;
    }
};

template <class T>
std::uint32_t tile_length(const Device& device) {
    return device.info().kind == DeviceKind::cpu ? algo::detail::cpu_segment_tile_length
                                                 : algo::detail::segment_tuning_for(sizeof(T)).tile_length();
}

template <class T, class Offset>
void check_reduction(const Device& device, std::uint32_t count, const std::vector<Offset>& offsets) {
    const auto initial = T(random_bits(0, 2));
    std::vector<T> values;
    values.reserve(count);
    for (std::uint32_t i = 0; i < count; ++i) values.push_back(T(random_bits(i, 1)));
    std::vector<T> expected;
    for (std::size_t i = 1; i < offsets.size(); ++i) {
        expected.push_back(std::accumulate(values.begin() + offsets[i - 1], values.begin() + offsets[i], initial));
    }
    const auto out = upload_at(device, std::vector(expected.size(), T(random_bits(0, 3))), 1);
    must(algo::segmented_reduce(device.stream(), upload_at(device, values, 3), upload_at(device, offsets, 1), out,
                                initial));
    CHECK((must(out.read()) == expected));
}

template <class T, class Offset>
void check_every_shape(const Device& device) {
    for (const SegmentShape& shape : segment_shapes(tile_length<T>(device))) {
        INFO(shape.name << ", of values of " << sizeof(T) << " bytes");
        check_reduction<T>(device, shape.entries(), std::vector<Offset>(shape.offsets.begin(), shape.offsets.end()));
    }
}

TEST_CASE("segmented_reduce matches the standard library however the segments fall", "[algo]") {
    const Device device = GENERATE(every_device());
    check_every_shape<std::uint32_t, std::uint32_t>(device);
    check_every_shape<Affine, std::int32_t>(device);
    check_every_shape<Tally, std::uint64_t>(device);
}

TEST_CASE("segmented_reduce keeps the order of a segment that crosses many groups of tiles", "[algo]") {
    const Device device = GENERATE(every_device());
    const std::uint32_t joined = tile_length<Tally>(device) * algo::detail::joining_threads_for(sizeof(Tally));
    for (const Counts& lengths : {Counts{5, 3 * joined + 77, joined, 1}, Counts{joined}, Counts{joined + 40, 0, 90}}) {
        const SegmentShape shape("", lengths);
        check_reduction<Tally>(device, shape.entries(), shape.offsets);
    }
    if (!is_checker(device)) check_reduction<Affine>(device, 5'000'011, Counts{0, 3, 4'999'000, 5'000'011});
}

TEST_CASE("segmented_reduce ignores the values outside its offsets", "[algo]") {
    const Device device = GENERATE(every_device());
    check_reduction<std::uint32_t>(device, 30'011, Counts{9001, 9001, 9500, 19'000});
    check_reduction<std::uint32_t>(device, 30'011, Counts{30'011, 30'011});
}

TEST_CASE("a recorded segmented_reduce takes a lambda, and gives the same bits at each replay", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const SegmentShape shape("", skewed_lengths(503, is_checker(device) ? 5000 : 500'000));
    const std::vector<float> values = random_values<float>(shape.entries());
    const float step = 0.25F;
    std::vector<double> expected(shape.segments(), 2);
    for (std::uint32_t i = 0; i < shape.segments(); ++i) {
        for (std::uint32_t entry = shape.offsets[i]; entry < shape.offsets[i + 1]; ++entry)
            expected[i] += double{values[entry]} + step;
    }
    const auto in = must(device.upload(values));
    const auto offsets = must(device.upload(shape.offsets));
    const auto out = must(device.alloc<float>(shape.segments()));
    const auto add = [step](float a, float b) { return a + b + step; };
    const Recording recording =
        must(stream.record([&] { return algo::segmented_reduce(stream, in, offsets, out, 2, add); }));
    must(recording.replay());
    const std::vector<float> first = must(out.read());
    CHECK(worst_error(first, expected) < 1e-5);
    must(stream.write(out, std::vector<float>(out.size(), -1)));
    must(recording.replay());
    CHECK(must(out.read()) == first);
}

TEST_CASE("malformed offsets are a fault, and the device works on", "[algo]") {
    const Device device = GENERATE(every_device());
    const auto values = must(device.alloc<std::uint32_t>(10'000));
    const auto out = must(device.alloc<std::uint32_t>(2000));
    const auto check_fault = [&](const auto& offsets) {
        must(algo::segmented_reduce(device.stream(), values, must(device.upload(offsets)), out));
        const Error fault = error_of(device.wait());
        CHECK(fault.kind() == ErrorKind::kernel_fault);
        CHECK(fault.message().contains("an offset is below the one before it, or beyond the entries"));
    };
    for (const Counts& offsets : malformed_offsets()) check_fault(offsets);
    for (const std::int64_t last : {std::int64_t{-1}, std::int64_t{1} << 32}) {
        std::vector<std::int64_t> offsets(2001);
        offsets.back() = last;
        check_fault(offsets);
    }
    check_reduction<std::uint32_t>(device, 3, Counts{0, 3});
}

TEST_CASE("segmented_reduce refuses wrong shapes and an output that overlaps", "[algo]") {
    const Device device = GENERATE(every_device());
    const auto five = must(device.alloc<std::uint32_t>(5));
    const auto four = must(device.alloc<std::uint32_t>(4));
    CHECK(error_of(algo::segmented_reduce(device.stream(), four, four, five))
              .message()
              .starts_with("segmented_reduce: offsets has 4 elements and out has 5 elements"));
    CHECK(
        error_of(algo::segmented_reduce(device.stream(), four, five, four)).message().contains("out overlaps values"));
}

TEST_CASE("segmented_reduce takes more than 2^32 values", "[algo][huge]") {
    const Device device = GENERATE(every_device());
    constexpr std::uint64_t word = std::uint64_t{1} << 32;
    if (!holds_huge_buffers(device, 3 * word + 300)) SKIP("the device holds no buffer of 12 GiB");
    const auto values = must(device.alloc<Affine>(word + 100));
    const std::vector<Affine> late(100, Affine(0x0301));
    must(device.stream().write(must(values.slice(word, late.size())), late));
    const auto offsets = must(device.upload(std::vector<std::uint64_t>{0, word + 7, word + 30, word + 100}));
    const auto out = must(device.alloc<Affine>(3));
    must(algo::segmented_reduce(device.stream(), values, offsets, out, Affine(0)));
    const std::vector<Affine> found = must(out.read());
    const int lengths[] = {7, 23, 70};
    for (std::size_t i = 0; i < found.size(); ++i) {
        CHECK(found[i].count == 1 + lengths[i]);
        CHECK(found[i].shift == 3 * lengths[i]);
    }
}

}  // namespace
}  // namespace lanewise::test
