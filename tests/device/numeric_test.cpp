#include "device/run_kernel.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace lanewise::test {
namespace {

constexpr Word any_nan = 0xFFFF'FFFF;

/// Devices may differ in a NaN's payload, and in nothing else.
Word bits_of(float value) { return std::isnan(value) ? any_nan : std::bit_cast<Word>(value); }

/// The value of a 16-bit float with `fraction_bits`, from the definition of IEEE 754.
float decode(Word bits, int fraction_bits) {
    const Word top_exponent = 0x7FFFU >> fraction_bits;
    const Word exponent = (bits & 0x7FFF) >> fraction_bits;
    const Word fraction = bits % (1U << fraction_bits);
    const float sign = bits >= 0x8000 ? -1 : 1;
    if (exponent == top_exponent) return fraction == 0 ? sign * INFINITY : NAN;
    const Word significand = exponent == 0 ? fraction : fraction + (1U << fraction_bits);
    const int scale = static_cast<int>(std::max(exponent, 1U)) - static_cast<int>(top_exponent / 2) - fraction_bits;
    return sign * std::ldexp(static_cast<float>(significand), scale);
}

template <class Narrow>
void check_conversions(const Device& device, int fraction_bits) {
    const Words patterns = tabulate(0x10000, [](Word i) { return i; });
    const auto widened = must(map_on(device, patterns, [](Word bits) -> float { return Narrow::from_bits(bits); }));
    CHECK(map_on_host(widened, bits_of) ==
          map_on_host(patterns, [&](Word bits) { return bits_of(decode(bits, fraction_bits)); }));

    // Each finite value, the midpoint above it, and the floats on either side of that.
    const Word infinity = 0x7FFFU >> fraction_bits << fraction_bits;
    std::vector<float> values{INFINITY, std::numeric_limits<float>::max()};
    Words nearest{infinity, infinity};
    for (Word bits = 0; bits < infinity; ++bits) {
        const float value = decode(bits, fraction_bits);
        const float gap =
            bits + 1 < infinity ? decode(bits + 1, fraction_bits) - value : value - decode(bits - 1, fraction_bits);
        const float middle = value + gap / 2;
        values.insert(values.end(), {-value, std::nextafter(middle, 0.F), middle, std::nextafter(middle, INFINITY)});
        nearest.insert(nearest.end(), {bits | 0x8000, bits, bits + bits % 2, bits + 1});
    }
    const auto narrow = [](float value) -> Word { return Narrow(value).bits(); };
    CHECK(must(map_on(device, values, narrow)) == nearest);
    for (const Word bits : must(map_on(device, std::vector{NAN, std::bit_cast<float>(0x7F80'0001U)}, narrow))) {
        CHECK(std::isnan(decode(bits, fraction_bits)));
    }
}

TEST_CASE("narrow floats widen exactly, and round to the nearest with ties to even", "[numeric]") {
    const Device device = GENERATE(every_device());
    check_conversions<half>(device, 10);
    check_conversions<bfloat16>(device, 7);
}

TEST_CASE("arithmetic on halves rounds once", "[numeric]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(1000, 2048);
    const auto add = [](Word x) -> float {
        half sum = static_cast<float>(x);
        sum += half(2048.F);
        return sum;
    };
    // From 2048 the halves are the even integers, and ties go to multiples of four.
    const auto expected = [](Word x) { return static_cast<float>(2048 + (x % 4 == 1 ? x - 1 : x + x % 2)); };
    CHECK(must(map_on(device, input, add)) == map_on_host(input, expected));
}

TEST_CASE("packed dot products match sums over bytes", "[numeric]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(1000, ~0U);
    const auto expected = [](Word a, bool is_signed) {
        const Word b = a * 2654435761U;
        const auto value = [&](Word byte) {
            return static_cast<int>(byte % 256) - (is_signed && byte % 256 > 127 ? 256 : 0);
        };
        int sum = 9;
        for (int shift = 0; shift < 32; shift += 8) sum += value(a >> shift) * value(b >> shift);
        return sum;
    };
    CHECK(must(map_on(device, input, [](Word a) { return dot4_i8(a, a * 2654435761U, 9); })) ==
          map_on_host(input, [&](Word a) { return expected(a, true); }));
    CHECK(must(map_on(device, input, [](Word a) { return static_cast<int>(dot4_u8(a, a * 2654435761U, 9)); })) ==
          map_on_host(input, [&](Word a) { return expected(a, false); }));
}

TEST_CASE("a buffer can be read as vectors", "[numeric]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(64 * 4);
    CHECK(must(run_groups<64>(device, input, [](Group<64> group, Input in, Output out) {
              const auto tile = group.shared<Vec<Word, 4>, 16>();
              if (group.local_id() < 16)
                  tile[group.local_id()] = in.as<Vec<Word, 4>>()[group.id() * 16 + group.local_id()];
              group.barrier();
              out[group.global_id()] = tile[group.local_id() / 4][3 - group.local_id() % 4];
          })) == tabulate(input.size(), [&](Word i) { return input[i ^ 3]; }));
}

TEST_CASE("a thread reads back what it stored in a struct's field", "[numeric]") {
    using Pair = Vec<float, 2>;
    const Device device = GENERATE(every_device());
    const auto pairs = must(device.upload(std::vector(1000, Pair{1, 2})));
    const auto other = must(device.alloc<float>(1000));
    const auto seen = must(device.alloc<float>(1000));
    // The store between keeps the optimiser from forwarding the value.
    const auto update = [](Index i, Disjoint<Pair> pair, Disjoint<float> between, Disjoint<float> out) {
        pair[i][0] = pair[i][1] * 3;
        between[i] = 5;
        out[i] = pair[i][0];
        pair[i][1] = 7;
    };
    must(device.launch(1000, update, pairs, other, seen));
    CHECK(must(seen.read()) == std::vector(1000, 6.F));
}

TEST_CASE("a division that a processor would trap leaves the process running", "[numeric]") {
    const Device device = GENERATE(every_device());
    const std::vector<int> dividends{7, std::numeric_limits<int>::min(), -9, 5};
    const auto quotients = must(device.alloc<int>(4));
    const auto divide = [](Index i, Slice<const int> a, Slice<const int> b, Disjoint<int> out) {
        out[i] = a[i] / b[i] * 10 + a[i] % b[i];
    };
    must(device.launch(4, divide, must(device.upload(dividends)), must(device.upload(std::vector{0, -1, 2})),
                       quotients));
    CHECK(error_of(device.wait()).message().contains("out of range"));
    CHECK(must(quotients.read())[2] == -41);
}

TEST_CASE("a divisor from a bad index is reported, though it is zero", "[numeric]") {
    const Device device = GENERATE(every_device());
    const auto quotients = must(device.alloc<Word>(4));
    const auto divide = [](Index i, Input divisors, Disjoint<Word> out) { out[i] = 60 / divisors[i]; };
    must(device.launch(4, divide, must(device.upload(Words{1, 2, 3})), quotients));
    CHECK(error_of(device.wait()).message().contains("out of range"));
    CHECK(must(quotients.read())[2] == 20);
}

}  // namespace
}  // namespace lanewise::test
