#include <lanewise/algo/norm.hpp>
#include <lanewise/algo/softmax.hpp>

#include "algo/arrays.hpp"

#include <algorithm>
#include <span>

namespace lanewise::test {
namespace {

struct Case {
    std::uint32_t rows;
    std::uint32_t columns;
    std::size_t offset = 0;

    [[nodiscard]] Extent<2> extent() const { return {rows, columns}; }
    [[nodiscard]] std::size_t count() const { return std::size_t{rows} * columns; }
};

/// Around the sizes at which a team outgrows a subgroup, and a row a group, with wide accesses and without.
std::vector<Case> cases_for(const Device& device) {
    std::vector<Case> cases{{0, 8},   {3, 0},    {1, 1},    {259, 3},  {67, 8},   {37, 10},  {9, 64, 1}, {5, 257},
                            {5, 520}, {3, 1032}, {2, 2047}, {2, 2049}, {1, 4096}, {2, 4099}, {2, 4104},  {2, 8200}};
    if (!is_checker(device)) {
        cases.insert(cases.end(), {{4099, 24}, {601, 512}, {3, 513}, {3, 1024}, {3, 8184}, {3, 8192}, {2, 200'000}});
    }
    return cases;
}

struct Softmax {
    Values y;
    Values logarithm;
};

Softmax softmax_of(const Values& x, std::size_t columns) {
    Softmax result;
    for (std::size_t first = 0; first < x.size(); first += columns) {
        const std::span row(&x[first], columns);
        const double peak = std::ranges::max(row);
        double sum = 0;
        for (const double value : row) sum += std::exp(value - peak);
        for (const double value : row) {
            result.y.push_back(std::exp(value - peak) / sum);
            result.logarithm.push_back(value - peak - std::log(sum));
        }
    }
    return result;
}

Values softmax_gradient(const Values& y, const Values& dy, std::size_t columns, bool is_logarithm) {
    Values dx;
    for (std::size_t first = 0; first < y.size(); first += columns) {
        double sum = 0;
        for (std::size_t i = first; i < first + columns; ++i) sum += is_logarithm ? dy[i] : dy[i] * y[i];
        for (std::size_t i = first; i < first + columns; ++i) {
            dx.push_back(is_logarithm ? dy[i] - std::exp(y[i]) * sum : y[i] * (dy[i] - sum));
        }
    }
    return dx;
}

/// Below this, `half` is subnormal.
constexpr double smallest_normal = 0x1p-14;

TEMPLATE_TEST_CASE("softmax and its gradient match their definitions", "[softmax]", float, half, bfloat16) {
    using T = TestType;
    const Device device = GENERATE(every_device());
    for (const Case& shape : cases_for(device)) {
        const Values x = draw<T>(shape.count(), 1, 6);
        const Values dy = draw<T>(shape.count(), 2);
        const Softmax expected = softmax_of(x, shape.columns);
        for (const bool is_logarithm : {false, true}) {
            CAPTURE(shape.rows, shape.columns, is_logarithm);
            const auto y = put<T>(device, poison(shape.count()), shape.extent(), shape.offset);
            const auto gradient = put<T>(device, dy, shape.extent());
            must((is_logarithm ? algo::log_softmax<T> : algo::softmax<T>)(device.stream(),
                                                                          put<T>(device, x, shape.extent()), y));
            must((is_logarithm ? algo::log_softmax_backward<T> : algo::softmax_backward<T>)(device.stream(), y,
                                                                                            gradient, gradient));
            const Values found = got(y);
            CHECK(worst_error(found, is_logarithm ? expected.logarithm : expected.y, smallest_normal) <= tolerance<T>);
            CHECK(worst_error(got(gradient), softmax_gradient(found, dy, shape.columns, is_logarithm),
                              smallest_normal) <= tolerance<T>);
        }
    }
}

TEST_CASE("softmax takes masks and large values", "[softmax]") {
    const Device device = GENERATE(every_device());
    for (const std::uint32_t columns : {5U, 1024U, 16'400U}) {
        CAPTURE(columns);
        // The first row leaves only its end, so that whole parts of it are masked.
        Values x = draw<float>(2 * columns, 1, 8, -1e6F);
        std::fill_n(x.begin(), columns - 3, -INFINITY);
        const Softmax expected = softmax_of(x, columns);
        const auto input = put<float>(device, x, Extent{2, columns});
        const auto y = put<float>(device, poison(x.size()), input.extent());
        must(algo::softmax(device.stream(), input, y));
        must(algo::log_softmax(device.stream(), input, input));
        CHECK(worst_error(got(y), expected.y) <= tolerance<float>);
        CHECK(got(y)[0] == 0);
        const Values logarithm = got(input);
        CHECK(logarithm[0] == -INFINITY);
        CHECK(std::abs(logarithm[columns - 1] - expected.logarithm[columns - 1]) < 1e-5);
    }
    if (device.info().kind == DeviceKind::webgpu) return;
    const auto x = put<float>(device, {-INFINITY, -INFINITY, 1, NAN}, Extent{2, 2});
    must(algo::softmax(device.stream(), x, x));
    CHECK(std::ranges::all_of(got(x), [](double value) { return std::isnan(value); }));
}

struct Normed {
    Values y;
    Values dx;
    Values dweight;
    Values dbias;
};

Normed norm_of(const Values& x, const Values& weight, const Values& bias, const Values& dy, bool is_centred) {
    const std::size_t columns = weight.size();
    const auto share = 1 / static_cast<double>(columns);
    Normed result{{}, {}, Values(columns), Values(columns)};
    for (std::size_t first = 0; first < x.size(); first += columns) {
        const auto mean_of = [&](auto term) {
            double sum = 0;
            for (std::size_t i = 0; i < columns; ++i) sum += term(i);
            return sum * share;
        };
        const double mean = is_centred ? mean_of([&](std::size_t i) { return x[first + i]; }) : 0;
        const double deviation =
            std::sqrt(mean_of([&](std::size_t i) { return std::pow(x[first + i] - mean, 2); }) + 1e-5);
        const auto normal = [&](std::size_t i) { return (x[first + i] - mean) / deviation; };
        const auto pull = [&](std::size_t i) { return dy[first + i] * weight[i]; };
        const double common = is_centred ? mean_of(pull) : 0;
        const double along = mean_of([&](std::size_t i) { return pull(i) * normal(i); });
        for (std::size_t i = 0; i < columns; ++i) {
            result.y.push_back(normal(i) * weight[i] + (is_centred ? bias[i] : 0));
            result.dx.push_back((pull(i) - common - normal(i) * along) / deviation);
            result.dweight[i] += dy[first + i] * normal(i);
            result.dbias[i] += dy[first + i];
        }
    }
    return result;
}

template <class T>
void check_norm(const Device& device, Case shape, bool is_centred, float mean) {
    CAPTURE(shape.rows, shape.columns, is_centred, mean);
    const Values x = draw<T>(shape.count(), 1, 2, mean);
    const Values dy = draw<T>(shape.count(), 2);
    const Values weight = draw<T>(shape.columns, 3);
    const Values bias = draw<T>(shape.columns, 4);
    const Normed expected = norm_of(x, weight, bias, dy, is_centred);

    const Stream stream = device.stream();
    const auto input = put<T>(device, x, shape.extent());
    const auto weights = put<T>(device, weight, shape.offset);
    const auto y = put<T>(device, poison(shape.count()), shape.extent());
    const auto gradient = put<T>(device, dy, shape.extent());
    const auto dweight = put<T>(device, poison(shape.columns), 1);
    if (is_centred) {
        const auto dbias = put<T>(device, poison(shape.columns));
        must(algo::layer_norm(stream, input, weights, put<T>(device, bias), y));
        must(algo::layer_norm_backward(stream, input, weights, gradient, gradient, dweight, dbias));
        CHECK(worst_error(got(dbias), expected.dbias) <= tolerance<T>);
    } else {
        must(algo::rms_norm(stream, input, weights, y));
        must(algo::rms_norm_backward(stream, input, weights, gradient, gradient, dweight));
    }
    CHECK(worst_error(got(y), expected.y) <= tolerance<T>);
    CHECK(worst_error(got(gradient), expected.dx, 0.1) <= tolerance<T>);
    CHECK(worst_error(got(dweight), expected.dweight) <= tolerance<T>);
}

TEMPLATE_TEST_CASE("norms and their gradients match their definitions", "[norm]", float, half, bfloat16) {
    const Device device = GENERATE(every_device());
    for (const Case& shape : cases_for(device)) {
        for (const bool is_centred : {true, false}) check_norm<TestType>(device, shape, is_centred, 0.5F);
    }
}

TEST_CASE("a large mean costs layer norm no accuracy", "[norm]") {
    const Device device = GENERATE(every_device());
    for (const std::uint32_t columns : {37U, 768U, 20'000U}) check_norm<float>(device, {2, columns}, true, 1e6F);
}

TEST_CASE("norms go without weights, biases and their gradients", "[norm]") {
    const Device device = GENERATE(every_device());
    const Values x = draw<float>(3 * 40, 1);
    const Values dy = draw<float>(x.size(), 2);
    const Normed expected = norm_of(x, Values(40, 1), Values(40), dy, true);
    const auto input = put<float>(device, x, Extent{3, 40});
    const auto dx = put<float>(device, poison(x.size()), input.extent());
    must(algo::layer_norm_backward(device.stream(), input, {}, put<float>(device, dy, input.extent()), dx, {}, {}));
    must(algo::layer_norm(device.stream(), input, {}, {}, input));
    CHECK(worst_error(got(input), expected.y) <= tolerance<float>);
    CHECK(worst_error(got(dx), expected.dx) <= tolerance<float>);
}

TEST_CASE("rows may have gaps between them", "[softmax]") {
    const Device device = GENERATE(every_device());
    const auto whole = put<float>(device, {1, 1, 1, 1, 7, 7, 7, 7, 2, 2, 2, 2, 7, 7, 7, 7}, Extent{2, 8});
    const auto y = put<float>(device, Values(10, 9), Extent{2, 5});
    const auto left = must(whole.block({0, 0}, {2, 4}));
    must(algo::softmax(device.stream(), left, must(y.block({0, 1}, {2, 4}))));
    must(algo::softmax(device.stream(), left, left));
    const double q = 0.25;
    CHECK(got(y) == Values{9, q, q, q, q, 9, q, q, q, q});
    CHECK(got(whole) == Values{q, q, q, q, 7, 7, 7, 7, q, q, q, q, 7, 7, 7, 7});
}

TEST_CASE("recorded row kernels give the same bits as direct calls", "[softmax][norm]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const Extent extent{3, 8200};
    const auto x = put<float>(device, draw<float>(extent.count(), 1), extent);
    const auto y = put<float>(device, poison(extent.count()), extent);
    const auto dweight = put<float>(device, poison(extent[1]));
    const auto issue = [&]() -> Result<void> {
        LW_TRY(algo::softmax(stream, x, y));
        return algo::rms_norm_backward(stream, x, {}, y, y, dweight);
    };
    must(issue());
    const Values first = got(dweight);
    replay_twice(device, issue, [&] {
        CHECK(got(dweight) == first);
        must(stream.copy(dweight, put<float>(device, poison(extent[1]))));
    });
}

TEST_CASE("row kernels refuse bad arguments", "[softmax][norm]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const auto x = put<float>(device, Values(6), Extent{2, 3});
    const auto y = put<float>(device, Values(6), Extent{2, 3});
    const auto three = put<float>(device, Values(3));
    CHECK(error_of(algo::softmax(stream, x, put<float>(device, Values(6), Extent{3, 2}))).message() ==
          "softmax: x is 2x3 and y is 3x2, but they must be the same");
    CHECK(error_of(algo::rms_norm(stream, x, put<float>(device, Values(2)), y)).message() ==
          "rms_norm: x is 2x3 and weight has 2 elements, but weight must have 3, or be empty");
    CHECK(error_of(algo::layer_norm_backward(stream, x, {}, y, y, three, three))
              .message()
              .contains("dbias overlaps dweight"));
    CHECK(error_of(algo::layer_norm(stream, x, {}, {}, y, {.epsilon = -1})).message().contains("epsilon"));
}

TEST_CASE("row kernels reach beyond 4 GiB", "[softmax][norm][huge]") {
    const Device device = GENERATE(every_device());
    skip_unless_huge_fits(device);
    for (const std::size_t columns : {1000, 20'000}) {
        const Values pattern = draw<bfloat16>(3 * columns, 1, 4);
        const Extent extent{huge_count / pattern.size() * 3, columns};
        const auto x = must(shaped(repeated<bfloat16>(device, pattern, extent.count()), extent));
        const auto y = must(shaped(must(device.alloc<bfloat16>(extent.count())), extent));
        must(algo::softmax(device.stream(), x, y));
        const Values probabilities = last_of(y.elements(), pattern.size());
        CHECK(worst_error(probabilities, softmax_of(pattern, columns).y) <= tolerance<bfloat16>);
        must(algo::layer_norm_backward(device.stream(), x, {}, y, y, {}, {}));
        const Normed expected = norm_of(pattern, Values(columns, 1), Values(columns), probabilities, true);
        CHECK(worst_error(last_of(y.elements(), pattern.size()), expected.dx) <= tolerance<bfloat16>);
    }
}

}  // namespace
}  // namespace lanewise::test
