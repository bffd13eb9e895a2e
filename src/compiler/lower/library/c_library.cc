// What kernels may call of <string.h>, <ctype.h>, <stdlib.h> and <complex.h>, and what std::hash and std::sort call.
// The build compiles this file to bitcode once for each calling convention, with no system header, and lanewise-cc
// embeds them.

#include "apple_maths.hpp"
#include "complex_maths.hpp"
#include "sort.hpp"

namespace std {
using size_t = decltype(sizeof 0);
size_t _Hash_bytes(const void* start, size_t bytes, size_t seed);
}  // namespace std

template <class Integer>
struct Quotient {
    Integer quot, rem;
};
template struct Quotient<int>;
template struct Quotient<long>;
template struct Quotient<long long>;

namespace {

template <class Integer>
Quotient<Integer> divide(Integer numerator, Integer denominator) {
    return {numerator / denominator, numerator % denominator};
}

/// Any exponent beyond this takes every finite value to zero or infinity.
int clamp_exponent(long exponent) {
    constexpr long limit = 1 << 16;
    return static_cast<int>(exponent < -limit ? -limit : exponent > limit ? limit : exponent);
}

}  // namespace

extern "C" {

int memcmp(const void* left, const void* right, std::size_t bytes) noexcept {
    const auto* a = static_cast<const unsigned char*>(left);
    const auto* b = static_cast<const unsigned char*>(right);
    for (std::size_t i = 0; i < bytes; ++i) {
        if (a[i] != b[i]) return a[i] - b[i];
    }
    return 0;
}

int bcmp(const void* left, const void* right, std::size_t bytes) noexcept { return memcmp(left, right, bytes); }

void* memchr(const void* start, int value, std::size_t bytes) noexcept {
    auto* first = static_cast<unsigned char*>(const_cast<void*>(start));
    for (std::size_t i = 0; i < bytes; ++i) {
        if (first[i] == static_cast<unsigned char>(value)) return first + i;
    }
    return nullptr;
}

std::size_t strlen(const char* text) noexcept {
    std::size_t length = 0;
    while (text[length] != 0) ++length;
    return length;
}

int strncmp(const char* left, const char* right, std::size_t limit) noexcept {
    for (std::size_t i = 0; i < limit; ++i) {
        const int difference = static_cast<unsigned char>(left[i]) - static_cast<unsigned char>(right[i]);
        if (difference != 0 || left[i] == 0) return difference;
    }
    return 0;
}

int strcmp(const char* left, const char* right) noexcept { return strncmp(left, right, ~std::size_t{0}); }

char* strchr(const char* text, int value) noexcept { return static_cast<char*>(memchr(text, value, strlen(text) + 1)); }

// What _FORTIFY_SOURCE makes of the functions of <string.h>. `room` is the size of the object that is written or read.
void* __memcpy_chk(void* to, const void* from, std::size_t bytes, std::size_t room) noexcept {
    if (bytes > room) __builtin_trap();
    return __builtin_memcpy(to, from, bytes);
}

void* __memmove_chk(void* to, const void* from, std::size_t bytes, std::size_t room) noexcept {
    if (bytes > room) __builtin_trap();
    return __builtin_memmove(to, from, bytes);
}

void* __memset_chk(void* to, int value, std::size_t bytes, std::size_t room) noexcept {
    if (bytes > room) __builtin_trap();
    return __builtin_memset(to, value, bytes);
}

std::size_t __strlen_chk(const char* text, std::size_t room) noexcept {
    const std::size_t length = strlen(text);
    if (length >= room) __builtin_trap();
    return length;
}

// The "C" locale.
int isdigit(int letter) noexcept { return letter >= '0' && letter <= '9'; }
int islower(int letter) noexcept { return letter >= 'a' && letter <= 'z'; }
int isupper(int letter) noexcept { return letter >= 'A' && letter <= 'Z'; }
int tolower(int letter) noexcept { return isupper(letter) ? letter - 'A' + 'a' : letter; }
int toupper(int letter) noexcept { return islower(letter) ? letter - 'a' + 'A' : letter; }
int isalpha(int letter) noexcept { return islower(tolower(letter)); }
int isalnum(int letter) noexcept { return isalpha(letter) || isdigit(letter); }
int isxdigit(int letter) noexcept { return isdigit(letter) || (isalpha(letter) && tolower(letter) <= 'f'); }
int isblank(int letter) noexcept { return letter == ' ' || letter == '\t'; }
int isspace(int letter) noexcept { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
int isprint(int letter) noexcept { return letter >= ' ' && letter <= '~'; }
int isgraph(int letter) noexcept { return isprint(letter) && letter != ' '; }
int ispunct(int letter) noexcept { return isgraph(letter) && !isalnum(letter); }
int iscntrl(int letter) noexcept { return letter >= 0 && letter <= 127 && !isprint(letter); }

int abs(int value) noexcept { return value < 0 ? -value : value; }
long labs(long value) noexcept { return value < 0 ? -value : value; }
long long llabs(long long value) noexcept { return value < 0 ? -value : value; }

Quotient<int> div(int numerator, int denominator) noexcept { return divide(numerator, denominator); }
Quotient<long> ldiv(long numerator, long denominator) noexcept { return divide(numerator, denominator); }
Quotient<long long> lldiv(long long numerator, long long denominator) noexcept {
    return divide(numerator, denominator);
}

float scalblnf(float value, long exponent) noexcept { return __builtin_scalbnf(value, clamp_exponent(exponent)); }
double scalbln(double value, long exponent) noexcept { return __builtin_scalbn(value, clamp_exponent(exponent)); }

#define LW_UNARY(Real, name, function) \
    _Complex Real name(_Complex Real z) noexcept { return join(function(split(z))); }

#define LW_COMPLEX_FUNCTIONS(Real, suffix, multiply, divide)                                                          \
    _Complex Real multiply(Real a, Real b, Real c, Real d) { return join(product<Real>({a, b}, {c, d})); }            \
    _Complex Real divide(Real a, Real b, Real c, Real d) { return join(quotient<Real>({a, b}, {c, d})); }             \
    Real cabs##suffix(_Complex Real z) noexcept { return real::hypot(__real__ z, __imag__ z); }                       \
    Real carg##suffix(_Complex Real z) noexcept { return real::atan2(__imag__ z, __real__ z); }                       \
    _Complex Real cpow##suffix(_Complex Real z, _Complex Real w) noexcept { return join(power(split(z), split(w))); } \
    LW_UNARY(Real, cproj##suffix, projection)                                                                         \
    LW_UNARY(Real, csqrt##suffix, square_root)                                                                        \
    LW_UNARY(Real, cexp##suffix, exponential)                                                                         \
    LW_UNARY(Real, clog##suffix, logarithm)                                                                           \
    LW_UNARY(Real, csin##suffix, sine)                                                                                \
    LW_UNARY(Real, ccos##suffix, cosine)                                                                              \
    LW_UNARY(Real, ctan##suffix, tangent)                                                                             \
    LW_UNARY(Real, csinh##suffix, hyperbolic_sine)                                                                    \
    LW_UNARY(Real, ccosh##suffix, hyperbolic_cosine)                                                                  \
    LW_UNARY(Real, ctanh##suffix, hyperbolic_tangent)                                                                 \
    LW_UNARY(Real, casin##suffix, arc_sine)                                                                           \
    LW_UNARY(Real, cacos##suffix, arc_cosine)                                                                         \
    LW_UNARY(Real, catan##suffix, arc_tangent)                                                                        \
    LW_UNARY(Real, casinh##suffix, area_sine)                                                                         \
    LW_UNARY(Real, cacosh##suffix, area_cosine)                                                                       \
    LW_UNARY(Real, catanh##suffix, area_tangent)

LW_COMPLEX_FUNCTIONS(float, f, __mulsc3, __divsc3)
LW_COMPLEX_FUNCTIONS(double, , __muldc3, __divdc3)

}  // extern "C"

/// libstdc++ hashes floats and strings with MurmurHash64A, and a kernel must get what the host gets.
std::size_t std::_Hash_bytes(const void* start, std::size_t bytes, std::size_t seed) {
    constexpr std::size_t factor = 0xC6A4'A793'5BD1'E995;
    const auto fold = [](std::size_t word) { return word ^ word >> 47; };
    std::size_t hash = seed ^ bytes * factor;
    std::size_t word = 0;
    for (std::size_t i = 0; i < bytes; ++i) {
        word |= std::size_t{static_cast<const unsigned char*>(start)[i]} << i % 8 * 8;
        if (i % 8 != 7) continue;
        hash = (hash ^ fold(word * factor) * factor) * factor;
        word = 0;
    }
    if (bytes % 8 != 0) hash = (hash ^ word) * factor;
    return fold(fold(hash) * factor);
}
