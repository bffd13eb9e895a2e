#include "algo/parallel/sequences.hpp"
#include "algo/parallel/sort_tuning.hpp"

#include <lanewise/algo/histogram.hpp>
#include <lanewise/algo/select.hpp>
#include <lanewise/algo/sort.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>

namespace lanewise::test {
namespace {

namespace parallel = algo::detail::parallel;
using Word = std::uint32_t;

struct IsBelow {
    Word bound;
    bool operator()(Word x) const { return x < bound; }
};

TEST_CASE("select and partition match the standard library", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const Poisoned<std::uint64_t> count(device, 1);
    for (const std::size_t size : sizes_for(device, {4096, 32768})) {
        for (const IsBelow keeps : {IsBelow{0}, IsBelow{1U << 30}, IsBelow{UINT32_MAX}}) {
            CAPTURE(size, keeps.bound);
            std::vector<Word> values = random_values<Word>(size);
            const auto in = upload_at(device, values, size % 2);
            const auto rejects = std::stable_partition(values.begin(), values.end(), keeps);
            const std::vector<Word> kept(values.begin(), rejects);

            const Poisoned<Word> out(device, size, size % 3);
            must(algo::select(stream, in, out, count, keeps));
            CHECK(count.written()[0] == kept.size());
            CHECK(first_difference(out.written(kept.size()), kept) == none);
            must(algo::partition(stream, in, out, count, keeps));
            CHECK(count.written()[0] == kept.size());
            CHECK(first_difference(out.written(), values) == none);
        }
    }
}

TEST_CASE("unique and select_flagged match the standard library", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const Poisoned<std::uint64_t> count(device, 1);
    for (const std::size_t size : sizes_for(device, {4096})) {
        CAPTURE(size);
        auto values = random_elements<ThreeBytes>(size);
        std::vector<std::uint8_t> is_new = random_values<std::uint8_t>(size);
        for (std::size_t i = 0; i < size; ++i) {
            if (i > 0 && is_new[i] % 3 != 0) values[i] = values[i - 1];
            is_new[i] = i == 0 || values[i] != values[i - 1] ? 2 : 0;
        }
        const auto in = upload_at(device, values, 1);
        values.erase(std::unique(values.begin(), values.end()), values.end());

        const Poisoned<ThreeBytes> out(device, size);
        must(algo::unique(stream, in, out, count));
        CHECK(first_difference(out.written(count.written()[0]), values) == none);
        const Poisoned<ThreeBytes> flagged(device, size, 1);
        must(algo::select_flagged(stream, in, upload_at(device, is_new), flagged, count));
        CHECK(first_difference(flagged.written(count.written()[0]), values) == none);
    }
}

struct LowBits {
    std::int32_t operator()(Word x) const { return static_cast<std::int32_t>(x % 32768) - 5; }
};

TEST_CASE("histogram counts what has a bin, in shared memory or not", "[algo]") {
    const Device device = GENERATE(every_device());
    const std::size_t bins = GENERATE(0, 1, 1000, 20'011);
    for (const std::size_t size : sizes_for(device, {4096})) {
        CAPTURE(bins, size);
        const auto values = random_values<Word>(size);
        std::vector<Word> expected(bins);
        for (const Word value : values) {
            if (const int bin = LowBits{}(value); bin >= 0 && std::cmp_less(bin, bins)) ++expected[bin];
        }
        const Poisoned<Word> counts(device, bins, 1);
        must(algo::histogram(device.stream(), upload_at(device, values, size % 2), counts, LowBits{}));
        CHECK(first_difference(counts.written(), expected) == none);
    }
}

TEST_CASE("even bins of integers are exact", "[algo]") {
    const Device device = GENERATE(every_device());
    using Range = std::pair<std::int64_t, std::int64_t>;
    const auto [lower, upper] =
        GENERATE(Range(0, 21), Range(-3, 2), Range(-1000, 77'777), Range(INT64_MIN + 9, INT64_MAX - 9));
    constexpr std::size_t bins = 21;
    const __int128 width = __int128{upper} - lower;
    std::vector<std::int64_t> values{INT64_MIN, INT64_MAX};
    std::vector<Word> expected(bins);
    for (std::size_t edge = 0; edge <= bins; ++edge) {
        for (int near = -2; near <= 2; ++near) {
            const auto value = static_cast<std::int64_t>(lower + width * edge / bins + near);
            values.push_back(value);
            if (value >= lower && value < upper) ++expected[(__int128{value} - lower) * bins / width];
        }
    }
    const Poisoned<Word> counts(device, bins);
    must(algo::histogram_even(device.stream(), upload_at(device, values), counts, lower, upper));
    CHECK(counts.written() == expected);
}

TEST_CASE("even bins of floats leave out the upper end and NaNs", "[algo]") {
    const Device device = GENERATE(every_device());
    constexpr float infinity = std::numeric_limits<float>::infinity();
    const auto in = upload_at(device, std::vector{-1.F, -1.01F, 0.F, 0.5F, 1.F, std::nextafter(3.F, 0.F), 3.F, infinity,
                                                  std::numeric_limits<float>::quiet_NaN()});
    const Poisoned<Word> counts(device, 4);
    must(algo::histogram_even(device.stream(), in, counts, -1, 3));
    CHECK(counts.written() == std::vector<Word>{1, 2, 1, 1});
    CHECK(error_of(algo::histogram_even(device.stream(), in, counts, 3, 3)).kind() == ErrorKind::invalid_argument);
    CHECK(error_of(algo::histogram_even(device.stream(), in, counts, 0, infinity)).kind() ==
          ErrorKind::invalid_argument);
}

/// Any bits, with many repeats, and for floats both zeros, both infinities and NaNs of either sign.
template <class Key>
std::vector<Key> random_keys(std::size_t count) {
    std::vector<Key> keys(count);
    for (std::size_t i = 0; i < count; ++i) {
        keys[i] = std::bit_cast<Key>(random_value<parallel::BitsOf<Key>>(i % 3 == 0 ? i % 50 : i, 1));
        if constexpr (!std::is_integral_v<Key>) {
            constexpr float infinity = std::numeric_limits<float>::infinity();
            constexpr float specials[] = {0.F, -0.F, infinity, -infinity, NAN, -NAN};
            if (i % 7 == 1) keys[i] = specials[random_bits(i, 2) % std::size(specials)];
        }
    }
    return keys;
}

/// The order that a stable sort gives, with NaNs as the greatest. A `long double` holds every key exactly.
std::vector<Word> sorted_order(const std::vector<long double>& keys, bool descending) {
    std::vector<Word> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](Word a, Word b) {
        if (descending) std::swap(a, b);
        return keys[a] < keys[b] || (std::isnan(keys[b]) && !std::isnan(keys[a]));
    });
    return order;
}

template <class T>
std::vector<T> in_order(const std::vector<T>& values, const std::vector<Word>& order) {
    std::vector<T> ordered = values;
    for (std::size_t i = 0; i < order.size(); ++i) ordered[i] = values[order[i]];
    return ordered;
}

template <class Bits>
std::size_t sort_tile(const Device& device) {
    if (device.info().kind == DeviceKind::cpu) return parallel::cpu_sort_tile;
    return (device.info().kind == DeviceKind::webgpu ? parallel::webgpu_sort_shape<Bits>
                                                     : parallel::one_sweep_shape<Bits>)
        .size();
}

TEMPLATE_TEST_CASE("sorts are stable, up and down, in place or not", "[algo]", std::int8_t, std::uint16_t, half,
                   bfloat16, Word, std::int32_t, float, std::int64_t, double) {
    using Key = TestType;
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const std::size_t tile = sort_tile<parallel::BitsOf<Key>>(device);
    // Keys of one width share their kernels, so one type of each meets the edge of a tile.
    std::vector<std::size_t> sizes{258, 259};
    if (std::is_integral_v<Key> && !std::is_same_v<Key, std::int32_t>) sizes = sizes_for(device, {tile});
    if (is_checker(device)) sizes = {std::is_same_v<Key, Word> ? 2 * tile + 1 : 258 + sizeof(Key) / 2};
    for (const std::size_t size : sizes) {
        const algo::SortOptions options{.descending = size % 2 == 1};
        CAPTURE(size, options.descending);
        const auto keys = random_keys<Key>(size);
        const auto values = random_values<float>(size);
        const auto order = sorted_order({keys.begin(), keys.end()}, options.descending);
        const auto keys_in = upload_at(device, keys, 1);
        const auto values_in = upload_at(device, values);
        if (!is_checker(device)) {
            const Poisoned<Key> out(device, size, size % 3);
            must(algo::sort(stream, keys_in, out, options));
            CHECK(first_difference(out.written(), in_order(keys, order)) == none);
            const Poisoned<Word> indices(device, size, 1);
            must(algo::argsort(stream, keys_in, indices, options));
            CHECK(first_difference(indices.written(), order) == none);
        }
        must(algo::sort_pairs(stream, keys_in, values_in, keys_in, values_in, options));
        CHECK(first_difference(must(keys_in.read()), in_order(keys, order)) == none);
        CHECK(first_difference(must(values_in.read()), in_order(values, order)) == none);
    }
}

TEST_CASE("sort_by moves whole elements", "[algo]") {
    const Device device = GENERATE(every_device());
    const auto key_of = [](const TwelveBytes& element) { return static_cast<std::int8_t>(element.entries[1]); };
    auto values = random_elements<TwelveBytes>(GENERATE(0, 1009));
    const auto in = upload_at(device, values);
    const Poisoned<TwelveBytes> out(device, values.size(), 1);
    must(algo::sort_by(device.stream(), in, out, key_of));
    must(algo::sort_by(device.stream(), in, in, key_of));
    std::ranges::stable_sort(values, {}, key_of);
    CHECK(first_difference(out.written(), values) == none);
    CHECK(first_difference(must(in.read()), values) == none);
}

TEST_CASE("a recorded select, histogram and sort start afresh in each replay", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const std::size_t size = is_checker(device) ? 8209 : 70'001;
    const auto in = must(device.alloc<Word>(size));
    const auto out = must(device.alloc<Word>(size));
    const auto count = must(device.alloc<std::uint64_t>(1));
    const auto counts = must(device.alloc<Word>(1));
    const Recording recording = must(stream.record([&]() -> Result<void> {
        LW_TRY(algo::select(stream, in, out, count, IsBelow{1U << 31}));
        LW_TRY(algo::histogram(stream, in, counts, LowBits{}));
        return algo::sort(stream, in, in);
    }));
    for (const std::uint64_t seed : {1, 2}) {
        std::vector<Word> values = random_values<Word>(size, seed);
        values[seed] = 5;
        must(stream.write(in, values));
        must(recording.replay());
        CHECK(std::cmp_equal(element_at(count, 0), std::ranges::count_if(values, IsBelow{1U << 31})));
        CHECK(std::cmp_equal(element_at(counts, 0), std::ranges::count(values, 0, LowBits{})));
        std::ranges::sort(values);
        CHECK(first_difference(must(in.read()), values) == none);
    }
}

TEST_CASE("selections and sorts refuse wrong sizes and overlaps", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const auto words = must(device.alloc<Word>(20));
    const auto part = [&](std::size_t first, std::size_t count) { return must(words.slice(first, count)); };
    const auto count = must(device.alloc<std::uint64_t>(1));
    CHECK(error_of(algo::select(stream, part(0, 6), part(6, 4), count, IsBelow{})).message() ==
          "select: in has 6 elements and out has 4 elements, but out must have room for all of them");
    CHECK(error_of(algo::partition(stream, words, words, count, IsBelow{})).message() ==
          "partition: out overlaps in; they must be apart");
    CHECK(error_of(algo::sort_pairs(stream, part(0, 4), part(4, 5), part(0, 4), part(4, 5))).message() ==
          "sort_pairs: keys has 4 elements and values has 5 elements, but they must be the same");
    CHECK(error_of(algo::sort_pairs(stream, part(0, 4), part(4, 4), part(4, 4), part(8, 4))).message() ==
          "sort_pairs: keys_out overlaps values; they must be apart");
    CHECK(error_of(algo::histogram(stream, words, part(0, 4), LowBits{})).message() ==
          "histogram: counts overlaps in; they must be apart");
}

TEST_CASE("select, histogram and sort take more than 4 GiB", "[algo][huge]") {
    const Device device = GENERATE(every_device());
    constexpr Word size = (1U << 30) + 100'003;
    if (!holds_huge_buffers(device, size * sizeof(Word))) SKIP("this device has no buffers beyond 4 GiB");
    const Stream stream = device.stream();
    const auto in = must(stream.alloc_for_overwrite<Word>(size));
    const auto out = must(stream.alloc_for_overwrite<Word>(size));
    // Each number below `size` once, since the factor is a prime that does not divide it.
    const auto shuffled = [](std::uint64_t i) { return static_cast<Word>(i * 2'654'435'761U % size); };
    must(algo::tabulate(stream, in, shuffled));

    const auto count = must(device.alloc<std::uint64_t>(1));
    must(algo::select(stream, in, out, count, IsBelow{size - 3}));
    CHECK(element_at(count, 0) == size - 3);
    CHECK(element_at(out, size - 4) == shuffled(size - 1));
    const auto counts = must(device.alloc<Word>(2));
    must(algo::histogram(stream, in, counts, LowBits{}));
    CHECK(must(counts.read()) == std::vector<Word>(2, size / 32768 + 1));
    must(algo::sort(stream, in, out));
    for (const Word i : {0U, 12'345U, size / 2, 1U << 30, size - 1}) CHECK(element_at(out, i) == i);

    const auto too_many = must(in.as<std::uint8_t>());
    CHECK(error_of(algo::sort(stream, too_many, too_many)).kind() == ErrorKind::unsupported);
}

}  // namespace
}  // namespace lanewise::test
