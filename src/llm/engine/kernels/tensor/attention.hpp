#pragma once
// Attention on tensor cores. A group reads a key-value head once, for all the heads and tokens that share it.

#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/kernels/tensor/half_batch.hpp"

namespace lanewise::llm::tensor {

/// How many queries a group takes.
inline constexpr std::uint32_t query_rows = 64;

/// Tokens of a pass that follow each other in one text.
struct TokenRun {
    std::uint32_t first = 0, count = 0;
};

/// 0 where too many heads share their keys.
constexpr std::uint32_t longest_run(const HeadLayout& layout) { return query_rows / (layout.heads / layout.kv_heads); }

/// How many groups should share each run's positions, so that the device is full. `count` is of tokens, and the scratch
/// has room for `most_shares` of each head.
std::uint32_t useful_splits(const Launcher& launcher, const HeadLayout& layout, std::uint32_t runs, std::uint32_t count,
                            std::uint32_t positions, std::uint32_t most_shares);

/// The runs cover the tokens. With one split it writes `halves`, and with more `attention.output`.
Result<void> attend(Launcher& launcher, const Attention& attention, const BufferSlice<TokenRun>& runs,
                    std::uint32_t splits, const HalfBatch& halves);

}  // namespace lanewise::llm::tensor
