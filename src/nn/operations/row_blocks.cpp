// Softmax and the norms, over the algorithm library.

#include "nn/operations/building.hpp"

#include <lanewise/algo/norm.hpp>
#include <lanewise/algo/softmax.hpp>

namespace lanewise::nn {
namespace {

using namespace detail;

constexpr CallTraits follows_input{CallTraits::Precision::follows};

Tensor any_softmax(const std::string& name, bool is_logarithm, const Tensor& x) {
    LW_TRY(check_rank(name, {x}, 1, max_rank));
    const auto run = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&]<class T>(T like) -> Result<void> {
            return (is_logarithm ? algo::log_softmax<T> : algo::softmax<T>)(stream, LW_TRY(rows_of(like, in[0])),
                                                                            LW_TRY(rows_of(like, out[0])));
        });
    };
    const auto run_back = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&]<class T>(T like) -> Result<void> {
            return (is_logarithm ? algo::log_softmax_backward<T>
                                 : algo::softmax_backward<T>)(stream, LW_TRY(rows_of(like, in[0])),
                                                              LW_TRY(rows_of(like, in[1])),
                                                              LW_TRY(rows_of(like, out[0])));
        });
    };
    const auto gradient = [=](const Backward& use) {
        return call({name + "_backward", run_back}, follows_input, {use.outputs[0], use.gradients[0]},
                    {{use.inputs[0].shape()}});
    };
    return call({name, run, gradient}, follows_input, {x}, {{x.shape()}}).front();
}

/// `inputs` are x, the weight and, for a layer norm, the bias.
Tensor any_norm(const std::string& name, const std::vector<Tensor>& inputs, float epsilon) {
    LW_TRY(check_rank(name, inputs, 1, max_rank));
    const Shape shape = inputs[0].shape();
    std::vector<Output> slopes{{shape}};
    for (std::size_t i = 1; i < inputs.size(); ++i) {
        slopes.push_back({{shape.back()}});
        if (inputs[i].shape() == slopes[i].shape) continue;
        return mismatch(name, "x", shape, i == 1 ? "weight" : "bias", inputs[i].shape(), "it must be one row of x");
    }
    const auto run = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&]<class T>(T like) -> Result<void> {
            const auto x = LW_TRY(rows_of(like, in[0]));
            const auto y = LW_TRY(rows_of(like, out[0]));
            if (in.size() == 2) return algo::rms_norm(stream, x, LW_TRY(in[1].as<T>()), y, {epsilon});
            return algo::layer_norm(stream, x, LW_TRY(in[1].as<T>()), LW_TRY(in[2].as<T>()), y, {epsilon});
        });
    };
    const auto run_back = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&]<class T>(T like) -> Result<void> {
            const auto x = LW_TRY(rows_of(like, in[0]));
            const auto weight = LW_TRY(in[1].as<T>());
            const auto dy = LW_TRY(rows_of(like, in[2]));
            const auto dx = LW_TRY(rows_of(like, out[0]));
            const auto dweight = LW_TRY(out[1].as<T>());
            if (out.size() == 2) return algo::rms_norm_backward(stream, x, weight, dy, dx, dweight, {epsilon});
            return algo::layer_norm_backward(stream, x, weight, dy, dx, dweight, LW_TRY(out[2].as<T>()), {epsilon});
        });
    };
    const auto gradient = [=](const Backward& use) {
        return call({name + "_backward", run_back}, follows_input, {use.inputs[0], use.inputs[1], use.gradients[0]},
                    slopes);
    };
    return call({name, run, gradient}, follows_input, inputs, {{shape}}).front();
}

/// `given`, or else a row of `x` that is all `value`.
Tensor row_or(const Tensor& given, const Tensor& x, float value) {
    return !given.empty() || x.shape().empty() ? given : broadcast(number(x, value), {x.shape().back()});
}

}  // namespace

Tensor softmax(const Tensor& x) { return any_softmax("softmax", false, x); }
Tensor log_softmax(const Tensor& x) { return any_softmax("log_softmax", true, x); }

Tensor layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, float epsilon) {
    return any_norm("layer_norm", {x, row_or(weight, x, 1), row_or(bias, x, 0)}, epsilon);
}
Tensor rms_norm(const Tensor& x, const Tensor& weight, float epsilon) {
    return any_norm("rms_norm", {x, row_or(weight, x, 1)}, epsilon);
}

}  // namespace lanewise::nn
