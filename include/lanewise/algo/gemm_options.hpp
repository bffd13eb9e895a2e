#pragma once

#include <cstdint>

namespace lanewise::algo {

/// `c = alpha · a · b + beta · c`. With `beta` 0, `c` is not read. For integers, both are whole numbers.
struct GemmOptions {
    float alpha = 1;
    float beta = 0;
    /// Lets tensor cores multiply `float`s, of which they ignore the lowest 13 bits.
    bool allow_tf32 = false;
};

/// An element's place in a batch of matrices.
struct MatrixIndex {
    std::uint32_t batch;
    std::uint32_t row;
    std::uint32_t column;
};

}  // namespace lanewise::algo
