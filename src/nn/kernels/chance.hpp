#pragma once
// Checkpoints rely on these giving the same numbers from one release to the next.

#include <lanewise/nn/array.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>

namespace lanewise::nn::detail {

struct Dropout {
    std::uint64_t seed;
    std::uint64_t first;  ///< The place of this rank's elements among all ranks'.
    std::uint32_t stream;
    float probability;
};

struct Shuffle {
    std::uint64_t seed;
    std::uint32_t stream;
    std::uint32_t count;
    std::uint32_t batch;
    std::uint32_t first;  ///< The place of this rank's share in a batch.
};

Result<void> run_dropout(const Stream& stream, const Dropout& dropout, const Array& x, const Array& step,
                         const Array& result);
Result<void> run_shuffle(const Stream& stream, const Shuffle& shuffle, const Array& step, const Array& indices);

}  // namespace lanewise::nn::detail
