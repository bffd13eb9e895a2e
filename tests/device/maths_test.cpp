// The C and C++ libraries' maths in kernels, against the host's in a wider type.

#include "device/run_kernel.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/lanewise.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <random>

namespace lanewise::test {
namespace {

template <class Real>
using Wider = std::conditional_t<std::is_same_v<Real, float>, double, long double>;

/// Each function is computed by one kernel, which writes a row of results for each pair of operands.
struct Function {
    const char* name;
    int ulps;  ///< CUDA's documented bound, or the C library's where that is larger.
};

// clang-format off
#define REAL_FUNCTIONS(X) \
    X(std::acos(x), 2) X(std::acosh(x), 4) X(std::asin(x), 2) X(std::asinh(x), 3) X(std::atan(x), 2) \
    X(std::atan2(x, y), 3) X(std::atanh(x), 3) X(std::cbrt(x), 4) X(std::ceil(x), 0) X(std::copysign(x, y), 0) \
    X(std::cos(x), 2) X(std::cosh(x), 2) X(std::erf(x), 2) X(std::erfc(x), 5) X(std::exp(x), 2) X(std::exp2(x), 2) \
    X(std::expm1(x), 1) X(std::fabs(x), 0) X(std::fdim(x, y), 1) X(std::floor(x), 0) X(std::fma(x, y, x), 1) \
    X(std::fmax(x, y), 0) X(std::fmin(x, y), 0) X(std::fmod(x, y), 0) X(std::hypot(x, y), 3) X(std::ldexp(x, 5), 0) \
    X(std::lgamma(std::fabs(x)), 6) X(std::log(x), 1) X(std::log10(x), 2) X(std::log1p(x), 1) X(std::log2(x), 1) \
    X(std::logb(x), 0) X(std::nearbyint(x), 0) X(std::pow(x, y), 4) X(std::remainder(x, y), 0) X(std::rint(x), 0) \
    X(std::round(x), 0) X(std::scalbn(x, count), 0) X(std::scalbln(x, count), 0) X(std::sin(x), 2) X(std::sinh(x), 3) \
    X(std::sqrt(x), 0) X(std::tan(x), 4) X(std::tanh(x), 2) X(std::tgamma(x), 10) X(std::trunc(x), 0) X(x / y, 0) \
    X(std::frexp(x, &exponent), 0) X(std::isfinite(x) ? exponent : 0, 0) X(std::modf(x, &whole), 0) X(whole, 0) \
    X(std::remquo(x, y, &exponent), 0) X(std::isnormal(x) ? std::ilogb(x) : 0, 0) X(std::lround(small), 0) \
    X(std::llround(small), 0) X(std::lrint(small), 0) X(std::llrint(small), 0) X(std::isnan(x) + 2 * std::isinf(x), 0)

#define COMPLEX_FUNCTIONS(X) \
    X(z * w, 4) X(z / w, 6) X(std::abs(z), 4) X(std::arg(z), 4) X(std::proj(z), 0) X(std::sqrt(z), 6) X(std::exp(z), 8) \
    X(std::log(z), 8) X(std::pow(z, w), 64) X(std::sin(z), 8) X(std::cos(z), 8) X(std::tan(z), 16) X(std::sinh(z), 8) \
    X(std::cosh(z), 8) X(std::tanh(z), 16) X(std::asin(z), 16) X(std::acos(z), 16) X(std::atan(z), 16) \
    X(std::asinh(z), 16) X(std::acosh(z), 16) X(std::atanh(z), 16)
// clang-format on

#define DESCRIBE(expression, ulps) Function{#expression, ulps},
#define EVALUATE(expression, ulps) static_cast<Value>(expression),

constexpr std::array real_functions{REAL_FUNCTIONS(DESCRIBE)};
constexpr std::array complex_functions{COMPLEX_FUNCTIONS(DESCRIBE)};

template <class Value>
std::array<Value, real_functions.size()> evaluate(Value x, Value y) {
    const Value small = std::fabs(x) < 1e6F ? x : 0;
    const int count = y > 0 ? 3 : 7;
    int exponent = 0;
    Value whole = 0;
    return {REAL_FUNCTIONS(EVALUATE)};
}

template <class Real>
std::array<std::complex<Real>, complex_functions.size()> evaluate(std::complex<Real> z, std::complex<Real> w) {
    using Value = std::complex<Real>;
    return {COMPLEX_FUNCTIONS(EVALUATE)};
}

void only_where_double_exists() { target::only<target::Feature::cpu, target::Feature::ptx>(); }

bool is_webgpu(const Device& device) { return device.info().kind == DeviceKind::webgpu; }

template <class Value>
auto evaluate_on(const Device& device, const std::vector<std::array<Value, 2>>& operands) {
    using Row = decltype(evaluate(Value{}, Value{}));
    constexpr bool is_double = std::is_same_v<decltype(std::real(Value{})), double>;
    if (is_double && is_webgpu(device)) SKIP("WebGPU has no double");
    const auto rows = must(device.alloc<Row>(operands.size()));
    const auto each = [](Index i, Slice<const std::array<Value, 2>> in, Disjoint<Row> out) {
        if constexpr (is_double) only_where_double_exists();
        out[i] = evaluate(in[i][0], in[i][1]);
    };
    must(device.launch(operands.size(), each, must(device.upload(operands)), rows));
    return must(rows.read());
}

/// Within `ulps` of the correctly rounded result.
template <class Real>
bool is_close(Real found, Wider<Real> exact, int ulps) {
    auto low = static_cast<Real>(exact);
    auto high = low;
    if (std::isnan(low)) return std::isnan(found);
    for (int step = 0; step < ulps; ++step) {
        low = std::nextafter(low, -std::numeric_limits<Real>::infinity());
        high = std::nextafter(high, std::numeric_limits<Real>::infinity());
    }
    return low <= found && found <= high;
}

constexpr double webgpu_tolerance = 1e-5;

/// As docs/kernels.md says: a relative error, or an absolute one against `scale`, and subnormals may become zero.
bool is_close_on_webgpu(double found, double exact, double tolerance, double scale = 0) {
    const auto rounded = static_cast<float>(exact);
    if (!std::isfinite(rounded)) return std::isnan(rounded) ? std::isnan(found) : found == rounded;
    constexpr double smallest = std::numeric_limits<float>::min();
    if (tolerance == 0) return found == rounded || (found == 0 && std::fabs(exact) < smallest);
    return std::fabs(found - exact) <= tolerance * std::max(std::fabs(exact), scale) + smallest;
}

bool is_close_on_webgpu(const Function& function, double x, double found, double exact) {
    const std::string_view name = function.name;
    const bool is_exact = function.ulps == 0 && name != "std::sqrt(x)" && name != "x / y";
    return is_close_on_webgpu(found, exact, is_exact ? 0 : webgpu_tolerance,
                              name.starts_with("std::fma(") ? std::fabs(x) : 0);
}

template <class Real>
std::vector<std::array<Real, 2>> real_operands() {
    using Limits = std::numeric_limits<Real>;
    std::vector<Real> edges{
        0, 0.5, 1, 2.5, 3, 100'000.5, 1e20F, Limits::min(), Limits::infinity(), Limits::quiet_NaN()};
    for (std::size_t i = edges.size(); i-- > 0;) edges.push_back(-edges[i]);
    std::vector<std::array<Real, 2>> operands;
    for (const Real x : edges) {
        for (const Real y : edges) operands.push_back({x, y});
    }
    // Multiples of 2^-20 divide, and have roots, that round alike whether directly or by way of a wider type.
    std::mt19937 random(1);
    for (const int range : {1, 4, 15}) {
        std::uniform_int_distribution<int> steps(-(range << 20), range << 20);
        const auto next = [&] { return std::ldexp(static_cast<Real>(steps(random)), -20); };
        for (int i = 0; i < 300; ++i) operands.push_back({next(), next()});
    }
    return operands;
}

TEMPLATE_TEST_CASE("each function of <cmath> is as accurate as documented", "[maths]", float, double) {
    const Device device = GENERATE(every_device());
    const auto operands = real_operands<TestType>();
    const auto rows = evaluate_on(device, operands);
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const auto [x, y] = operands[i];
        const auto exact = evaluate<Wider<TestType>>(x, y);
        const auto same_type = evaluate(x, y);
        for (std::size_t k = 0; k < real_functions.size(); ++k) {
            const auto [name, ulps] = real_functions[k];
            // An exact function has one right answer, which rounding twice could miss.
            const Wider<TestType> expected = ulps == 0 ? same_type[k] : exact[k];
            if (is_close(rows[i][k], expected, ulps)) continue;
            if (is_webgpu(device) && is_close_on_webgpu(real_functions[k], x, rows[i][k], expected)) continue;
            FAIL_CHECK(name << " at x = " << x << ", y = " << y << " is " << rows[i][k] << ", not " << expected);
        }
    }
    CHECK(rows.size() == operands.size());
}

// clang-format off
#define WIDE_FUNCTIONS(X) \
    X(std::sin(x), 0) X(std::cos(x), 0) X(std::tan(x), 0) X(std::atan(x), 0) X(std::asin(x), 0) X(std::acos(x), 0) \
    X(std::exp(x), 0) X(std::exp2(x), 0) X(std::expm1(x), 0) X(std::log(x), 0) X(std::log10(x), 0) X(std::log1p(x), 0) \
    X(std::sinh(x), 0) X(std::cosh(x), 0) X(std::tanh(x), 0) X(std::asinh(x), 0) X(std::acosh(x), 0) \
    X(std::atanh(x), 0) X(std::cbrt(x), 0) X(std::erf(x), 0) X(std::erfc(x), 0) X(std::tgamma(x), 0) \
    X(std::lgamma(x), x < 0) X(std::pow(x, Value{2.5}), 0) X(std::pow(Value{1.25}, x), 0) X(std::pow(x, Value{-3}), 0) \
    X(std::hypot(x, x / 4), 0) X(IN_C(exp10, x), 0) X(IN_C(j0, x), 1) X(IN_C(j1, x), 1) X(IN_C(jn, 5, x), 1) \
    X(IN_C(y0, x), 1) X(IN_C(y1, x), 1) X(IN_C(yn, 3, x), 1)
// clang-format on
#define IN_C(name, ...)                  \
    [&] {                                \
        if constexpr (sizeof(x) == 4)    \
            return name##f(__VA_ARGS__); \
        else                             \
            return name(__VA_ARGS__);    \
    }()
#define NAME(expression, scale) #expression,
#define SCALE(expression, scale) static_cast<double>(scale),

template <class Value>
auto evaluate_widely(Value x) {
    return std::array{WIDE_FUNCTIONS(EVALUATE)};
}

TEST_CASE("WebGPU's own maths holds over the whole range of normal floats", "[maths]") {
    const Device device = GENERATE(every_device());
    if (!is_webgpu(device)) SKIP("this device's maths is its maker's");
    std::mt19937 random(4);
    std::vector<float> operands;
    for (const int range : {2, 8, 120}) {
        std::uniform_real_distribution<double> exponent(-range, range);
        for (int i = 0; i < 2000; ++i) operands.push_back(std::exp2(exponent(random)) * (i % 4 == 0 ? -1 : 1));
    }
    const auto rows = must(map_on(device, operands, [](float x) { return evaluate_widely(x); }));
    constexpr std::array names{WIDE_FUNCTIONS(NAME)};
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const double x = operands[i];
        const auto exact = evaluate_widely(x);
        const std::array scales{WIDE_FUNCTIONS(SCALE)};
        for (std::size_t k = 0; k < names.size(); ++k) {
            if (is_close_on_webgpu(rows[i][k], exact[k], webgpu_tolerance, scales[k])) continue;
            FAIL_CHECK(names[k] << " at x = " << x << " is " << rows[i][k] << ", not " << exact[k]);
        }
    }
    CHECK(rows.size() == operands.size());
}

TEMPLATE_TEST_CASE("each function of <complex> is accurate, on its branch cuts too", "[maths]", float, double) {
    using Complex = std::complex<TestType>;
    const Device device = GENERATE(every_device());
    std::vector<std::array<Complex, 2>> operands;
    std::mt19937 random(2);
    std::uniform_real_distribution<TestType> part(-3, 3);
    for (int i = 0; i < 400; ++i) {
        Complex z{part(random), part(random)};
        if (i % 8 == 0) z.imag(std::copysign(TestType{0}, z.imag()));
        if (i % 8 == 1) z.real(std::copysign(TestType{0}, z.real()));
        operands.push_back({z, Complex{part(random), part(random)}});
    }
    const auto rows = evaluate_on(device, operands);
    for (std::size_t i = 0; i < operands.size(); ++i) {
        using Exact = std::complex<Wider<TestType>>;
        const auto [z, w] = operands[i];
        const auto exact = evaluate(Exact(z), Exact(w));
        for (std::size_t k = 0; k < complex_functions.size(); ++k) {
            const auto [name, ulps] = complex_functions[k];
            auto tolerance = std::abs(exact[k]) * ulps * std::numeric_limits<TestType>::epsilon();
            if (is_webgpu(device) && ulps > 0) tolerance = std::abs(exact[k]) * webgpu_tolerance;
            if (std::abs(Exact(rows[i][k]) - exact[k]) <= tolerance) continue;
            FAIL_CHECK(name << " at z = " << z << ", w = " << w << " is " << rows[i][k] << ", not " << exact[k]);
        }
    }
    CHECK(rows.size() == operands.size());
}

/// Runs `function` on 500 seeded words, in a kernel and on the host.
template <class Function>
void check_same_as_host(const Device& device, Function function) {
    using Value = decltype(function(std::uint64_t{}));
    std::vector<std::uint64_t> words(500);
    std::ranges::generate(words, std::mt19937_64(3));
    const auto results = must(device.alloc<Value>(words.size()));
    const auto each = [function](Index i, Slice<const std::uint64_t> in, Disjoint<Value> out) {
        out[i] = function(in[i]);
    };
    must(device.launch(words.size(), each, must(device.upload(words)), results));
    std::vector<Value> expected(words.size());
    std::ranges::transform(words, expected.begin(), function);
    CHECK((must(results.read()) == expected));
}

TEST_CASE("subnormal floats are kept", "[maths]") {
    const Device device = GENERATE(every_device());
    if (is_webgpu(device)) SKIP("WebGPU may flush subnormal floats to zero");
    check_same_as_host(device, [](std::uint64_t word) {
        const auto tiny = std::bit_cast<float>(static_cast<std::uint32_t>(word % 0x7F'FFFF) + 1);
        return std::array{tiny + tiny, tiny / 3, std::sqrt(tiny), std::nextafter(tiny, 1.F), std::logb(tiny)};
    });
}

/// What a conversion to double and back gives, for a device without double.
__int128 round_to_53_bits(__int128 value) {
    const auto size = static_cast<unsigned __int128>(value < 0 ? -value : value);
    int dropped = 0;
    while (size >> dropped >> 53 != 0) ++dropped;
    if (dropped == 0) return value;
    const auto rounded = static_cast<__int128>((size + (__int128{1} << (dropped - 1)) - 1 + (size >> dropped & 1)) >>
                                               dropped << dropped);
    return value < 0 ? -rounded : rounded;
}

TEST_CASE("a double can be copied, compared and narrowed on every device", "[maths]") {
    check_same_as_host(GENERATE(every_device()), [](std::uint64_t word) {
        const auto wide = std::bit_cast<double>(word >> 6 | 0x3E00'0000'0000'0000U);
        const auto narrow = static_cast<float>(wide);
        return std::array<double, 4>{std::fmax(wide, 0.3), narrow, narrow < wide ? -wide : wide,
                                     narrow > 0.1 ? 1.F : 2.F};
    });
}

TEST_CASE("128-bit integers divide, and convert to and from floats", "[maths]") {
    check_same_as_host(GENERATE(every_device()), [](std::uint64_t word) {
        const auto large = static_cast<__int128>(static_cast<std::int64_t>(word)) * (word >> 3);
        const auto divisor = static_cast<__int128>(word >> word % 64) + 1;
        const auto without_sign = static_cast<unsigned __int128>(large);
        const auto rounded = target::has(target::Feature::wgsl) ? round_to_53_bits(large)
                                                                : static_cast<__int128>(static_cast<double>(large));
        return std::array{large / divisor, large % divisor, static_cast<__int128>(without_sign / divisor), rounded,
                          static_cast<__int128>(static_cast<float>(without_sign >> 2))};
    });
}

TEST_CASE("the functions of <cstring> and <cstdlib> match the host's", "[maths]") {
    check_same_as_host(GENERATE(every_device()), [](std::uint64_t word) {
        std::array<char, 9> a{};
        std::array<char, 9> b{};
        for (int i = 0; i < 8; ++i) {
            a[i] = static_cast<char>((word >> 2 * i & 3) * 70);
            b[i] = word >> (20 + i) & 7 ? a[i] : 'x';
        }
        const auto sign = [](int order) { return (order > 0) - (order < 0); };
        const auto* found = static_cast<const char*>(std::memchr(a.data(), 140, word % 9));
        const std::div_t parts = std::div(static_cast<int>(word >> 33) - (1 << 30), static_cast<int>(word % 100) + 1);
        return std::array<long, 7>{sign(std::memcmp(a.data(), b.data(), word % 9)),
                                   sign(std::strcmp(a.data(), b.data())),
                                   static_cast<long>(std::strlen(a.data())),
                                   found != nullptr ? found - a.data() : -1,
                                   parts.quot,
                                   parts.rem,
                                   std::labs(static_cast<long>(word) / 2)};
    });
}

template <class Element>
std::array<Element, 90> moved_about(std::uint64_t word) {
    std::array<Element, 90> values;
    std::memset(values.data(), static_cast<int>(word >> 56), sizeof(values));
    for (std::size_t i = 0; i < 80; ++i) values[i] = static_cast<Element>(word * (i + 1) >> 13);
    std::memmove(&values[word % 40], &values[(word >> 8) % 40], (word >> 16) % (50 * sizeof(Element)));
    std::memmove(&values[1], &values[0], 5 * sizeof(Element));
    std::memset(&values[(word >> 24) % 80], static_cast<int>(word >> 40), (word >> 32) % (10 * sizeof(Element)));
    return values;
}

TEST_CASE("memmove and memset take any length, and ranges that overlap either way", "[maths]") {
    const Device device = GENERATE(every_device());
    check_same_as_host(device, [](std::uint64_t word) { return moved_about<std::uint8_t>(word); });
    check_same_as_host(device, [](std::uint64_t word) { return moved_about<std::uint64_t>(word); });
}

}  // namespace
}  // namespace lanewise::test
