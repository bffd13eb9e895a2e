#include "device/run_kernel.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace lanewise::test {
namespace {

constexpr Word most_lanes = 32;

Word lanes_of(const Device& device) {
    if (device.info().subgroup_size == 0) SKIP("this adapter has no subgroups");
    return std::min(device.info().subgroup_size, most_lanes);
}

/// The sum of the `count` values whose run holds index `i`.
Word sum_around(const Words& values, Word i, Word count) {
    const Word* first = &values[i / count * count];
    return std::accumulate(first, first + count, Word{0});
}

TEST_CASE("a subgroup knows its place", "[subgroup]") {
    const Device device = GENERATE(every_device());
    const Word lanes = lanes_of(device);
    CHECK(must(run_groups<96>(device, Words(96 * 2), [](Group<96> group, Input, Output out) {
              const Subgroup subgroup = group.subgroup();
              subgroup.barrier();
              out[group.global_id()] = subgroup.size() << 25 | subgroup.count() << 20 | subgroup.id() << 12 |
                                       Word{subgroup.is_leader()} << 8 | subgroup.lane();
          })) == tabulate(96 * 2, [&](Word i) {
              return lanes << 25 | 96 / lanes << 20 | i % 96 / lanes << 12 | Word{i % lanes == 0} << 8 | i % lanes;
          }));
}

/// Four bytes, from the four kinds of shuffle.
Word shuffle_each_way(Subgroup subgroup, Word byte, Word operand) {
    return subgroup.shuffle(byte, operand + subgroup.size()) | subgroup.shuffle_xor(byte, operand) << 8 |
           subgroup.shuffle_up(byte, operand) << 16 | subgroup.shuffle_down(byte, operand) << 24;
}

TEST_CASE("shuffles read the lanes that they name", "[subgroup]") {
    const Device device = GENERATE(every_device());
    const Word lanes = lanes_of(device);
    const Words input = random_words(64 * 8, 256);
    const auto expected = [&](Word i, Word operand) {
        const Word lane = i % lanes;
        return input[i - lane + operand] | input[i ^ operand] << 8 | input[lane >= operand ? i - operand : i] << 16 |
               input[lane + operand < lanes ? i + operand : i] << 24;
    };
    CHECK(must(run_groups<64>(device, input, [](Group<64> group, Input in, Output out) {
              out[group.global_id()] = shuffle_each_way(group.subgroup(), in[group.global_id()], 3);
          })) == tabulate(input.size(), [&](Word i) { return expected(i, 3); }));
    CHECK(must(run_groups<64>(device, input, [](Group<64> group, Input in, Output out) {
              const Word own = in[group.global_id()];
              out[group.global_id()] = shuffle_each_way(group.subgroup(), own, own % group.subgroup().size());
          })) == tabulate(input.size(), [&](Word i) { return expected(i, input[i] % lanes); }));
}

template <class Number>
Word shuffle_wide_and_narrow(Subgroup subgroup, Word own) {
    struct Wide {
        Number number;
        std::uint8_t byte;
    };
    constexpr Number scale = 1U << 30;
    const Wide wide = subgroup.shuffle_xor(Wide{own * scale, static_cast<std::uint8_t>(~own)}, 1);
    const auto narrow = subgroup.shuffle_xor(static_cast<std::uint8_t>(own), 2);
    return static_cast<Word>(wide.number / scale) * 256 + wide.byte + (Word{narrow} << 16);
}

TEST_CASE("shuffles carry values of any size", "[subgroup]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(32 * 3, 256);
    CHECK(must(run_groups<32>(device, input, [](Group<32> group, Input in, Output out) {
              const Word own = in[group.global_id()];
              // WebGPU has no double.
              out[group.global_id()] = target::has(target::Feature::wgsl)
                                           ? shuffle_wide_and_narrow<std::uint64_t>(group.subgroup(), own)
                                           : shuffle_wide_and_narrow<double>(group.subgroup(), own);
          })) == tabulate(input.size(), [&](Word i) { return input[i ^ 1] * 255 + 255 + (input[i ^ 2] << 16); }));
}

TEST_CASE("votes count every lane", "[subgroup]") {
    const Device device = GENERATE(every_device());
    const Word lanes = lanes_of(device);
    Words input = random_words(128 * 2, 2);
    std::fill_n(input.begin(), lanes, 0);
    std::fill_n(input.begin() + lanes, lanes, 1);
    const auto expected = [&](Word i) {
        Word votes = 0;
        for (Word lane = 0; lane < lanes; ++lane) votes |= input[i / lanes * lanes + lane] << lane;
        return votes + (votes != 0 ? 10 : 0) + (std::popcount(votes) == static_cast<int>(lanes) ? 100 : 0);
    };
    CHECK(must(run_groups<128>(device, input, [](Group<128> group, Input in, Output out) {
              const Subgroup subgroup = group.subgroup();
              const bool vote = in[group.global_id()] != 0;
              const std::uint64_t votes = subgroup.ballot(vote);
              out[group.global_id()] = static_cast<Word>(votes + (votes >> subgroup.size())) +
                                       (subgroup.any(vote) ? 10 : 0) + (subgroup.all(vote) ? 100 : 0);
          })) == tabulate(input.size(), expected));
}

TEST_CASE("reductions give every lane the result", "[subgroup]") {
    const Device device = GENERATE(every_device());
    const Word lanes = lanes_of(device);
    const Words input = random_words(64 * 3);
    const auto expected = [&](Word i) {
        const Word* first = &input[i / lanes * lanes];
        const auto [lowest, highest] = std::minmax_element(first, first + lanes);
        return sum_around(input, i, lanes) + *lowest * 3 + *highest * 5 +
               std::accumulate(first, first + lanes, 0U, std::bit_xor());
    };
    CHECK(must(run_groups<64>(device, input, [](Group<64> group, Input in, Output out) {
              const Subgroup subgroup = group.subgroup();
              const Word own = in[group.global_id()];
              // WebGPU has no double.
              const Word highest = target::has(target::Feature::wgsl)
                                       ? static_cast<Word>(subgroup.max(std::uint64_t{own} << 30) >> 30)
                                       : static_cast<Word>(subgroup.max(static_cast<double>(own)));
              out[group.global_id()] = static_cast<Word>(subgroup.sum(static_cast<float>(own))) +
                                       subgroup.min(own) * 3 + highest * 5 + subgroup.reduce(own, std::bit_xor());
          })) == tabulate(input.size(), expected));
}

TEST_CASE("subgroups may take different numbers of rows", "[subgroup]") {
    const Device device = GENERATE(every_device());
    const Word rows = GENERATE(1, 7, 29);
    const Word columns = GENERATE(5, 100);
    const Words matrix = random_words(rows * columns);
    const auto sums = must(device.alloc<Word>(rows));
    const auto sum_rows = [=](Group<128> group, Input in, Output out) {
        const Subgroup subgroup = group.subgroup();
        for (Word row = group.global_id() / subgroup.size(); row < rows; row += group.count() * subgroup.count()) {
            Word sum = 0;
            for (Word k = subgroup.lane(); k < columns; k += subgroup.size()) sum += in[row * columns + k];
            sum = subgroup.sum(sum);
            if (subgroup.is_leader()) out[row] = sum;
        }
    };
    must(device.launch(Groups<128>{3}, sum_rows, must(device.upload(matrix)), sums));
    CHECK(must(sums.read()) == tabulate(rows, [&](Word row) { return sum_around(matrix, row * columns, columns); }));
}

template <std::uint32_t N>
Word group_sum(Group<N> group, Word value) {
    const Subgroup subgroup = group.subgroup();
    const auto partial = group.template shared<Word, N + 1>();
    value = subgroup.sum(value);
    if (subgroup.is_leader()) partial[subgroup.id()] = value;
    group.barrier();
    if (subgroup.id() == 0) {
        Word own = 0;
        for (Word at = subgroup.lane(); at < subgroup.count(); at += subgroup.size()) own += partial[at];
        const Word total = subgroup.sum(own);
        if (subgroup.is_leader()) partial[N] = total;
    }
    group.barrier();
    return partial[N];
}

template <std::uint32_t N>
void check_rounds_of_sums(const Device& device) {
    const Words input = random_words(N * 5);
    Words expected = input;
    for (Word round = 0; round < 4; ++round) {
        expected = tabulate(input.size(), [&](Word i) {
            return round <= i / N ? (expected[i] * 3 + sum_around(expected, i, N)) % 1009 : expected[i];
        });
    }
    CHECK(must(run_groups<N>(device, input, [](Group<N> group, Input in, Output out) {
              Word history[4] = {};
              Word value = in[group.global_id()];
              const Word last = std::min(group.id(), 3U);
              // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): the loop is in a lambda, not in the condition of CHECK.
              for (Word round = 0; round <= last; ++round) {
                  history[round] = value = (value * 3 + group_sum(group, value)) % 1009;
              }
              group.barrier();
              out[group.global_id()] = history[last];
          })) == expected);
}

TEST_CASE("subgroup operations and barriers mix in a loop", "[subgroup]") {
    const Device device = GENERATE(every_device());
    check_rounds_of_sums<32>(device);
    check_rounds_of_sums<96>(device);
    check_rounds_of_sums<1024>(device);
}

TEST_CASE("each subgroup may loop for as long as its own data say", "[subgroup]") {
    const Device device = GENERATE(every_device());
    const Word lanes = lanes_of(device);
    const Words input = tabulate(128 * 2, [&](Word i) { return (i * 37 % 29) << (i / lanes % 8); });
    const auto steps = [&](Word i) {
        return static_cast<Word>(
            std::bit_width(sum_around(input, i, lanes)) +
            std::bit_width(*std::max_element(&input[i / lanes * lanes], &input[i / lanes * lanes] + lanes)));
    };
    CHECK(must(run_groups<128>(device, input, [](Group<128> group, Input in, Output out) {
              const Subgroup subgroup = group.subgroup();
              const auto results = group.shared<Word, 128>();
              const Word own = in[group.global_id()];
              Word token = subgroup.lane();
              for (Word left = own; subgroup.any(left != 0); left /= 2)
                  token = subgroup.shuffle(token, subgroup.lane() + 1);
              for (Word left = subgroup.sum(own); left != 0; left /= 2)
                  token = subgroup.shuffle(token, subgroup.lane() + 1);
              results[group.local_id()] = token;
              group.barrier();
              out[group.global_id()] = results[127 - group.local_id()];
          })) == tabulate(input.size(), [&](Word i) { return ((i ^ 127) + steps(i ^ 127)) % lanes; }));
}

TEST_CASE("a subgroup's barrier shows its lanes each other's writes", "[subgroup]") {
    const Device device = GENERATE(every_device());
    const Word lanes = lanes_of(device);
    const Words input = random_words(128 * 2);
    const auto from_last_lane = [](Group<128> group, Input in, Output out) {
        const Subgroup subgroup = group.subgroup();
        const auto slots = group.shared<Word, 128>();
        if (subgroup.lane() + 1 == subgroup.size()) slots[subgroup.id()] = in[group.global_id()];
        subgroup.barrier();
        out[group.global_id()] = slots[subgroup.id()];
    };
    CHECK(must(run_groups<128>(device, input, from_last_lane)) ==
          tabulate(input.size(), [&](Word i) { return input[i | (lanes - 1)]; }));

    const Result<Words> of_some = run_groups<128>(device, input, [=](Group<128> group, Input in, Output out) {
        target::only<target::Feature::cpu, target::Feature::ptx, target::Feature::wgsl>();
        if (group.subgroup().id() != 2) from_last_lane(group, in, out);
    });
    if (device.info().kind == DeviceKind::webgpu) {
        CHECK(error_of(of_some).message().contains("WebGPU has no barrier for one subgroup"));
    } else {
        CHECK(must(of_some) ==
              tabulate(input.size(), [&](Word i) { return i % 128 / lanes == 2 ? 0 : input[i | 31]; }));
    }
}

// On a GPU such a kernel may hang.
TEST_CASE("on the CPU, a subgroup operation that only some lanes reach is a fault", "[subgroup]") {
    constexpr Word line = __LINE__ + 3;
    const auto partial = [](Group<64> group, Input in, Output out) {
        Word value = in[group.global_id()];
        if (group.local_id() < 40) value = group.subgroup().sum(value);
        group.barrier();
        out[group.global_id()] = value;
    };
    const Error error = error_of(run_groups<64>(must(Device::open("cpu")), Words(64), partial));
    CHECK(error.kind() == ErrorKind::kernel_fault);
    CHECK(error.message().contains("not every lane reaches this subgroup operation"));
    CHECK(error.location().value().line == line);
}

}  // namespace
}  // namespace lanewise::test
