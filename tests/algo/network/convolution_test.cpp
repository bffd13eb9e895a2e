#include <lanewise/algo/convolution.hpp>

#include "algo/arrays.hpp"

namespace lanewise::test {
namespace {

struct Layer {
    Extent<4> x;
    Extent<4> filters;
    algo::ConvolutionOptions options;
    Extent<2> result;
    std::size_t offset = 0;

    [[nodiscard]] Extent<4> y() const { return {x[0], result[0], result[1], filters[0]}; }
};

struct Convolved {
    Values y, dx, dfilters, dbias;
};

Convolved convolve_on_host(const Layer& layer, const Values& x, const Values& filters, const Values& bias,
                           const Values& dy) {
    const algo::ConvolutionOptions& options = layer.options;
    const std::size_t channels = layer.x[3];
    const std::size_t taps = layer.filters[1] * layer.filters[2];
    Convolved all{Values(dy.size()), Values(x.size()), Values(filters.size()), Values(layer.filters[0])};
    for (std::size_t output = 0; output < dy.size(); ++output) {
        const std::size_t filter = output % layer.filters[0];
        const std::size_t pixel = output / layer.filters[0];
        all.y[output] = bias.empty() ? 0 : bias[filter];
        all.dbias[filter] += dy[output];
        for (std::size_t tap = 0; tap < taps; ++tap) {
            const std::size_t row = pixel / layer.result[1] % layer.result[0] * options.stride[0] +
                                    tap / layer.filters[2] * options.dilation[0] - options.padding[0];
            const std::size_t column = pixel % layer.result[1] * options.stride[1] +
                                       tap % layer.filters[2] * options.dilation[1] - options.padding[1];
            if (row >= layer.x[1] || column >= layer.x[2]) continue;
            const std::size_t input =
                ((pixel / layer.result.count() * layer.x[1] + row) * layer.x[2] + column) * channels;
            const std::size_t weight = (filter * taps + tap) * channels;
            for (std::size_t channel = 0; channel < channels; ++channel) {
                all.y[output] += x[input + channel] * filters[weight + channel];
                all.dx[input + channel] += dy[output] * filters[weight + channel];
                all.dfilters[weight + channel] += dy[output] * x[input + channel];
            }
        }
    }
    return all;
}

template <class T>
void compare(const Device& device, const Layer& layer, bool has_bias) {
    const Stream stream = device.stream();
    REQUIRE(must(algo::convolved_extent(layer.x, layer.filters, layer.options)) == layer.y());
    const Values x = draw<T>(layer.x.count(), 1);
    const Values filters = draw<T>(layer.filters.count(), 2);
    const Values bias = draw<T>(has_bias ? layer.filters[0] : 0, 3);
    const Values dy = draw<T>(layer.y().count(), 4);
    const Convolved expected = convolve_on_host(layer, x, filters, bias, dy);

    const auto images = put<T>(device, x, layer.x, layer.offset);
    const auto weights = put<T>(device, filters, layer.filters);
    const auto offsets = has_bias ? put<T>(device, bias) : BufferSlice<T>();
    const auto gradient = put<T>(device, dy, layer.y());
    const auto y = put<T>(device, poison(dy.size()), layer.y());
    const auto dx = put<T>(device, poison(x.size()), layer.x, layer.offset);
    const auto dfilters = put<T>(device, poison(filters.size()), layer.filters);
    const auto dbias = put<T>(device, poison(layer.filters[0]));
    must(must(stream.record([&]() -> Result<void> {
             LW_TRY(algo::convolve(stream, images, weights, offsets, y, layer.options));
             LW_TRY(algo::convolve_backward_input(stream, weights, gradient, dx, layer.options));
             return algo::convolve_backward_filters(stream, images, gradient, dfilters, dbias, layer.options);
         })).replay());
    CHECK(worst_error(got(y), expected.y) <= tolerance<T>);
    CHECK(worst_error(got(dx), expected.dx) <= tolerance<T>);
    CHECK(worst_error(got(dfilters), expected.dfilters) <= tolerance<T>);
    CHECK(worst_error(got(dbias), expected.dbias) <= tolerance<T>);
}

TEMPLATE_TEST_CASE("convolution and its gradients match their definitions", "[convolution]", float, half, bfloat16) {
    const Device device = GENERATE(every_device());
    const Layer layers[] = {
        {{0, 4, 4, 8}, {8, 3, 3, 8}, {}, {2, 2}},
        {{2, 4, 4, 0}, {5, 3, 3, 0}, {}, {2, 2}},
        {{2, 4, 4, 8}, {0, 3, 3, 8}, {}, {2, 2}},
        {{1, 1, 1, 1}, {1, 1, 1, 1}, {}, {1, 1}},
        {{3, 11, 13, 3}, {7, 5, 3, 3}, {.stride = {2, 3}, .padding = {2, 0}}, {6, 4}},
        {{2, 9, 7, 8}, {16, 3, 2, 8}, {.stride = {2, 1}, .padding = {1, 3}, .dilation = {1, 2}}, {5, 11}},
        {{1, 5, 5, 8}, {8, 3, 3, 8}, {.padding = {1, 1}}, {5, 5}, 1},
        {{1, 3, 43, 40}, {72, 1, 2, 40}, {.padding = {0, 1}}, {3, 44}},
        // The rest are too large for `check`.
        {{5, 7, 7, 64}, {64, 3, 3, 64}, {.padding = {1, 1}}, {7, 7}},
        {{1, 16, 16, 72}, {129, 3, 3, 72}, {.padding = {1, 1}}, {16, 16}},
        {{3, 17, 12, 48}, {136, 2, 3, 48}, {.stride = {3, 2}, .padding = {0, 4}, .dilation = {2, 1}}, {5, 9}},
        {{2, 9, 15, 128}, {56, 3, 1, 128}, {.padding = {4, 1}, .dilation = {3, 1}}, {11, 17}},
        {{1, 2, 3, 64}, {8, 1, 1, 64}, {.stride = {9, 1}, .padding = {130, 0}}, {30, 3}},
    };
    for (std::size_t i = 0; i < (is_checker(device) ? 8 : std::size(layers)); ++i) {
        CAPTURE(i);
        compare<TestType>(device, layers[i], i % 3 != 2);
    }
}

TEST_CASE("convolution covers more pixels than a device takes at once", "[convolution]") {
    const Device device = GENERATE(every_device());
    if (is_checker(device)) SKIP("it is too large for `check`");
    compare<bfloat16>(device, {{11, 59, 57, 40}, {8, 3, 3, 40}, {.padding = {1, 1}}, {59, 57}}, true);
}

TEST_CASE("convolution refuses bad arguments", "[convolution]") {
    const Device device = GENERATE(every_device());
    const auto array = [&](Extent<4> extent) { return put<float>(device, Values(extent.count()), extent); };
    const auto x = array({1, 4, 4, 2});
    const auto refusal = [&](Extent<4> filters, const ShapedBuffer<float, 4>& y, algo::ConvolutionOptions options = {},
                             std::size_t biases = 0) {
        const auto bias = put<float>(device, Values(biases));
        return std::string(error_of(algo::convolve(device.stream(), x, array(filters), bias, y, options)).message());
    };
    const auto y = array({1, 2, 2, 5});
    CHECK(refusal({5, 3, 3, 3}, y) ==
          "convolve: x is 1x4x4x2 and filters is 5x3x3x3, but their channels must be as many");
    CHECK(refusal({5, 2, 3, 2}, y).contains("y must be 1x3x2x5"));
    CHECK(refusal({5, 3, 3, 2}, y, {.dilation = {2, 1}}).contains("must hold a dilated filter"));
    CHECK(refusal({5, 3, 3, 2}, y, {.stride = {0, 1}}).contains("at least 1"));
    CHECK(refusal({5, 3, 3, 2}, y, {.padding = {-1, 0}}).contains("below 2^28"));
    CHECK(refusal({5, 3, 3, 2}, y, {.padding = {1 << 20, 1 << 20}}).contains("2 billion"));
    CHECK(refusal({5, 3, 3, 2}, y, {}, 4).contains("bias must have 5"));
    CHECK(refusal({2, 1, 1, 2}, x).contains("overlaps"));
}

TEST_CASE("convolution reaches beyond 4 GiB", "[convolution][huge]") {
    const Device device = GENERATE(every_device());
    skip_unless_huge_fits(device);
    const std::size_t channels = GENERATE(7, 16, 64);
    const Layer last{{3, 6, 5, channels}, {channels, 3, 3, channels}, {.padding = {1, 1}}, {6, 5}};
    const Values pattern = draw<bfloat16>(last.x.count(), 1);
    const Values filters = draw<bfloat16>(last.filters.count(), 2);
    const Extent extent{huge_count / pattern.size() * 3, 6, 5, channels};
    const auto x = must(shaped(repeated<bfloat16>(device, pattern, extent.count()), extent));
    const auto y = must(shaped(must(device.alloc<bfloat16>(extent.count())), extent));
    must(algo::convolve(device.stream(), x, put<bfloat16>(device, filters, last.filters), {}, y, last.options));
    const Values expected = convolve_on_host(last, pattern, filters, {}, pattern).y;
    CHECK(worst_error(last_of(y.elements(), pattern.size()), expected) <= tolerance<bfloat16>);
}

}  // namespace
}  // namespace lanewise::test
