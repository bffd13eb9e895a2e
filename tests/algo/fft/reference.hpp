#pragma once
// Fourier transforms in double precision, by the textbook's methods.

#include <bit>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <span>
#include <vector>

namespace lanewise::test {

using Exact = std::vector<std::complex<double>>;

inline std::complex<double> exact_root(std::uint64_t power, std::uint64_t order) {
    return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(power % order) / static_cast<double>(order));
}

/// Splits off the smallest prime factor. For a prime length, this is the definition.
class ExactTransform {
public:
    explicit ExactTransform(std::size_t length) : roots_(length) {
        for (std::size_t k = 0; k < length; ++k) roots_[k] = exact_root(k, length);
    }

    /// Transforms the points `stride` apart from `first`.
    void operator()(std::complex<double>* first, std::size_t stride) const {
        Exact result(roots_.size());
        Exact scratch(roots_.size());
        transform(first, stride, result, scratch);
        for (std::size_t k = 0; k < result.size(); ++k) first[k * stride] = result[k];
    }

private:
    using Span = std::span<std::complex<double>>;

    void transform(const std::complex<double>* first, std::size_t stride, Span out, Span parts) const {
        const std::size_t length = out.size();
        if (length == 1) {
            out[0] = *first;
            return;
        }
        std::size_t prime = 2;
        while (length % prime != 0) ++prime;
        const std::size_t rest = length / prime;
        for (std::size_t part = 0; part < prime; ++part) {
            transform(first + part * stride, stride * prime, parts.subspan(part * rest, rest), out.first(rest));
        }
        const std::size_t spacing = roots_.size() / length;
        for (std::size_t k = 0; k < length; ++k) {
            std::complex<double> sum;
            for (std::size_t at = k % rest, power = 0; at < length; at += rest) {
                sum += parts[at] * roots_[power * spacing];
                power += power + k < length ? k : k - length;
            }
            out[k] = sum;
        }
    }

    Exact roots_;
};

/// The forward transform of each signal, along all of `sizes`.
inline Exact exact_fft(Exact signals, std::span<const std::uint64_t> sizes) {
    std::size_t inner = 1;
    for (std::size_t dimension = sizes.size(); dimension-- > 0; inner *= sizes[dimension]) {
        const ExactTransform transform(sizes[dimension]);
        for (std::size_t block = 0; block < signals.size(); block += sizes[dimension] * inner) {
            for (std::size_t column = 0; column < inner; ++column) transform(&signals[block + column], inner);
        }
    }
    return signals;
}

/// The norm of the difference over that of `expected`. NaN if either holds one.
template <class Found, class Expected>
double relative_error(const std::vector<Found>& found, const std::vector<Expected>& expected) {
    if (found.size() != expected.size()) return std::numeric_limits<double>::infinity();
    double difference = 0;
    double whole = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        difference += std::norm(std::complex<double>(found[i]) - std::complex<double>(expected[i]));
        whole += std::norm(std::complex<double>(expected[i]));
    }
    return std::sqrt(difference / whole);
}

}  // namespace lanewise::test
