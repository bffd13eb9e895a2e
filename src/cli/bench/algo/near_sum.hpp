#pragma once

#include <cmath>
#include <cstdint>

namespace lanewise::cli::algo_bench {

/// Whether `found` is a sum in `float` of `terms` random values, or of their products, that should be `expected`.
inline bool is_near_sum(double found, double expected, std::uint64_t terms) {
    return std::abs(found - expected) <= 1e-5 * std::sqrt(static_cast<double>(terms));
}

/// The same, where the sum was rounded to 16 bits, or its factors to tf32.
inline bool is_near_narrow_sum(double found, double expected, std::uint64_t terms) {
    return std::abs(found - expected) <= 0x1p-8 * std::abs(expected) + 1e-3 * std::sqrt(static_cast<double>(terms));
}

}  // namespace lanewise::cli::algo_bench
