// Embedding, RoPE and attention.

#include "message/message.hpp"
#include "nn/kernels/rows.hpp"
#include "nn/operations/building.hpp"

#include <cmath>

namespace lanewise::nn {
namespace {

using namespace detail;

/// `turns` has the cosines and then the sines of each position.
Tensor rotate(const Tensor& x, const Tensor& turns, float direction) {
    const auto run = [=](const Stream& stream, Arrays in, Arrays out) {
        return run_rope(stream, in[0], in[1], direction, out[0]);
    };
    const auto gradient = [=](const Backward& use) {
        return std::vector{rotate(use.gradients[0], use.inputs[1], -direction), Tensor()};
    };
    return call({"rope", run, gradient}, {.precision = CallTraits::Precision::follows, .fixed_inputs = 0b10},
                {x, turns}, {{x.shape()}})
        .front();
}

}  // namespace

Tensor embedding(const Tensor& table, const Tensor& indices) {
    LW_TRY(check_tensors("embedding", {table, indices}));
    const Shape rows = table.shape();
    if (rows.empty() || indices.type() != Type::u32) {
        return mismatch("embedding", "table", rows, "indices", indices.shape(),
                        "the table must have rows, and the indices be u32");
    }
    Shape shape = indices.shape();
    shape.insert(shape.end(), rows.begin() + 1, rows.end());
    const auto run = [](const Stream& stream, Arrays in, Arrays out) { return run_take(stream, in[0], in[1], out[0]); };
    const auto run_back = [](const Stream& stream, Arrays in, Arrays out) {
        return run_put(stream, in[0], in[1], out[0]);
    };
    const auto gradient = [=](const Backward& use) {
        return std::vector{call({"embedding_backward", run_back}, {CallTraits::Precision::reads},
                                {use.gradients[0], use.inputs[1]}, {{rows}})
                               .front(),
                           Tensor()};
    };
    return call({"embedding", run, gradient}, {}, {table, indices}, {{shape, table.type()}}).front();
}

Tensor windows(const Tensor& sequence, const Tensor& starts, std::int64_t length) {
    LW_TRY(check_tensors("windows", {sequence, starts}));
    if (sequence.shape().size() != 1 || is_float(sequence.type()) || starts.type() != Type::u32) {
        return mismatch("windows", "sequence", sequence.shape(), "starts", starts.shape(),
                        "the sequence must be one row of integers, and the starts u32");
    }
    Shape shape = starts.shape();
    shape.push_back(length);
    const auto run = [](const Stream& stream, Arrays in, Arrays out) {
        return run_windows(stream, in[0], in[1], out[0]);
    };
    return call({"windows", run}, {}, {sequence, starts}, {{shape, Type::u32}}).front();
}

Tensor rope(const Tensor& x, float base) {
    LW_TRY(check_rank("rope", {x}, 4, 4));
    const std::int64_t positions = x.shape()[1];
    const std::int64_t size = x.shape()[3];
    if (size % 2 != 0 || !(base > 0)) {
        return failure(ErrorKind::invalid_argument,
                       "rope: x is {} and the base {}, but the last size must be even and the base above 0",
                       text_of(x.shape()), base);
    }
    std::vector<float> turns(positions * size);
    for (std::int64_t pair = 0; pair < size / 2; ++pair) {
        const double frequency = std::pow(base, -2.0 * static_cast<double>(pair) / static_cast<double>(size));
        for (std::int64_t position = 0; position < positions; ++position) {
            const double angle = static_cast<double>(position) * frequency;
            turns[position * size + pair] = static_cast<float>(std::cos(angle));
            turns[position * size + size / 2 + pair] = static_cast<float>(std::sin(angle));
        }
    }
    return rotate(x, LW_TRY(x.graph()).constant(turns, {positions, size}), 1);
}

Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, const algo::AttentionOptions& options) {
    LW_TRY(check_rank("attention", {q, k, v}, 4, 4));
    LW_TRY(algo::check_attention(extent_of(q.shape()), extent_of(k.shape()), extent_of(v.shape()), options));
    const auto run = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&](auto like) -> Result<void> {
            return algo::attention(stream, LW_TRY(four_dimensional(like, in[0])), LW_TRY(four_dimensional(like, in[1])),
                                   LW_TRY(four_dimensional(like, in[2])), LW_TRY(four_dimensional(like, out[0])),
                                   LW_TRY(out[1].as()), options);
        });
    };
    const auto run_back = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&]<class T>(T like) -> Result<void> {
            std::vector<ShapedBuffer<T, 4>> all;
            for (const Arrays some : {in.first(5), out}) {
                for (const Array& array : some) all.push_back(LW_TRY(four_dimensional(like, array)));
            }
            return algo::attention_backward(stream, all[0], all[1], all[2], all[3], LW_TRY(in[5].as()), all[4], all[5],
                                            all[6], all[7], options);
        });
    };
    const auto gradient = [=](const Backward& use) {
        const std::vector<Tensor>& in = use.inputs;
        return call({"attention_backward", run_back},
                    {.precision = CallTraits::Precision::lowers, .fixed_inputs = 1 << 5},
                    {in[0], in[1], in[2], use.outputs[0], use.gradients[0], use.outputs[1]},
                    {{in[0].shape()}, {in[1].shape()}, {in[2].shape()}});
    };
    const Shape rows{count_of(q.shape()) / q.shape().back()};
    return call({"attention", run, gradient}, {.precision = CallTraits::Precision::lowers, .fixed_outputs = 0b10},
                {q, k, v}, {{q.shape()}, {rows}})
        .front();
}

}  // namespace lanewise::nn
