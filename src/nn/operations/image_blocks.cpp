// Convolution and pooling, over the algorithm library.

#include "nn/operations/building.hpp"

namespace lanewise::nn {
namespace {

using namespace detail;

Tensor any_pool(const std::string& name, bool is_max, const Tensor& x, const algo::PoolOptions& options) {
    constexpr CallTraits traits{CallTraits::Precision::follows};
    LW_TRY(check_rank(name, {x}, 4, 4));
    const Shape shape = shape_of(LW_TRY(algo::pooled_extent(extent_of(x.shape()), options)));
    const auto run = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&]<class T>(T like) -> Result<void> {
            return (is_max ? algo::max_pool<T> : algo::average_pool<T>)(stream, LW_TRY(four_dimensional(like, in[0])),
                                                                        LW_TRY(four_dimensional(like, out[0])),
                                                                        options);
        });
    };
    const auto run_back = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&](auto like) -> Result<void> {
            const auto dy = LW_TRY(four_dimensional(like, in[0]));
            const auto dx = LW_TRY(four_dimensional(like, out[0]));
            if (!is_max) return algo::average_pool_backward(stream, dy, dx, options);
            return algo::max_pool_backward(stream, LW_TRY(four_dimensional(like, in[1])), dy, dx, options);
        });
    };
    const auto gradient = [=](const Backward& use) {
        std::vector<Tensor> inputs = use.gradients;
        if (is_max) inputs.push_back(use.inputs[0]);
        return call({name + "_backward", run_back}, traits, inputs, {{use.inputs[0].shape()}});
    };
    return call({name, run, gradient}, traits, {x}, {{shape}}).front();
}

}  // namespace

Tensor convolve(const Tensor& x, const Tensor& weight, const Tensor& bias, const algo::ConvolutionOptions& options) {
    constexpr CallTraits traits{CallTraits::Precision::lowers};
    LW_TRY(check_rank("convolve", {x, weight}, 4, 4));
    if (x.shape()[3] != weight.shape()[1]) {
        return mismatch("convolve", "x", x.shape(), "weight", weight.shape(), "x's last size must be weight's second");
    }
    std::vector inputs{x, permute(weight, {0, 2, 3, 1})};
    if (!bias.empty()) {
        LW_TRY(check_floats("convolve", {x, bias}));
        if (bias.shape() != Shape{weight.shape()[0]}) {
            return mismatch("convolve", "weight", weight.shape(), "bias", bias.shape(),
                            "bias must have an element for each filter");
        }
        inputs.push_back(bias);
    }
    const Shape shape =
        shape_of(LW_TRY(algo::convolved_extent(extent_of(x.shape()), extent_of(inputs[1].shape()), options)));

    const auto run = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&]<class T>(T like) -> Result<void> {
            return algo::convolve(stream, LW_TRY(four_dimensional(like, in[0])), LW_TRY(four_dimensional(like, in[1])),
                                  in.size() > 2 ? LW_TRY(in[2].as<T>()) : BufferSlice<T>(),
                                  LW_TRY(four_dimensional(like, out[0])), options);
        });
    };
    const auto run_to_input = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&](auto like) -> Result<void> {
            return algo::convolve_backward_input(stream, LW_TRY(four_dimensional(like, in[0])),
                                                 LW_TRY(four_dimensional(like, in[1])),
                                                 LW_TRY(four_dimensional(like, out[0])), options);
        });
    };
    const auto run_to_filters = [=](const Stream& stream, Arrays in, Arrays out) {
        return with_float_type(in[0], [&](auto like) -> Result<void> {
            return algo::convolve_backward_filters(stream, LW_TRY(four_dimensional(like, in[0])),
                                                   LW_TRY(four_dimensional(like, in[1])),
                                                   LW_TRY(four_dimensional(like, out[0])), {}, options);
        });
    };
    const auto gradient = [=](const Backward& use) {
        const Tensor& dy = use.gradients[0];
        std::vector parts{
            call({"convolve_backward_input", run_to_input}, traits, {use.inputs[1], dy}, {{use.inputs[0].shape()}})
                .front(),
            call({"convolve_backward_filters", run_to_filters}, traits, {use.inputs[0], dy}, {{use.inputs[1].shape()}})
                .front()};
        if (use.inputs.size() > 2) parts.push_back(sum_to(dy, use.inputs[2].shape()));
        return parts;
    };
    return call({"convolve", run, gradient}, traits, inputs, {{shape}}).front();
}

Tensor max_pool(const Tensor& x, const algo::PoolOptions& options) { return any_pool("max_pool", true, x, options); }
Tensor average_pool(const Tensor& x, const algo::PoolOptions& options) {
    return any_pool("average_pool", false, x, options);
}

}  // namespace lanewise::nn
