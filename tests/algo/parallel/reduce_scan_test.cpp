#include "algo/parallel/sequences.hpp"

#include <lanewise/algo/reduce.hpp>
#include <lanewise/algo/scan.hpp>
#include <lanewise/algo/transform.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

namespace lanewise::test {
namespace {

namespace parallel = algo::detail::parallel;

template <class T>
std::vector<std::size_t> scan_sizes(const Device& device) {
    const bool is_cpu = device.info().kind == DeviceKind::cpu;
    return sizes_for(device,
                     {is_cpu ? parallel::cpu_tile_size<T> : parallel::shape_for<T>(parallel::scan_tuning).size()});
}

TEMPLATE_TEST_CASE("reductions and scans keep the order of their operands", "[algo]", ThreeBytes, SixtyBytes) {
    using T = TestType;
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const std::multiplies op;
    const T initial(9);
    std::vector<std::size_t> sizes = scan_sizes<T>(device);
    // More than 32 tiles need a second level of the tree.
    if (is_checker(device) && sizeof(T) > 3)
        sizes.push_back(66 * parallel::shape_for<T>(parallel::scan_tuning).size() + 5);
    for (const std::size_t size : sizes) {
        const std::size_t offset = size % 2;
        CAPTURE(size, offset);
        const auto values = random_elements<T>(size);
        const auto in = upload_at(device, values, offset);
        const Poisoned<T> total(device, 1, offset);
        must(algo::reduce(stream, in, total, initial, op));
        CHECK(total.written()[0] == std::accumulate(values.begin(), values.end(), initial, op));

        auto expected = values;
        const Poisoned<T> out(device, size, offset);
        must(algo::inclusive_scan(stream, in, out, op));
        std::partial_sum(values.begin(), values.end(), expected.begin(), op);
        CHECK(first_difference(out.written(), expected) == none);

        must(algo::exclusive_scan(stream, in, in, initial, op));
        std::exclusive_scan(values.begin(), values.end(), expected.begin(), initial, op);
        CHECK(first_difference(must(in.read()), expected) == none);
    }
}

TEST_CASE("float sums are accurate, and the same in each replay", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    std::vector<std::size_t> sizes = scan_sizes<float>(device);
    if (!device.info().is_software) sizes.push_back(20'000'003);
    for (const std::size_t size : sizes) {
        CAPTURE(size);
        const auto in = must(device.alloc<float>(size));
        const Poisoned<float> total(device, 1);
        const Poisoned<float> sums(device, size);
        const auto issue = [&]() -> Result<void> {
            LW_TRY(algo::reduce(stream, in, total));
            return algo::inclusive_scan(stream, in, sums);
        };
        const Recording recording = must(stream.record(issue));
        must(recording.replay());

        std::vector<float> values = random_values<float>(size);
        for (float& value : values) value += 0.25F;
        std::vector<double> expected(size);
        std::inclusive_scan(values.begin(), values.end(), expected.begin(), std::plus{}, 0.0);
        must(stream.write(in, values));
        must(recording.replay());
        const std::vector<float> first_total = total.written();
        const std::vector<float> first_sums = sums.written();
        CHECK(worst_error(first_total, {size == 0 ? 0 : expected.back()}, 1) < 2e-6);
        CHECK(worst_error(first_sums, expected, 1) < 2e-6);

        must(issue());
        CHECK(first_difference(total.written(), first_total) == none);
        CHECK(first_difference(must(sums.read()), first_sums) == none);
    }
}

TEST_CASE("transform_reduce takes two inputs, and gives any plain type", "[algo]") {
    const Device device = GENERATE(every_device());
    using Pair = std::pair<std::int32_t, std::int32_t>;
    const auto span = [](const Pair& a, const Pair& b) {
        return Pair(std::min(a.first, b.first), a.second + b.second);
    };
    const auto term = [](std::int8_t a, std::int16_t b) { return Pair(a * b, a); };
    for (const std::size_t size : sizes_for(device, {4096})) {
        CAPTURE(size);
        const auto a = random_values<std::int8_t>(size);
        const auto b = random_values<std::int16_t>(size, 2);
        const Poisoned<Pair> result(device, 1);
        must(algo::transform_reduce(device.stream(), upload_at(device, a), upload_at(device, b, size % 2), result,
                                    {0, 5}, span, term));
        CHECK(result.written()[0] == std::inner_product(a.begin(), a.end(), b.begin(), Pair(0, 5), span, term));
    }
}

TEST_CASE("argmax and argmin find the first extreme, or the first NaN", "[algo]") {
    const Device device = GENERATE(every_device());
    const Poisoned<algo::Indexed<float>> result(device, 1);
    for (const std::size_t size : sizes_for(device, {2048})) {
        if (size == 0) continue;
        CAPTURE(size);
        std::vector<float> values = random_values<float>(size);
        for (float& value : values) value = std::round(value * 300);
        const auto found_at = [&](std::vector<float>::iterator place) {
            return algo::Indexed<float>{*place, static_cast<std::uint64_t>(place - values.begin())};
        };
        must(algo::argmax(device.stream(), upload_at(device, values), result));
        CHECK(result.written()[0] == found_at(std::ranges::max_element(values)));
        must(algo::argmin(device.stream(), upload_at(device, values, 1), result));
        CHECK(result.written()[0] == found_at(std::ranges::min_element(values)));

        values[size / 2] = values[size - 1] = std::numeric_limits<float>::quiet_NaN();
        must(algo::argmax(device.stream(), upload_at(device, values), result));
        CHECK(result.written()[0].index == size / 2);
    }
}

TEST_CASE("reductions and scans refuse wrong sizes and overlaps", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const auto ten = must(device.alloc<float>(10));
    const auto part = [&](std::size_t first, std::size_t count) { return must(ten.slice(first, count)); };
    CHECK(error_of(algo::inclusive_scan(stream, part(0, 4), part(4, 6))).message() ==
          "inclusive_scan: in has 4 elements and out has 6 elements, but they must be the same");
    CHECK(error_of(algo::exclusive_scan(stream, part(0, 6), part(4, 6))).message() ==
          "exclusive_scan: out overlaps in; they must be apart, or the very same range");
    CHECK(error_of(algo::reduce(stream, part(0, 4), part(4, 6))).message() ==
          "reduce: result has 6 elements, but it must have 1; pass a slice");
    CHECK(error_of(algo::reduce(stream, ten, part(9, 1))).message() ==
          "reduce: result overlaps in; they must be apart");
    CHECK(error_of(algo::argmax(stream, part(0, 0), must(device.alloc<algo::Indexed<float>>(1)))).message() ==
          "argmax: in has 0 elements, but it must have at least 1");
    CHECK(error_of(algo::reduce(Stream(), part(0, 4), part(4, 1))).kind() == ErrorKind::invalid_argument);
}

TEST_CASE("transform, reduce and scan take more than 2^32 elements", "[algo][huge]") {
    const Device device = GENERATE(every_device());
    constexpr std::uint64_t size = (std::uint64_t{1} << 32) + 100'003;
    if (!holds_huge_buffers(device, size * sizeof(ThreeBytes))) SKIP("this device has no buffers beyond 4 GiB");
    const Stream stream = device.stream();
    const ThreeBytes factor(3);
    const auto power = [&](std::uint64_t exponent) {
        ThreeBytes product = factor;
        ThreeBytes square = factor;
        for (--exponent; exponent > 0; exponent /= 2, square = square * square) {
            if (exponent % 2 == 1) product = product * square;
        }
        return product;
    };
    // One odd element just below 2^32 shows in all that follows it.
    constexpr std::uint64_t odd_place = (std::uint64_t{1} << 32) - 77;
    const ThreeBytes odd(4);
    const auto buffer = must(stream.alloc_for_overwrite<ThreeBytes>(size));
    must(algo::fill(stream, buffer, factor));
    must(algo::fill(stream, must(buffer.slice(odd_place, 1)), odd));
    const auto total = must(device.alloc<ThreeBytes>(1));
    must(algo::reduce(stream, buffer, total, odd, std::multiplies{}));
    must(algo::inclusive_scan(stream, buffer, buffer, std::multiplies{}));
    const auto up_to = [&](std::uint64_t i) {
        return i < odd_place ? power(i + 1) : power(odd_place) * odd * power(i - odd_place);
    };
    CHECK(element_at(total, 0) == odd * up_to(size - 1));
    for (const std::uint64_t i : {std::uint64_t{0}, size / 3, odd_place - 1, odd_place + 77, size - 1}) {
        CHECK(element_at(buffer, i) == up_to(i));
    }
}

}  // namespace
}  // namespace lanewise::test
