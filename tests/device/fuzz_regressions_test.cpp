// Failures that the fuzzer found, each reduced to its cause.

#include "device/run_kernel.hpp"

#include <bit>

namespace lanewise::test {
namespace {

constexpr Word table[] = {3, 50, 700, 9000};

TEST_CASE("two indices that wrap at different powers of two each wrap", "[fuzz]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(96);
    const auto kernel = [](Group<32> group, Input in, Output out) {
        const Word id = group.global_id();
        const Word sum = in[id % 64] + table[id % 4];
        group.barrier();
        out[id] = sum;
    };
    CHECK(must(run_groups<32>(device, input, kernel)) ==
          tabulate(input.size(), [&](Word id) { return input[id % 64] + table[id % 4]; }));
}

TEST_CASE("the negation of the lowest 16-bit value wraps", "[fuzz]") {
    const Device device = GENERATE(every_device());
    const Words input{0x8000, 0x8001, 0x7FFF, 0, 1};
    const auto function = [](Word x) {
        const auto negated = static_cast<std::int16_t>(-static_cast<std::int16_t>(x));
        return static_cast<Word>(negated / 3 + (negated < 0 ? 5 : 9));
    };
    CHECK(must(map_on(device, input, function)) == map_on_host(input, function));
}

TEST_CASE("the low bits of a computed float are stored as they are", "[fuzz]") {
    const Device device = GENERATE(every_device());
    const std::vector input{1.F, 77.F, 300.F, 70'000.F};
    const auto byte = [](float x) { return static_cast<std::uint8_t>(std::bit_cast<Word>(x + 0x1.8p23F)); };
    CHECK(must(map_on(device, input, byte)) == map_on_host(input, byte));
    const auto pair = [](float x) { return static_cast<std::uint16_t>(std::bit_cast<Word>(x + 0x1.8p23F)); };
    CHECK(must(map_on(device, input, pair)) == map_on_host(input, pair));
}

TEST_CASE("the magnitude of the lowest 16-bit value wraps", "[fuzz]") {
    const Device device = GENERATE(every_device());
    const Words input{0x8000, 0x8001, 0x7FFF, 0, 1};
    const auto function = [](Word x) {
        const auto magnitude = static_cast<std::int16_t>(std::abs(static_cast<std::int16_t>(x)));
        return static_cast<Word>(magnitude / 3 + (magnitude < 0 ? 5 : 9));
    };
    CHECK(must(map_on(device, input, function)) == map_on_host(input, function));
}

Word dot_around_recursion(Word depth, Word x) {
    if (depth == 0) return x;
    x ^= dot_around_recursion(depth - 1, dot4_u8(x, depth, 1));
    return x + 3 * dot_around_recursion(depth - 1, dot4_u8(x, x, 2)) / 2;
}

TEST_CASE("a target query folds on both sides of a recursive call", "[fuzz]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(50);
    const auto function = [](Word x) { return dot_around_recursion(x % 4, x); };
    CHECK(must(map_on(device, input, function)) == map_on_host(input, function));
}

}  // namespace
}  // namespace lanewise::test
