#pragma once
// Fused attention: softmax(scale · q · kᵀ) · v for each head, in memory that is linear in the lengths.
//
// `k` and `v` have one extent, and `out` that of `q`. With fewer heads than `q`, each of theirs serves as many
// consecutive heads of `q`. An array may be a block with gaps. An output overlaps no other argument.

#include <lanewise/algo/network_float.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/result.hpp>
#include <lanewise/shaped_buffer.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>
#include <optional>

namespace lanewise::algo {

enum class HeadOrder : std::uint8_t {
    heads_first,      ///< `Extent{batch, heads, positions, size}`.
    positions_first,  ///< `Extent{batch, positions, heads, size}`.
};

struct AttentionOptions {
    /// The queries are the last positions, and each sees the keys up to its own. They may not outnumber the keys.
    bool is_causal = false;
    std::optional<float> scale = {};  ///< Above 0. By default 1 / sqrt(size).
    HeadOrder order = HeadOrder::heads_first;
};

/// The error that `attention` would give for arrays of these extents.
[[nodiscard]] Result<void> check_attention(Extent<4> q, Extent<4> k, Extent<4> v, const AttentionOptions& options);

/// `log_sums` is `{}`, or gets what the backward pass needs: for each batch, head and query, in that order, the
/// logarithm of the softmax's divisor. A head's size is at most 256. With no keys, both outputs are zeros.
template <NetworkFloat T>
[[nodiscard]] Result<void> attention(const Stream& stream, const ShapedBuffer<T, 4>& q, const ShapedBuffer<T, 4>& k,
                                     const ShapedBuffer<T, 4>& v, const ShapedBuffer<T, 4>& out,
                                     const BufferSlice<float>& log_sums, const AttentionOptions& options = {});

/// Overwrites `dq`, `dk` and `dv`, given the forward call's arguments and the gradient of `out`.
template <NetworkFloat T>
[[nodiscard]] Result<void> attention_backward(const Stream& stream, const ShapedBuffer<T, 4>& q,
                                              const ShapedBuffer<T, 4>& k, const ShapedBuffer<T, 4>& v,
                                              const ShapedBuffer<T, 4>& out, const BufferSlice<float>& log_sums,
                                              const ShapedBuffer<T, 4>& dout, const ShapedBuffer<T, 4>& dq,
                                              const ShapedBuffer<T, 4>& dk, const ShapedBuffer<T, 4>& dv,
                                              const AttentionOptions& options = {});

}  // namespace lanewise::algo
