#include <lanewise/algo/random.hpp>

#include "algo/values.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <numbers>

namespace lanewise::test {
namespace {

using algo::Philox;

/// What `fill(stream, generator, out)` writes to a slice `lead` elements into a buffer, whose rest must not change.
template <class T, class Fill>
std::vector<T> filled(const Device& device, Philox& generator, std::size_t count, Fill fill, std::size_t lead = 0) {
    const std::vector<std::uint8_t> poison((lead + count + 4) * sizeof(T), 0xFF);
    const BufferSlice<T> all = must(must(device.upload(poison)).template as<T>());
    must(fill(device.stream(), generator, must(all.slice(lead, count))));
    const std::vector<T> values = must(all.read());
    const auto is_untouched = [&](std::span<const T> part) {
        return std::ranges::equal(std::as_bytes(part), std::as_bytes(std::span(poison).first(part.size_bytes())));
    };
    CHECK(is_untouched(std::span(values).first(lead)));
    CHECK(is_untouched(std::span(values).last(4)));
    return {values.begin() + lead, values.end() - 4};
}

/// The fill must give what `draw` gives on the host, and leave the generator in the same state.
template <class T, class Fill, class Draw>
void check_against_host(const Device& device, Fill fill, Draw draw, double tolerance = 0) {
    struct Case {
        std::size_t count;
        std::uint64_t offset;
        std::size_t lead;
    };
    // The last two cross a carry in the counter, and the end of the subsequence.
    for (const auto [count, offset, lead] : {Case{0, 1, 0},
                                             {1, 0, 0},
                                             {1, 3, 1},
                                             {2, 1, 0},
                                             {1023, 0, 0},
                                             {4095, 0, 0},
                                             {4096, 0, 0},
                                             {4097, 0, 0},
                                             {8209, 2, 2},
                                             {8209, 2, 1},
                                             {4099, 5, 0},
                                             {101, (1ULL << 34) - 50, 3},
                                             {101, UINT64_MAX - 50, 0}}) {
        CAPTURE(count, offset, lead);
        Philox on_device(0x1234'5678'9ABC'DEF0, 0xFEDC'BA98'7654'3210, offset);
        Philox on_host = on_device;
        const auto is_next = [&](T found) {
            const T expected = draw(on_host);
            return found == expected || (tolerance > 0 && std::abs(static_cast<double>(found - expected)) <= tolerance);
        };
        CHECK(std::ranges::all_of(filled<T>(device, on_device, count, fill, lead), is_next));
        CHECK(on_device == on_host);
    }
}

const auto bits = [](const Stream& stream, Philox& random, const auto& out) {
    return algo::random_bits(stream, random, out);
};

auto integers(auto least, auto most) {
    return [=](const Stream& stream, Philox& random, const auto& out) {
        return algo::random_integers(stream, random, out, least, most);
    };
}

auto uniforms(float low, float high) {
    return [=](const Stream& stream, Philox& random, const auto& out) {
        return algo::random_uniform(stream, random, out, low, high);
    };
}

auto normals(float mean, float deviation) {
    return [=](const Stream& stream, Philox& random, const auto& out) {
        return algo::random_normal(stream, random, out, mean, deviation);
    };
}

/// How many standard deviations Pearson's statistic lies from its mean, for values that should be even from 0 to 1.
template <class T, class ToUnit>
double unevenness(const std::vector<T>& values, ToUnit to_unit, std::size_t bins = 256) {
    std::vector<double> counts(bins);
    for (const T value : values) ++counts.at(static_cast<std::size_t>(to_unit(value) * static_cast<double>(bins)));
    const double expected = static_cast<double>(values.size()) / static_cast<double>(bins);
    double statistic = 0;
    for (const double count : counts) statistic += (count - expected) * (count - expected) / expected;
    const auto freedom = static_cast<double>(bins - 1);
    return std::abs(statistic - freedom) / std::sqrt(2 * freedom);
}

/// The mean of `term(i)`, over the deviation that it would have for independent terms of variance 1.
template <class Term>
double standard_score(std::size_t count, Term term) {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += term(i);
    return std::abs(sum) / std::sqrt(static_cast<double>(count));
}

std::size_t sample_size(const Device& device) { return is_checker(device) ? 1 << 13 : 1 << 20; }

}  // namespace

TEST_CASE("Philox gives the known answers of Random123, on the host and in a kernel", "[algo][random]") {
    struct Answer {
        std::uint64_t key;
        std::uint64_t low_counter;
        std::uint64_t high_counter;
        Philox::Block words;
    };
    static constexpr std::array answers{
        Answer{0, 0, 0, {0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}},
        Answer{UINT64_MAX, UINT64_MAX, UINT64_MAX, {0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD}},
        Answer{0x299F31D0'A4093822,
               0x85A308D3'243F6A88,
               0x03707344'13198A2E,
               {0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1}},
    };
    static constexpr auto block_of = [](Answer a) { return Philox(a.key, a.high_counter).block(a.low_counter); };
    static_assert(std::ranges::all_of(answers, [](Answer answer) { return block_of(answer) == answer.words; }));

    const Device device = GENERATE(every_device());
    const Buffer<Philox::Block> out = must(device.alloc<Philox::Block>(answers.size()));
    const auto compute = [](Index i, Slice<const Answer> in, Disjoint<Philox::Block> to) { to[i] = block_of(in[i]); };
    must(device.launch(answers.size(), compute, must(device.upload(answers)), out));
    CHECK(std::ranges::equal(must(out.read()), answers, {}, {}, &Answer::words));
}

TEST_CASE("Philox gives the value that C++26 requires of std::philox4x32", "[algo][random]") {
    Philox stepped(20'111'115);
    for (int word = 1; word < 10'000; ++word) stepped();
    CHECK(stepped() == 1'955'073'260);
    CHECK(Philox(20'111'115, 0, 9999)() == 1'955'073'260);
}

TEST_CASE("to discard words is the same as to draw them", "[algo][random]") {
    static_assert(std::uniform_random_bit_generator<Philox>);
    Philox drawing(7, 1);
    Philox skipping = drawing;
    for (const int gap : {0, 1, 1, 2, 0, 3, 4, 5, 0, 0, 2, 9}) {
        for (int word = 0; word < gap; ++word) drawing();
        skipping.discard(gap);
        CHECK(drawing() == skipping());
        const float fresh = Philox(7, 1, drawing.offset()).normal();
        CHECK((drawing.normal() == fresh && skipping.normal() == fresh));
    }
}

TEST_CASE("a kernel draws what the host draws", "[algo][random]") {
    struct Drawn {
        float normals[2];
        float uniform;
        std::int32_t die;
        std::uint64_t wide;
    };
    static constexpr auto draw = [](std::uint32_t thread) {
        Philox random(42, thread, thread % 7);
        return Drawn{{random.normal(), random.normal()},
                     random.uniform(),
                     random.integer(1, 6),
                     random.integer<std::uint64_t>(0, 1'000'000'000'000'000'000)};
    };
    const Device device = GENERATE(every_device());
    const Buffer<Drawn> out = must(device.alloc<Drawn>(300));
    must(device.launch(out.size(), [](Index i, Disjoint<Drawn> to) { to[i] = draw(i); }, out));
    std::uint32_t thread = 0;
    CHECK(std::ranges::all_of(must(out.read()), [&](const Drawn& found) {
        const Drawn expected = draw(thread++);
        return std::abs(found.normals[0] - expected.normals[0]) < 2e-6F &&
               std::abs(found.normals[1] - expected.normals[1]) < 2e-6F && found.uniform == expected.uniform &&
               found.die == expected.die && found.wide == expected.wide;
    }));
}

TEST_CASE("fills give the generator's own draws at any size, offset and alignment", "[algo][random]") {
    const Device device = GENERATE(every_device());
    check_against_host<std::uint32_t>(device, bits, [](Philox& random) { return random(); });
    check_against_host<float>(device, uniforms(0, 1), [](Philox& random) { return random.uniform(); });
    check_against_host<std::int32_t>(device, integers(-5, 1000),
                                     [](Philox& random) { return random.integer(-5, 1000); });
    check_against_host<std::int64_t>(device, integers(INT64_MIN, 7),
                                     [](Philox& random) { return random.integer(INT64_MIN, 7); });
    check_against_host<float>(device, normals(1, 2), [](Philox& random) { return 1 + 2 * random.normal(); }, 4e-6);
    check_against_host<half>(device, normals(0, 1), [](Philox& random) { return random.normal(); }, 0x1p-8);
    check_against_host<bfloat16>(device, normals(0, 1), [](Philox& random) { return random.normal(); }, 0x1p-5);
    check_against_host<half>(device, uniforms(0, 1),
                             [](Philox& random) { return std::min(random.uniform(), 1 - 0x1p-11F); });
    check_against_host<bfloat16>(device, uniforms(0, 1),
                                 [](Philox& random) { return std::min(random.uniform(), 1 - 0x1p-8F); });
}

TEST_CASE("uniforms in any range have the same bits on every device, and never reach its end", "[algo][random]") {
    const Device device = GENERATE(every_device());
    const Device cpu = must(Device::open("cpu"));
    for (const auto [low, high] :
         {std::array{-0.3F, 0.7123F}, {1e6F, 1e6F + 0.25F}, {-3, 0}, {-1e38F, 1e38F}, {0, 1e-35F}}) {
        CAPTURE(low, high);
        Philox first(3);
        Philox second(3);
        const std::vector<float> values = filled<float>(device, first, 5000, uniforms(low, high));
        CHECK(values == filled<float>(cpu, second, 5000, uniforms(low, high)));
        const auto [least, most] = std::ranges::minmax(values);
        CHECK((least >= low && most < high && most - least > 0.7F * (high - low)));
    }
}

TEST_CASE("normals follow Box and Muller's formula, out to the tails", "[algo][random]") {
    double worst = 0;
    const auto compare = [&](std::uint32_t for_radius, std::uint32_t for_angle) {
        const double radius = std::sqrt(-2 * std::log(static_cast<float>(for_radius | 1) * 0x1p-32));
        const double angle = 2 * std::numbers::pi * for_angle * 0x1p-32;
        const auto [cosine, sine] = algo::detail::normal_pair(for_radius, for_angle);
        const double error = std::hypot(cosine - radius * std::cos(angle), sine - radius * std::sin(angle));
        if (!(error <= worst * radius)) worst = error / radius;
    };
    for (std::uint32_t i = 0; i < 200'000; ++i) {
        const auto angle = random_value<std::uint32_t>(i, 2);
        compare(random_value<std::uint32_t>(i, 1) >> i % 32, angle);
        compare(~(random_value<std::uint32_t>(i, 1) >> i % 32), angle << i % 32);
    }
    CHECK(worst < 3e-7);
}

TEST_CASE("uniforms and integers are even over their ranges", "[algo][random]") {
    const Device device = GENERATE(every_device());
    const std::size_t count = sample_size(device);
    Philox random(11);
    CHECK(unevenness(filled<float>(device, random, count, uniforms(-2, 5)), [](double x) { return (x + 2) / 7; }) < 4);
    const auto dice = filled<std::int32_t>(device, random, count, integers(-2, 3));
    CHECK(unevenness(dice, [](int x) { return (x + 2.5) / 6; }, 6) < 4);

    // One word to a value would make every third of these twice as likely as the others.
    const auto by_remainder = [](auto x) { return (static_cast<double>(x % 3) + 0.5) / 3; };
    CHECK(unevenness(filled<std::uint32_t>(device, random, count, integers(0U, (3U << 30) - 1)), by_remainder, 3) < 4);
    CHECK(unevenness(filled<std::uint64_t>(device, random, count, integers(0U, (3ULL << 62) - 1)), by_remainder, 3) <
          4);

    const auto whole = filled<std::int32_t>(device, random, count, integers(INT32_MIN, INT32_MAX));
    CHECK(unevenness(whole, [](double x) { return x * 0x1p-32 + 0.5; }) < 4);
    CHECK(filled<std::int64_t>(device, random, 5, integers(-9, -9)) == std::vector<std::int64_t>(5, -9));
}

TEST_CASE("normals have the right distribution, and no correlation", "[algo][random]") {
    const Device device = GENERATE(every_device());
    const std::size_t count = sample_size(device);
    Philox random(12, 0);
    Philox neighbour(12, 1);
    const std::vector<float> x = filled<float>(device, random, count, normals(0, 1));
    const std::vector<float> y = filled<float>(device, neighbour, count, normals(0, 1));
    CHECK(unevenness(x, [](double value) { return std::erfc(-value / std::numbers::sqrt2) / 2; }) < 4);
    CHECK(standard_score(count, [&](auto i) { return x[i]; }) < 4);
    CHECK(standard_score(count, [&](auto i) { return (x[i] * x[i] - 1) / std::numbers::sqrt2; }) < 4);
    CHECK(standard_score(count, [&](auto i) { return (std::pow(x[i], 4) - 3) / std::sqrt(96); }) < 4);
    CHECK(standard_score(count, [&](auto i) { return x[i] * y[i]; }) < 4);
    for (const std::size_t lag : {1, 2, 4, 1024}) {
        CHECK(standard_score(count - lag, [&](auto i) { return x[i] * x[i + lag]; }) < 4);
        CHECK(standard_score(count - lag,
                             [&](auto i) { return (x[i] * x[i] - 1) * (x[i + lag] * x[i + lag] - 1) / 2; }) < 4);
    }
}

TEST_CASE("a normal is independent of the uniforms drawn beside it", "[algo][random]") {
    Philox random(13);
    const auto score = [](auto term) { return standard_score(1 << 16, term); };
    const auto size_of_normal = [&] { return (std::pow(random.normal(), 2) - 1) / std::numbers::sqrt2; };
    const auto centred_uniform = [&] { return (random.uniform() - 0.5) * std::sqrt(12); };
    CHECK(score([&](auto /*i*/) {
              const double before = centred_uniform();
              return before * size_of_normal();
          }) < 4);
    CHECK(score([&](auto /*i*/) {
              const double before = random.normal();
              return before * std::numbers::sqrt2 * std::cos(2 * std::numbers::pi * random.uniform());
          }) < 4);
}

TEST_CASE("a recorded fill repeats its numbers", "[algo][random]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    Philox recorded(5);
    Philox direct(5);
    const Buffer<float> out = must(device.alloc<float>(1000));
    const Recording recording = must(stream.record([&] { return algo::random_normal(stream, recorded, out); }));
    const std::vector<float> expected = filled<float>(device, direct, out.size(), normals(0, 1));
    for (int replay = 0; replay < 2; ++replay) {
        must(stream.write(out, std::vector<float>(out.size(), 99)));
        must(recording.replay());
        CHECK(must(out.read()) == expected);
    }
}

TEST_CASE("fills refuse bad parameters, and leave the generator as it was", "[algo][random]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const Buffer<float> out = must(device.alloc<float>(4));
    Philox random;
    CHECK(error_of(algo::random_integers(stream, random, must(out.as<std::int32_t>()), 3, 2)).message() ==
          "random_integers: least is 3, which is above most, 2");
    for (const auto [low, high] : {std::array{1.F, 1.F}, {2, 1}, {0, INFINITY}, {NAN, 1}, {-3e38F, 3e38F}}) {
        CHECK(error_of(algo::random_uniform(stream, random, out, low, high)).kind() == ErrorKind::invalid_argument);
    }
    CHECK(error_of(algo::random_uniform(stream, random, must(out.as<half>()), 0, 1e6F)).message().contains("finite"));
    CHECK(error_of(algo::random_normal(stream, random, out, 0, -1)).message().contains("the deviation is -1"));
    CHECK(error_of(algo::random_normal(Stream{}, random, out)).kind() == ErrorKind::invalid_argument);
    CHECK(random == Philox());
}

TEST_CASE("a fill reaches beyond 2^32 elements", "[algo][random][huge]") {
    const Device device = GENERATE(every_device());
    constexpr std::size_t count = (std::size_t{1} << 32) + 5;
    if (!holds_huge_buffers(device, count * sizeof(half))) SKIP("the device cannot hold 8 GiB in a view");
    const Buffer<half> out = must(device.alloc<half>(count));
    Philox random(9);
    must(algo::random_uniform(device.stream(), random, out));
    CHECK(random.offset() == count);
    for (const std::size_t index : {std::size_t{0}, count / 2 - 3, count / 2 - 2, count - 6, count - 1}) {
        CHECK(must(must(out.slice(index, 1)).read())[0] == half(Philox(9, 0, index).uniform()));
    }
}

}  // namespace lanewise::test
