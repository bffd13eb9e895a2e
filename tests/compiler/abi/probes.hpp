#pragma once
// Functions of one word that lean on a calling convention, a layout or a standard library's insides. Their results are
// the same on every platform. A comment that starts with "fault" gives the message for its line.

#include <lanewise/numeric.hpp>

#include <algorithm>
#include <array>
#include <cassert>
#include <cctype>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <variant>

// What the real C libraries declare, where the headers that stand in for them differ.
// NOLINTBEGIN(bugprone-reserved-identifier)
#if defined(__ANDROID__)
extern "C" [[noreturn]] void __assert2(const char* file, int line, const char* function, const char* condition);
#undef assert
#define assert(condition) ((condition) ? void() : __assert2(__FILE__, __LINE__, __func__, #condition))
#elif defined(_WIN32)
extern "C" float _hypotf(float x, float y);
extern "C" inline float hypotf(float x, float y) { return _hypotf(x, y); }
// Microsoft's _wassert may return. MinGW's headers say that it cannot, hence the other name.
extern "C" void report_assertion(const wchar_t* condition, const wchar_t* file, unsigned line) asm("_wassert");
#undef assert
#define assert(condition) void((condition) || (report_assertion(L"" #condition, L"" __FILE__, __LINE__), false))
#endif
// NOLINTEND(bugprone-reserved-identifier)

namespace probes {

enum class Outcome : std::uint8_t { values, fault };

struct Mixed {
    signed char tag : 3;
    unsigned count : 9;
    long wide;
    [[nodiscard]] long sum() const { return tag + static_cast<long>(count) + wide; }
    [[nodiscard]] long difference() const { return wide - tag; }
};

struct Empty {};
struct AlsoEmpty {};
struct AfterEmptyBases : Empty, AlsoEmpty {
    std::uint16_t offset;
};

template <class Element, std::size_t Count>
std::array<Element, Count> rotated(std::array<Element, Count> values) {
    std::rotate(values.begin(), values.begin() + 1, values.end());
    return values;
}

/// Passes and returns a struct of that size, which a convention may put in registers of either kind or in memory.
template <class Element, std::size_t Count>
std::uint32_t pass_struct(std::uint32_t x) {
    std::array<Element, Count> values{};
    for (Element& value : values) value = static_cast<Element>(x++ % 100);
    return static_cast<std::uint32_t>(rotated(values).front() + 100 * rotated(values).back());
}

struct Shape {
    virtual ~Shape() = default;
    [[nodiscard]] virtual std::uint32_t area() const = 0;
};
struct Label {
    [[nodiscard]] virtual std::uint32_t code() const { return 1; }
};
struct Square : Shape, Label {
    explicit Square(std::uint32_t length) : side(length) {}
    [[nodiscard]] std::uint32_t area() const override { return side * side; }
    [[nodiscard]] std::uint32_t code() const override { return side + 2; }
    [[nodiscard]] std::uint32_t perimeter() const { return 4 * side; }
    std::uint32_t side;
};
struct Dot : Shape, Label {
    [[nodiscard]] std::uint32_t area() const override { return 0; }
};

struct Tally {
    std::uint32_t& total;
    ~Tally() { total += 1000; }
};

inline std::uint32_t half_of_even(std::uint32_t x) {
    if (x % 2 != 0) throw std::runtime_error("odd");  // fault: an exception was thrown
    return x / 2;
}

template <class Number>
std::array<Number, 40> scrambled(std::uint32_t x) {
    std::array<Number, 40> numbers{};
    for (Number& number : numbers) number = static_cast<Number>(static_cast<std::int32_t>(x = x * 747796405 + 1) >> 20);
    return numbers;
}

/// Calls `visit(name, outcome, function)`. The words given are 0, 1, 2 and so on.
void for_each_probe(auto visit) {
    using enum Outcome;
    visit("captured layouts", values, [mixed = Mixed{-2, 300, -70000}, bases = AfterEmptyBases{{}, {}, 9}](auto x) {
        return static_cast<std::uint32_t>(std::invoke(x % 2 == 0 ? &Mixed::sum : &Mixed::difference, mixed)) +
               bases.offset * x;
    });
    visit("small structs", values, [](std::uint32_t x) {
        return pass_struct<std::uint8_t, 3>(x) + 3 * pass_struct<std::int32_t, 2>(x) + 5 * pass_struct<float, 3>(x) +
               7 * pass_struct<std::uint64_t, 2>(x) + 11 * pass_struct<std::int16_t, 20>(x);
    });
    visit("quotients", values, [](std::uint32_t x) {
        const int signed_x = static_cast<int>(x) - 60;
        return static_cast<std::uint32_t>(std::div(signed_x, 7).rem + 10 * std::ldiv(signed_x, 3).quot +
                                          1000 * std::lldiv(signed_x, 5).rem + std::labs(signed_x));
    });
    visit("complex numbers", values, [](std::uint32_t x) {
        const std::complex<float> z(static_cast<float>(x) / 64, 0.5F);
        __extension__ const _Complex float product = (_Complex float){z.real(), 2} * (_Complex float){3, z.real()};
        return std::abs(std::exp(z) / z) + std::arg(std::sqrt(z) * std::polar(2.F, z.real())) + __imag__ product +
               std::acos(z).real();
    });
    visit("maths", values, [](std::uint32_t x) {
        const float y = static_cast<float>(x) / 50;
        int exponent = 0;
        const float fraction = std::frexp(y + 1, &exponent);
        return std::pow(10.F, y) / 100 + std::sin(y) * std::cos(y) + std::hypot(y, 2.F) +
               std::ldexp(fraction, -exponent) + static_cast<float>(std::lround(y) + std::isnan(y)) + std::round(y) +
               2 * std::trunc(y);
    });
    visit("the platform's own maths", values, [](std::uint32_t x) {
        const float y = static_cast<float>(x) / 100;
        float sine = 0;
        float cosine = 0;
#ifdef __APPLE__
        __sincosf(y, &sine, &cosine);
        const float power = __exp10f(y);
#else
        sine = std::sin(y);
        cosine = std::cos(y);
        const float power = std::pow(10.F, y);
#endif
        return sine + 2 * cosine + power + ::hypotf(y, 1.F);
    });
    visit("halves", values, [](std::uint32_t x) {
        const float decoded = lanewise::half::from_bits(static_cast<std::uint16_t>(0x3000 + 77 * x));
        return static_cast<std::uint32_t>(lanewise::half(decoded * 3).bits());
    });
    visit("sorts", values, [](std::uint32_t x) {
        auto integers = scrambled<std::int16_t>(x);
        auto reals = scrambled<float>(x + 1);
        auto stable = scrambled<std::int32_t>(x + 2);
        std::sort(integers.begin(), integers.end());
        std::ranges::sort(reals);
        std::stable_sort(stable.begin(), stable.end(), [](int a, int b) { return a % 4 < b % 4; });
        return static_cast<std::uint32_t>(integers[x % 40] + 3 * static_cast<int>(reals[x % 37]) + 5 * stable[x % 39]);
    });
    visit("variants", values, [](std::uint32_t x) {
        using Number = std::variant<int, float>;
        const Number a = x % 2 == 0 ? Number{static_cast<int>(x)} : Number{0.5F};
        const Number b = x % 3 == 0 ? Number{4} : Number{static_cast<float>(x % 9)};
        if (x > 1000) std::unreachable();
        return std::visit([](auto p, auto q) { return static_cast<float>(p) * static_cast<float>(q); }, a, b);
    });
    visit("virtual calls", values, [](std::uint32_t x) {
        const Square square(x);
        const Dot dot;
        const Shape& shape = x % 2 == 0 ? static_cast<const Shape&>(square) : dot;
        const Label& label = x % 3 == 0 ? static_cast<const Label&>(square) : dot;
        const auto member = x % 5 == 0 ? &Square::code : x % 5 == 1 ? &Square::area : &Square::perimeter;
        return shape.area() + 7 * label.code() + 11 * std::invoke(&Shape::area, shape) + 13 * (square.*member)();
    });
    visit("a table of members", values, [](std::uint32_t x) {
        static constexpr std::array members{&Mixed::sum, &Mixed::difference};
        const std::array<Mixed, 2> objects{{{1, x, 5}, {-1, 2, static_cast<long>(x)}}};
        return static_cast<std::uint32_t>(std::invoke(members[x % 2], objects[x / 3 % 2]));
    });
    visit("std::function", values, [](std::uint32_t x) {
        std::function<std::uint32_t(std::uint32_t)> function = std::bit_not<std::uint32_t>();
        if (x % 2 == 0) function = [x](std::uint32_t n) { return n ^ x; };
        return function(5);
    });
    visit("destructors round a throw", values, [](std::uint32_t x) {
        std::uint32_t total = 0;
        {
            const Tally tally{total};
            total = half_of_even(2 * x);
        }
        return total;
    });
    visit("characters", values, [](std::uint32_t x) {
        const int letter = static_cast<int>(x);
        return static_cast<std::uint32_t>(std::toupper(letter) + 1000 * (std::isalpha(letter) != 0) +
                                          2000 * (std::isdigit(letter) != 0));
    });
    visit("text", values, [](std::uint32_t x) {
        static constexpr std::array<std::string_view, 3> names{"lane", "subgroup", "group"};
        std::array<char, 16> copy{};
        const std::string_view name = names.at(x % 3);
        // What memcpy is under _FORTIFY_SOURCE, which Android's toolchain sets.
        __builtin___memcpy_chk(copy.data(), name.data(), name.size(), copy.size());
        if (x == 5) std::printf("printed %s %ld %.1f\n", copy.data(), -static_cast<long>(x), 0.5);
        return static_cast<std::uint32_t>(std::strlen(copy.data()) + 10 * name.find('u') + 100 * (name == "group"));
    });

    visit("throw", fault, [](std::uint32_t x) { return half_of_even(x); });
    visit("at", fault, [](std::uint32_t x) {
        return std::array{1U, 2U, 3U}.at(x);  // fault: an index is out of range
    });
    visit("optional", fault, [](std::uint32_t x) {
        return (x < 9 ? std::optional(x) : std::nullopt).value();  // fault: an empty optional was read
    });
    visit("assert", fault, [](std::uint32_t x) {
        assert(x != 7);  // fault: an assertion failed: x != 7
        return x;
    });
}

}  // namespace probes
