#include <lanewise/algo/pooling.hpp>

#include "algo/arrays.hpp"

namespace lanewise::test {
namespace {

struct PoolingCase {
    Extent<4> x;
    algo::PoolOptions options;
    Extent<2> pooled;
    std::size_t offset = 0;
};

struct Pooled {
    Values largest;
    Values average;
    Values dlargest;
    Values daverage;
};

/// It scatters the gradients, where the library gathers them.
Pooled pool_on_host(const PoolingCase& shape, const Values& x, const Values& dy) {
    const algo::PoolOptions& options = shape.options;
    Pooled result{{}, {}, Values(x.size()), Values(x.size())};
    for (std::size_t output = 0; output < dy.size(); ++output) {
        const std::size_t pixel = output / shape.x[3];
        const std::size_t image = pixel / shape.pooled.count();
        std::vector<std::size_t> inside;
        double padded = 0;
        for (std::size_t tap = 0; tap < options.window.count(); ++tap) {
            const std::size_t row =
                pixel / shape.pooled[1] % shape.pooled[0] * options.stride[0] + tap / options.window[1];
            const std::size_t column = pixel % shape.pooled[1] * options.stride[1] + tap % options.window[1];
            padded += row < shape.x[1] + 2 * options.padding[0] && column < shape.x[2] + 2 * options.padding[1];
            if (row - options.padding[0] >= shape.x[1] || column - options.padding[1] >= shape.x[2]) continue;
            inside.push_back(
                ((image * shape.x[1] + row - options.padding[0]) * shape.x[2] + column - options.padding[1]) *
                    shape.x[3] +
                output % shape.x[3]);
        }
        const double divisor = options.count_include_pad ? padded : static_cast<double>(inside.size());
        std::size_t winner = inside.at(0);
        double sum = 0;
        for (const std::size_t input : inside) {
            if (x[input] > x[winner]) winner = input;
            sum += x[input];
            result.daverage[input] += dy[output] / divisor;
        }
        result.largest.push_back(x[winner]);
        result.average.push_back(sum / divisor);
        result.dlargest[winner] += dy[output];
    }
    return result;
}

TEMPLATE_TEST_CASE("pooling and its gradients match their definitions", "[pooling]", float, half, bfloat16) {
    using T = TestType;
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const PoolingCase cases[] = {
        {{0, 4, 4, 8}, {}, {2, 2}},
        {{2, 4, 4, 0}, {}, {2, 2}},
        {{1, 1, 1, 1}, {.window = {1, 1}}, {1, 1}},
        {{3, 7, 6, 16}, {}, {3, 3}},
        {{2, 7, 6, 16}, {}, {3, 3}, 1},
        {{2, 11, 13, 8}, {.window = {3, 3}, .stride = {2, 2}, .padding = {1, 1}}, {6, 7}},
        {{2, 9, 5, 3}, {.window = {3, 2}, .stride = {1, 3}, .padding = {2, 1}, .count_include_pad = false}, {11, 2}},
        {{2, 8, 5, 5}, {.window = {3, 2}, .stride = {2, 2}, .padding = {1, 1}, .ceil_mode = true}, {5, 3}},
        {{5, 7, 7, 24}, {.window = {7, 7}}, {1, 1}},
    };
    for (const PoolingCase& shape : cases) {
        CAPTURE(&shape - cases);
        const Extent<4> extent = must(algo::pooled_extent(shape.x, shape.options));
        REQUIRE(extent == Extent{shape.x[0], shape.pooled[0], shape.pooled[1], shape.x[3]});
        // Few distinct values make ties.
        Values x = draw<T>(shape.x.count(), 1, 4, -2);
        for (double& value : x) value = std::round(value);
        const Values dy = draw<T>(extent.count(), 2);
        const Pooled expected = pool_on_host(shape, x, dy);

        const auto input = put<T>(device, x, shape.x);
        const auto gradient = put<T>(device, dy, extent, shape.offset);
        const auto y = put<T>(device, poison(dy.size()), extent, shape.offset);
        const auto dx = put<T>(device, poison(x.size()), shape.x);
        must(algo::max_pool(stream, input, y, shape.options));
        CHECK(got(y) == expected.largest);
        must(algo::average_pool(stream, input, y, shape.options));
        CHECK(worst_error(got(y), expected.average) <= tolerance<T>);
        must(algo::average_pool_backward(stream, gradient, dx, shape.options));
        CHECK(worst_error(got(dx), expected.daverage) <= tolerance<T>);
        replay_twice(
            device, [&] { return algo::max_pool_backward(stream, input, gradient, dx, shape.options); },
            [&] { CHECK(worst_error(got(dx), expected.dlargest) <= tolerance<T>); });
    }
}

TEST_CASE("max pooling keeps NaNs and infinities", "[pooling]") {
    const Device device = GENERATE(every_device());
    const auto x = put<float>(device, {NAN, 1, 2, NAN, -INFINITY, -INFINITY}, Extent{1, 3, 2, 1});
    const auto y = put<float>(device, Values(3), Extent{1, 3, 1, 1});
    must(algo::max_pool(device.stream(), x, y, {.window = {1, 2}}));
    const Values found = got(y);
    CHECK(std::isnan(found[0]));
    CHECK(std::isnan(found[1]));
    CHECK(found[2] == -INFINITY);
}

TEST_CASE("pooling refuses bad arguments", "[pooling]") {
    const Device device = GENERATE(every_device());
    const auto x = put<float>(device, Values(32), Extent{1, 4, 4, 2});
    const auto y = put<float>(device, Values(32), Extent{1, 4, 4, 2});
    const auto refusal = [&](const ShapedBuffer<float, 4>& output, const algo::PoolOptions& options) {
        return std::string(error_of(algo::max_pool(device.stream(), x, output, options)).message());
    };
    CHECK(refusal(y, {}) == "max_pool: x is 1x4x4x2 and y is 1x4x4x2, but y must be 1x2x2x2");
    CHECK(refusal(y, {.window = {5, 2}}).contains("x is 1x4x4x2 and the window is 5x2"));
    CHECK(refusal(y, {.stride = {0, 1}}).contains("at least 1"));
    CHECK(refusal(y, {.padding = {2, 0}}).contains("the padding must be smaller"));
    CHECK(refusal(y, {.padding = {-1, 0}}).contains("below 2^30"));
    CHECK(refusal(x, {.window = {1, 1}}).contains("overlaps"));
    CHECK(refusal(must(y.block({0, 0, 0, 0}, {1, 2, 2, 2})), {}).contains("y is a block with gaps"));
}

TEST_CASE("pooling reaches beyond 4 GiB", "[pooling][huge]") {
    const Device device = GENERATE(every_device());
    skip_unless_huge_fits(device);
    const PoolingCase last{{3, 8, 8, 7}, {}, {4, 4}};
    const Values pattern = draw<bfloat16>(last.x.count(), 1);
    const Extent extent{huge_count / pattern.size() * 3, 8, 8, 7};
    const auto x = must(shaped(repeated<bfloat16>(device, pattern, extent.count()), extent));
    const auto y =
        must(shaped(must(device.alloc<bfloat16>(extent.count() / 4)), must(algo::pooled_extent(extent, {}))));
    must(algo::max_pool(device.stream(), x, y));
    must(algo::average_pool_backward(device.stream(), y, x));
    const Values largest = last_of(y.elements(), pattern.size() / 4);
    const Pooled expected = pool_on_host(last, pattern, largest);
    CHECK(largest == expected.largest);
    CHECK(last_of(x.elements(), pattern.size()) == expected.daverage);
}

}  // namespace
}  // namespace lanewise::test
