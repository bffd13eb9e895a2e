// An operation of your own: softplus as a kernel, with its gradient as another.

#include <lanewise/lanewise.hpp>
#include <lanewise/nn.hpp>

#include <cmath>
#include <cstdio>

namespace lw = lanewise;
namespace nn = lw::nn;
using Arrays = std::span<const nn::Array>;

lw::Result<void> forward(const lw::Stream& stream, Arrays in, Arrays out) {
    const auto y = LW_TRY(out[0].as<float>());
    const auto softplus = [](lw::Index i, lw::Slice<const float> x, lw::Disjoint<float> result) {
        result[i] = std::fmax(x[i], 0.F) + std::log1p(std::exp(-std::fabs(x[i])));
    };
    return stream.launch(y.size(), softplus, LW_TRY(in[0].as<float>()), y);
}

lw::Result<void> backward(const lw::Stream& stream, Arrays in, Arrays out) {
    const auto dx = LW_TRY(out[0].as<float>());
    const auto slope = [](lw::Index i, lw::Slice<const float> x, lw::Slice<const float> dy,
                          lw::Disjoint<float> result) { result[i] = dy[i] / (1 + std::exp(-x[i])); };
    return stream.launch(dx.size(), slope, LW_TRY(in[0].as<float>()), LW_TRY(in[1].as<float>()), dx);
}

nn::Tensor softplus(const nn::Tensor& x) {
    const auto gradient = [](const nn::Backward& use) {
        return nn::apply({"softplus_backward", backward}, {use.inputs[0], use.gradients[0]}, {{use.inputs[0].shape()}});
    };
    return nn::apply({"softplus", forward, gradient}, {x}, {{x.shape()}})[0];
}

lw::Result<void> run() {
    const nn::Graph graph(LW_TRY(lw::Device::open()));
    const nn::Tensor x = graph.parameter("x", {});
    const nn::Tensor miss = softplus(x) - 2;
    const auto trainer = LW_TRY(nn::Trainer::create(nn::backward(miss * miss), nn::Sgd{0.5F}));
    LW_TRY(trainer.run(20));
    std::printf("softplus(%.4f) = 2\n", LW_TRY(x.read())[0]);
    return {};
}

int main() {
    const lw::Result<void> result = run();
    if (!result) std::fprintf(stderr, "%s\n", result.error().message().c_str());
    return result ? 0 : 1;
}
