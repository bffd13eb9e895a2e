#include <lanewise/algo/attention.hpp>

#include "algo/attention/problem.hpp"
#include "algo/attention/tuning.hpp"
#include "algo/network/operands.hpp"
#include "message/message.hpp"

#include <cmath>

namespace lanewise::algo {
namespace {

using namespace detail;

template <class T>
HeadBuffer<T> heads_of(const ShapedBuffer<T, 4>& array, HeadOrder order) {
    const auto& shape = array.arrangement();
    const std::size_t heads = order == HeadOrder::heads_first ? 1 : 2;
    const std::size_t rows = 3 - heads;
    return {array.elements(),
            {{shape.extents[0], shape.extents[heads], shape.extents[rows], shape.extents[3], shape.strides[0],
              shape.strides[heads], shape.strides[rows]}}};
}

Result<Attention> problem_of(std::string_view operation, NamedShape q, NamedShape k, NamedShape v,
                             const AttentionOptions& options) {
    LW_TRY(check_same_shape(operation, k, v));
    const auto refuse = [&](std::string_view rule) { return shape_mismatch(operation, q, k, rule); };
    const std::size_t heads = options.order == HeadOrder::heads_first ? 1 : 2;
    const std::uint64_t queries = q.sizes[3 - heads];
    const std::uint64_t keys = k.sizes[3 - heads];
    const std::uint64_t size = q.sizes[3];
    if (q.sizes[0] != k.sizes[0] || size != k.sizes[3])
        return refuse("their batches and their heads' sizes must match");
    if (k.sizes[heads] == 0 || q.sizes[heads] % k.sizes[heads] != 0) {
        return refuse("k must have heads, and q a multiple of their number");
    }
    if (size == 0 || size > largest_head) return refuse(text("a head's size must be from 1 to {}", largest_head));
    if (std::max({queries, keys, q.sizes[0] * std::max(q.sizes[heads], k.sizes[heads])}) >= 1 << 30) {
        return refuse("the positions, and the heads of the whole batch, must be fewer than 2^30");
    }
    if (options.is_causal && queries > keys) return refuse("causal queries may not outnumber the keys");
    const float scale = options.scale.value_or(1 / std::sqrt(static_cast<float>(size)));
    if (!(scale > 0) || std::isinf(scale)) {
        return bad_argument(operation, text("the scale is {}, and must be finite and above 0", scale));
    }
    const auto narrow = [](std::uint64_t number) { return static_cast<std::uint32_t>(number); };
    return Attention{narrow(queries), narrow(keys), narrow(q.sizes[heads] / k.sizes[heads]),
                     narrow(options.is_causal ? keys - queries : keys), scale};
}

Result<void> check_log_sums(std::string_view operation, const Operand& q, const Operand& log_sums) {
    const std::uint64_t count = q.sizes[0] * q.sizes[1] * q.sizes[2];
    if (log_sums.sizes[0] == count) return {};
    return shape_mismatch(operation, q.shape(), log_sums.shape(), text("log_sums must have {}", count));
}

template <class T, class... Rest>
bool suit_tensor_cores(const DeviceInfo& device, const HeadBuffer<T>& first, const Rest&... rest) {
    const auto suits = [](const HeadBuffer<T>& array) {
        return array.elements().size() > 0 && has_aligned_rows(array);
    };
    return (device.compute_capability >= 80 || device.kind == DeviceKind::check) &&
           layout_of(first).size <= largest_tensor_head && (suits(first) && ... && suits(rest));
}

}  // namespace

Result<void> check_attention(Extent<4> q, Extent<4> k, Extent<4> v, const AttentionOptions& options) {
    return problem_of("attention", {"q", q.values}, {"k", k.values}, {"v", v.values}, options)
        .transform([](const Attention& /*problem*/) {});
}

template <NetworkFloat T>
Result<void> attention(const Stream& stream, const ShapedBuffer<T, 4>& q, const ShapedBuffer<T, 4>& k,
                       const ShapedBuffer<T, 4>& v, const ShapedBuffer<T, 4>& out, const BufferSlice<float>& log_sums,
                       const AttentionOptions& options) {
    constexpr std::string_view operation = "attention";
    const Attention problem = LW_TRY(
        problem_of(operation, {"q", q.extent().values}, {"k", k.extent().values}, {"v", v.extent().values}, options));
    LW_TRY(check_same_shape(operation, {"q", q.extent().values}, {"out", out.extent().values}));
    if (log_sums.size() != 0) LW_TRY(check_log_sums(operation, {"q", q}, {"log_sums", log_sums}));
    LW_TRY(check_outputs(operation, {{"out", out}, {"log_sums", log_sums}}, {{"q", q}, {"k", k}, {"v", v}}));
    const DeviceInfo& device = *LW_TRY(device_of(stream));
    const auto heads = [&](const ShapedBuffer<T, 4>& array) { return heads_of(array, options.order); };
    ForwardArrays<T> arrays{heads(q), heads(k), heads(v), heads(out), log_sums};
    if (log_sums.size() == 0) arrays.log_sums = LW_TRY(stream.alloc_for_overwrite<float>(0));
    if constexpr (sizeof(T) == 2) {
        if (suit_tensor_cores(device, arrays.q, arrays.k, arrays.v)) {
            return attend_on_tensor_cores(stream, device, problem, arrays);
        }
    }
    return attend_plainly(stream, device, problem, arrays);
}

template <NetworkFloat T>
Result<void> attention_backward(const Stream& stream, const ShapedBuffer<T, 4>& q, const ShapedBuffer<T, 4>& k,
                                const ShapedBuffer<T, 4>& v, const ShapedBuffer<T, 4>& out,
                                const BufferSlice<float>& log_sums, const ShapedBuffer<T, 4>& dout,
                                const ShapedBuffer<T, 4>& dq, const ShapedBuffer<T, 4>& dk,
                                const ShapedBuffer<T, 4>& dv, const AttentionOptions& options) {
    constexpr std::string_view operation = "attention_backward";
    const Attention problem = LW_TRY(
        problem_of(operation, {"q", q.extent().values}, {"k", k.extent().values}, {"v", v.extent().values}, options));
    LW_TRY(check_same_shape(operation, {"q", q.extent().values}, {"out", out.extent().values}));
    LW_TRY(check_log_sums(operation, {"q", q}, {"log_sums", log_sums}));
    LW_TRY(check_same_shape(operation, {"out", out.extent().values}, {"dout", dout.extent().values}));
    LW_TRY(check_same_shape(operation, {"q", q.extent().values}, {"dq", dq.extent().values}));
    LW_TRY(check_same_shape(operation, {"k", k.extent().values}, {"dk", dk.extent().values}));
    LW_TRY(check_same_shape(operation, {"v", v.extent().values}, {"dv", dv.extent().values}));
    LW_TRY(check_outputs(operation, {{"dq", dq}, {"dk", dk}, {"dv", dv}},
                         {{"q", q}, {"k", k}, {"v", v}, {"out", out}, {"log_sums", log_sums}, {"dout", dout}}));
    const DeviceInfo& device = *LW_TRY(device_of(stream));
    const auto heads = [&](const ShapedBuffer<T, 4>& array) { return heads_of(array, options.order); };
    const BufferSlice<float> deltas = LW_TRY(find_deltas(stream, heads(out), heads(dout)));
    const BackwardArrays<T> arrays{heads(q),  heads(k),  heads(v),  heads(dout),
                                   heads(dq), heads(dk), heads(dv), LW_TRY(or_none(log_sums, deltas)),
                                   deltas};
    if constexpr (sizeof(T) == 2) {
        if (suit_tensor_cores(device, arrays.q, arrays.k, arrays.v, arrays.dout)) {
            return differentiate_on_tensor_cores(stream, problem, arrays);
        }
    }
    return differentiate_plainly(stream, device, problem, arrays);
}

#define LW_INSTANTIATE(T)                         \
    template decltype(attention<T>) attention<T>; \
    template decltype(attention_backward<T>) attention_backward<T>;
LW_FOR_NETWORK_FLOATS(LW_INSTANTIATE)

}  // namespace lanewise::algo
