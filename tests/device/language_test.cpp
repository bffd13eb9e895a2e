// Ordinary C++ in kernels, against the same code on the host.

#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cmath>
#include <complex>
#include <expected>
#include <functional>
#include <numbers>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <variant>

#undef NDEBUG
#include <cassert>
#include <cctype>

namespace lanewise::test {
namespace {

using Word = std::uint32_t;

/// Small numbers, and then ones that use every bit.
std::vector<Word> sample_words() {
    std::vector<Word> words(300);
    std::mt19937 random(1);
    std::ranges::generate(words, random);
    std::iota(words.begin(), words.begin() + 64, 0);
    return words;
}

template <class Function>
auto run_on(Device& device, const std::vector<Word>& words, Function function) {
    using Value = decltype(function(Word{}));
    auto in = must(device.upload(words));
    auto out = must(device.alloc<Value>(words.size()));
    must(device.launch(
        words.size(), [function](Index i, Slice<const Word> x, Disjoint<Value> y) { y[i] = function(x[i]); }, in, out));
    const Result<void> outcome = device.wait();
    return std::pair(outcome, must(out.read()));
}

template <class Function>
void check_same_as_host(Device& device, Function function) {
    const std::vector<Word> words = sample_words();
    const auto [outcome, values] = run_on(device, words, function);
    must(outcome);
    for (std::size_t i = 0; i < words.size(); ++i) {
        const auto expected = function(words[i]);
        INFO("for " << words[i] << ", got " << values[i] << " and not " << expected);
        if constexpr (std::is_floating_point_v<decltype(expected)>) {
            REQUIRE(std::abs(values[i] - expected) <= 1e-4 * (1 + std::abs(expected)));
        } else {
            REQUIRE(values[i] == expected);
        }
    }
}

/// `function(x, zero)` computes in the type of `zero`: in float everywhere, and in double where the device has it.
template <class Function>
void check_in_both_precisions(Device& device, Function function) {
    check_same_as_host(device, [function](Word x) { return function(x, 0.F); });
    const auto in_double = [function](Word x) {
        target::only<target::Feature::cpu, target::Feature::ptx, target::Feature::wgsl>();
        return function(x, 0.0);
    };
    if (device.info().kind != DeviceKind::webgpu) return check_same_as_host(device, in_double);
    const auto kernel = [in_double](Index i, Disjoint<double> y) { y[i] = in_double(i); };
    const Error refusal = error_of(device.launch(1, kernel, must(device.alloc<double>(1))));
    CHECK(refusal.kind() == ErrorKind::unsupported);
    CHECK(refusal.message().contains("double"));
}

template <std::size_t N>
std::array<Word, N> keys_from(Word seed) {
    std::array<Word, N> keys{};
    for (Word& key : keys) key = (seed = seed * 747796405 + 1) >> 26;
    return keys;
}

template <class Range>
Word hash_of(Range&& range) {
    Word hash = 0;
    for (const auto element : range) hash = hash * 31 + static_cast<Word>(element);
    return hash;
}

TEST_CASE("hashes and character classes are the host's", "[language]") {
    Device device = GENERATE(every_device());
    check_same_as_host(device, [](Word x) {
        const std::string_view text = std::string_view("a kernel written once runs everywhere").substr(x % 37);
        return static_cast<Word>(std::hash<std::string_view>{}(text) +
                                 (std::hash<float>{}(static_cast<float>(x)) >> 32));
    });
    check_same_as_host(device, [](Word x) {
        const int c = static_cast<int>(x % 256);
        Word bits = std::toupper(c) << 8 | std::tolower(c);
        for (const int holds :
             {std::isalnum(c), std::isalpha(c), std::isblank(c), std::iscntrl(c), std::isdigit(c), std::isgraph(c),
              std::islower(c), std::isprint(c), std::ispunct(c), std::isspace(c), std::isupper(c), std::isxdigit(c)}) {
            bits = bits * 2 + (holds != 0 ? 1 : 0);
        }
        return bits;
    });
}

TEST_CASE("views and algorithms run in kernels", "[language]") {
    Device device = GENERATE(every_device());
    check_same_as_host(device, [](Word x) {
        namespace views = std::views;
        const auto keys = keys_from<12>(x);
        Word hash = hash_of(views::iota(0U, x % 20) | views::filter([](Word n) { return n % 3 != 0; }) |
                            views::transform([x](Word n) { return n ^ x; }) | views::reverse | views::take(5));
        for (const auto [a, b] : views::zip(keys, keys | views::drop(1))) hash += a * b;
        return hash + hash_of(keys | views::chunk(5) | views::join | views::stride(2));
    });
    check_same_as_host(device, [](Word x) {
        auto keys = keys_from<50>(x);
        std::ranges::sort(keys, std::greater{}, [](Word key) { return key ^ 5; });
        return hash_of(keys);
    });
    check_same_as_host(device, [](Word x) {
        auto keys = keys_from<40>(x);
        std::ranges::stable_sort(keys, {}, [](Word key) { return key % 4; });
        return hash_of(keys);
    });
    check_same_as_host(device, [](Word x) {
        auto keys = keys_from<20>(x);
        std::nth_element(keys.begin(), keys.begin() + 7, keys.end());
        const Word seventh = keys[7];
        std::rotate(keys.begin(), keys.begin() + x % 20, keys.end());
        std::next_permutation(keys.begin(), keys.end());
        std::partial_sum(keys.begin(), keys.end(), keys.begin());
        const auto last = std::unique(keys.begin(), keys.end());
        return seventh + hash_of(std::span(keys.begin(), last)) +
               Word(std::lower_bound(keys.begin(), last, 300) - last);
    });
}

std::expected<Word, char> parse_number(std::string_view digits) {
    Word number = 0;
    for (const char digit : digits) {
        if (digit < '0' || digit > '9') return std::unexpected(digit);
        number = number * 10 + static_cast<Word>(digit - '0');
    }
    return number;
}

TEST_CASE("vocabulary types run in kernels", "[language]") {
    Device device = GENERATE(every_device());
    check_same_as_host(device, [](Word x) {
        static constexpr std::array<std::string_view, 4> texts{"12", "4096", "7x7", ""};
        const std::string_view text = texts[x % 4];
        const auto doubled =
            parse_number(text.substr(text.empty() ? 0 : x / 4 % 2)).transform([](Word n) { return 2 * n; });
        return doubled.value_or(1) + Word(text.find('9')) + Word(text == "7x7") + Word(text < texts[x / 8 % 4]);
    });
    check_same_as_host(device, [](Word x) {
        const auto maybe = (x % 3 != 0 ? std::optional(x) : std::nullopt).and_then([](Word n) {
            return n % 2 == 0 ? std::optional(std::tuple(n, 'a', std::pair(1.5, n / 2))) : std::nullopt;
        });
        std::bitset<100> bits(x);
        (bits <<= x % 70).flip(x % 100);
        return (maybe ? std::get<2>(maybe.value()).second : 9) + Word(bits.count()) + Word(bits.test(x % 97));
    });
    check_in_both_precisions(device, []<class Real>(Word x, Real) {
        // Beyond eleven alternatives, or with two variants, std::visit goes through a table.
        using Value = std::variant<std::int8_t, Word, Real>;
        const std::array<Value, 3> values{std::int8_t(x), x >> 8, Real(x % 64) / 4};
        return std::visit([](auto a, auto b) { return Real(a) - 2 * Real(b); }, values[x % 3], values[x / 3 % 3]);
    });
}

TEST_CASE("numerics run in kernels", "[language]") {
    Device device = GENERATE(every_device());
    check_same_as_host(device, [](Word x) {
        const std::complex<float> z(float(x % 7) - 3, std::numbers::pi_v<float> / float(x % 5 + 1));
        return std::abs(std::exp(z) / (z * z + 1.F)) + std::arg(std::sqrt(z)) + std::lerp(1.F, 3.F, z.imag());
    });
    check_same_as_host(device, [](Word x) {
        std::minstd_rand small(x);
        std::mt19937 large(x);
        return Word(std::uniform_int_distribution<Word>(0, 999)(small) + large()) + std::gcd(x, 360U) +
               std::byteswap(x) + std::bit_ceil(x >> 4) + Word(std::countr_zero(x));
    });
    check_in_both_precisions(device, []<class Real>(Word x, Real) {
        std::minstd_rand random(x + 1000);
        const float uniform = std::uniform_real_distribution<float>(-1, 1)(random);
        return uniform + std::normal_distribution<Real>(2, 3)(random);
    });
    check_same_as_host(device, [](Word x) {
        __extension__ using Wide = unsigned __int128;
        const Wide product = (Wide{x} << 70 | 12345) * 0x9E3779B97F4A7C15ULL;
        return static_cast<std::uint64_t>(product / (x + 3ULL) >> 20) + static_cast<std::uint64_t>(product % 1'000'003);
    });
}

Word fibonacci(Word n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

Word male(Word n);
Word female(Word n) { return n == 0 ? 1 : n - male(female(n - 1)); }
Word male(Word n) { return n == 0 ? 0 : n - female(male(n - 1)); }

TEST_CASE("recursion runs in kernels", "[language]") {
    Device device = GENERATE(every_device());
    check_same_as_host(device, [](Word x) { return fibonacci(x % 12); });
    check_same_as_host(device, [](Word x) { return female(x % 14) * 100 + male(x % 13); });
    check_same_as_host(device, [](Word x) {
        const auto keys = keys_from<16>(x);
        const auto fold = [&](this const auto& self, Word first, Word count) -> Word {
            return count == 1 ? keys[first] : 3 * self(first, count / 2) + self(first + count / 2, count - count / 2);
        };
        return fold(0, x % 16 + 1);
    });
}

struct Expression {
    virtual ~Expression() = default;
    [[nodiscard]] virtual Word value() const = 0;
};
struct Literal : Expression {
    explicit Literal(Word number) : number(number) {}
    [[nodiscard]] Word value() const override { return number; }
    Word number;
};
struct Difference : Expression {
    Difference(const Expression& left, const Expression& right) : left(left), right(right) {}
    [[nodiscard]] Word value() const override { return left.value() - right.value(); }
    const Expression& left;
    const Expression& right;
};

struct Counter {
    std::uint64_t count;
    void add(Word n) { count += n; }
    void scale(Word n) { count *= n; }
};

Word twice(Word x) { return 2 * x; }
Word apply(Word (*function)(Word), Word x) { return function(x) + 1; }

TEST_CASE("calls through pointers run in kernels", "[language]") {
    Device device = GENERATE(every_device());
    check_same_as_host(device, [](Word x) {
        const Literal one(1);
        const Literal given(x);
        const Difference inner(given, one);
        const Difference outer(inner, x % 2 == 0 ? static_cast<const Expression&>(inner) : one);
        const std::array<const Expression*, 3> all{&given, &inner, &outer};
        return all[x % 3]->value();
    });
    check_same_as_host(device, [](Word x) {
        static constexpr std::array<Word (*)(Word), 3> table{twice, fibonacci, [](Word n) { return n + 7; }};
        return table[x % 3](x % 10) + apply(twice, x) + apply(x % 2 == 0 ? table[2] : twice, x);
    });
    check_same_as_host(device, [](Word x) {
        static constexpr std::array steps{&Counter::add, &Counter::scale};
        std::array<Counter, 2> counters{{{x}, {x + 1}}};
        for (Word bit = 0; bit < 5; ++bit) std::invoke(steps[x >> bit & 1], counters[x / 3 % 2], bit + 2);
        return counters[0].count + counters[1].count;
    });
    check_same_as_host(device, [](Word x) {
        std::function<Word(Word)> function = twice;
        if (x % 2 == 0) function = [x](Word n) { return n ^ x; };
        return function(5);
    });
}

struct Packed {
    Word low : 3;
    std::int32_t middle : 11;
    Word high : 18;
};

TEST_CASE("bit-fields, goto, destructors and captures run in kernels", "[language]") {
    Device device = GENERATE(every_device());
    check_same_as_host(device, [](Word x) {
        Packed packed{x & 7, std::int32_t(x % 1000) - 500, x >> 14};
        Word steps = 0;
        if (x % 2 == 0) goto inside;
        while (packed.low != 0) {
            packed.middle /= 2;
        inside:
            --packed.low;
            struct Step {
                Word& steps;
                ~Step() { ++steps; }
            } const step{steps};
            if (packed.middle == 3) break;
        }
        return steps + Word(packed.middle) * packed.high;
    });
    const auto table = keys_from<100>(7);
    const Packed packed{5, -9, 77};
    check_same_as_host(device, [table, packed](Word x) { return table[x % 100] * packed.high + Word(packed.middle); });
}

struct Tally {
    mutable std::array<Word, 4> counts;
    void operator()(Index i, Disjoint<Word> out) const { out[i] = ++counts[i % 4]; }
};

TEST_CASE("each thread changes its own copy of a kernel", "[language]") {
    Device device = GENERATE(every_device());
    auto out = must(device.alloc<Word>(8));
    must(device.launch(8, Tally{{10, 20, 30, 40}}, out));
    CHECK(must(out.read()) == std::vector<Word>{11, 21, 31, 41, 11, 21, 31, 41});
}

/// Runs `function` on 0 to 3, where it must fault at `line` for 3 alone, and then give zero.
template <class Function>
void check_fault(Device& device, std::uint32_t line, std::string_view what, Function function) {
    const auto [outcome, values] = run_on(device, {0, 1, 2, 3}, function);
    const Error error = error_of(outcome);
    INFO(error.message());
    CHECK(error.kind() == ErrorKind::kernel_fault);
    CHECK(error.message().contains("language_test.cpp:" + std::to_string(line)));
    CHECK(error.message().contains(what));
    CHECK(values == std::vector<Word>{function(0), function(1), function(2), 0});
}

constexpr std::uint32_t throwing_line = __LINE__ + 2;
Word small_only(Word x) {
    if (x > 2) throw std::invalid_argument("too large: " + std::to_string(x));
    return x + 1;
}

constexpr std::uint32_t asserting_line = __LINE__ + 2;
Word asserted(Word x) {
    assert(x != 3);
    return x + 1;
}

TEST_CASE("a throw or a failed assertion is a fault at its line", "[language]") {
    Device device = GENERATE(every_device());
    check_fault(device, __LINE__, "out of range", [](Word x) { return std::array{4U, 5U, 6U}.at(x); });
    check_fault(device, __LINE__, "optional", [](Word x) { return (x < 3 ? std::optional(x) : std::nullopt).value(); });
    check_fault(device, __LINE__, "range", [](Word x) { return Word(std::bitset<90>(7).test(x < 3 ? x : ~x)); });
    check_fault(device, throwing_line, "exception", [](Word x) { return small_only(x); });
    check_fault(device, asserting_line, "x != 3", [](Word x) { return asserted(x); });
}

TEST_CASE("a thread that faults still reaches the barriers after it", "[language]") {
    Device device = GENERATE(every_device());
    auto out = must(device.alloc<Word>(64));
    must(device.launch(
        Groups<64>{1},
        [](Group<64> group, Slice<Word> reversed) {
            const Word me = group.local_id();
            auto slots = group.shared<Word, 64>();
            assert(me != 40);
            slots[me] = me == 9 ? small_only(me) : me;
            group.barrier();
            reversed[me] = slots[63 - me];
        },
        out));
    CHECK(error_of(device.wait()).kind() == ErrorKind::kernel_fault);
    std::vector<Word> expected(64);
    std::iota(expected.rbegin(), expected.rend(), 0);
    expected[63 - 9] = 0;
    CHECK(must(out.read()) == expected);
}

/// Whether to go on. The first return is the same for the whole group, and the second is not.
bool add_round(Group<32> group, Word round, Word rounds, Slice<Word> sums) {
    if (round == rounds) return false;
    if (group.local_id() % 2 == 0) return true;
    sums[group.local_id()] += round;
    return true;
}

TEST_CASE("a uniform exit beside a divergent one leaves a barrier uniform", "[language]") {
    Device device = GENERATE(every_device());
    auto out = must(device.alloc<Word>(32));
    must(device.launch(
        Groups<32>{1},
        [](Group<32> group, Slice<Word> sums, Word rounds) {
            for (Word round = 0;; ++round) {
                const std::array<Word, 2> weights{100, 1000};
                group.barrier();
                if (round == rounds) break;
                if (group.local_id() >= 16) continue;
                sums[group.local_id()] += weights[round % 2];
            }
            for (Word round = 0; add_round(group, round, rounds, sums); ++round) group.barrier();
        },
        out, 3U));
    const std::vector<Word> sums = must(out.read());
    for (Word thread = 0; thread < 32; ++thread) CHECK(sums[thread] == (thread < 16 ? 1200 : 0) + thread % 2 * 3);
}

}  // namespace
}  // namespace lanewise::test
