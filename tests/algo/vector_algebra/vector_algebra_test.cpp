#include "algo/upload_at.hpp"
#include "algo/values.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/algo/vector_algebra.hpp>

#include <catch2/catch_template_test_macros.hpp>

#include <cmath>
#include <limits>

namespace lanewise::test {
namespace {

using algo::MatrixLayout;
using algo::Scaling;

constexpr float poison = std::numeric_limits<float>::quiet_NaN();

/// Whole numbers from -2 to 2. Their sums are exact in `float`, so a result is the reference rounded once.
template <class T>
std::vector<T> whole_values(std::size_t count, std::uint64_t seed) {
    std::vector<T> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>(random_bits(i, seed) % 5) - 2;
    return values;
}

template <class T>
double rounded(double value) {
    return T(static_cast<float>(value));
}

template <class T>
std::vector<double> product(const std::vector<T>& a, const MatrixLayout& layout, const std::vector<T>& x) {
    std::vector<double> sums;
    for (std::uint32_t batch = 0; batch < layout.batches; ++batch) {
        for (std::uint32_t row = 0; row < layout.rows; ++row) {
            double& sum = sums.emplace_back();
            for (std::uint32_t column = 0; column < layout.columns; ++column) {
                sum += static_cast<double>(a[layout.offset(batch, row, column)]) * x[batch * layout.columns + column];
            }
        }
    }
    return sums;
}

template <class T>
void check_gemv(const Device& device, const MatrixLayout& layout, Scaling scaling = {}, std::size_t shift = 0) {
    CAPTURE(layout.batches, layout.rows, layout.columns, layout.row_stride, layout.column_stride, shift);
    const auto a = whole_values<T>(
        layout.empty() ? 0 : layout.offset(layout.batches - 1, layout.rows - 1, layout.columns - 1) + 1, 1);
    const auto x = whole_values<T>(layout.batches * layout.columns, 2);
    std::vector<double> expected = product(a, layout, x);
    auto old = whole_values<T>(expected.size(), 3);
    for (std::size_t i = 0; i < old.size(); ++i) {
        expected[i] = rounded<T>(scaling.alpha * expected[i] + scaling.beta * old[i]);
        if (scaling.beta == 0) old[i] = poison;
    }
    const auto y = upload_at(device, old, shift);
    must(algo::gemv(device.stream(), must(algo::matrix(upload_at(device, a, shift), layout)),
                    upload_at(device, x, shift), y, scaling));
    CHECK(worst_error(must(y.read()), expected) == 0);
}

TEMPLATE_TEST_CASE("gemv is exact for tall, wide and square matrices, stored either way", "[algo]", float, half,
                   bfloat16) {
    const Device device = GENERATE(every_device());
    std::vector<std::pair<std::uint32_t, std::uint32_t>> shapes{
        {0, 0}, {0, 5}, {5, 0}, {1, 1}, {7, 13}, {8, 8}, {31, 33}, {64, 128}, {255, 3}, {257, 8}, {1032, 8}, {1, 2049}};
    if (!is_checker(device)) {
        shapes.insert(shapes.end(), {{512, 1024}, {521, 1031}, {1024, 257}, {3, 100'003}, {16, 32'776}, {2, 32'768}});
    }
    for (const auto& [rows, columns] : shapes) {
        const MatrixLayout layout{rows, columns, columns};
        check_gemv<TestType>(device, layout);
        check_gemv<TestType>(device, layout.transposed(), {.alpha = -2, .beta = 3});
    }
}

TEMPLATE_TEST_CASE("gemv takes any strides, batches and unaligned slices", "[algo]", float, half) {
    const Device device = GENERATE(every_device());
    const std::uint32_t length = is_checker(device) ? 1104 : 40'000;
    const MatrixLayout layouts[] = {
        {24, 37, 40},                  // Whole packs, and a few terms over.
        {24, 40, 41},                  // Rows that lose their alignment.
        {9, 11, 50, 3},                // No stride of 1.
        {16, 40, 0},                   // One row, repeated.
        {16, 24, 24, 1, 5, 400},       // A batch.
        {16, 21, 24, 1, 3, 401},       // A batch that loses its alignment.
        {8, length, length, 1, 2, 0},  // One matrix for both vectors, with its rows in parts.
        {4, 4, 4, 1, 0, 16},
    };
    for (const MatrixLayout& layout : layouts) {
        for (const std::size_t shift : {0, 1}) {
            check_gemv<TestType>(device, layout, {.alpha = 2, .beta = -1}, shift);
            check_gemv<TestType>(device, layout.transposed(), {}, shift);
        }
    }
}

TEMPLATE_TEST_CASE("dot and axpy are exact at any length and alignment", "[algo]", float, half, bfloat16) {
    const Device device = GENERATE(every_device());
    std::vector<std::size_t> lengths{0, 1, 7, 8, 9, 2047, 2048, 2049, 8191, 8192, 8193};
    if (!is_checker(device)) lengths.insert(lengths.end(), {16'383, 16'384, 16'385, 32'768, 32'769, 1'000'003});
    for (const std::size_t length : lengths) {
        const auto x = whole_values<TestType>(length, 1);
        const auto y = whole_values<TestType>(length, 2);
        double sum = 0;
        std::vector<double> added(length);
        for (std::size_t i = 0; i < length; ++i) {
            sum += x[i] * y[i];
            added[i] = 0.5 * x[i] + y[i];
        }
        for (const std::size_t shift : {0, 1}) {
            CAPTURE(length, shift);
            const auto first = upload_at(device, x, 0);
            const auto second = upload_at(device, y, shift);
            const auto out = upload_at(device, std::vector{poison}, shift);
            must(algo::dot(device.stream(), first, second, out));
            CHECK(must(out.read()).front() == sum);
            must(algo::axpy(device.stream(), 0.5F, first, second));
            CHECK(worst_error(must(second.read()), added) == 0);
        }
    }
}

TEST_CASE("recorded products are accurate, and give the same bits at each replay", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const std::uint32_t columns = is_checker(device) ? 8200 : 400'000;
    const MatrixLayout layout{5, columns, columns};
    const auto a = random_values<float>(layout.rows * columns, 1);
    const auto x = random_values<float>(columns, 2);
    std::vector<double> expected = product(a, layout, x);
    expected.push_back(expected.front());
    const auto elements = must(device.upload(a));
    const auto factors = must(device.upload(x));
    const std::vector<float> old(expected.size(), poison);
    const auto out = must(device.upload(old));
    const Recording recording = must(stream.record([&]() -> Result<void> {
        LW_TRY(algo::gemv(stream, must(algo::matrix(elements, layout)), factors, must(out.slice(0, layout.rows))));
        return algo::dot(stream, must(elements.slice(0, columns)), factors, must(out.slice(layout.rows, 1)));
    }));
    must(recording.replay());
    const std::vector<float> first = must(out.read());
    CHECK(worst_error(first, expected) < 1e-5);
    must(stream.write(out, old));
    must(recording.replay());
    CHECK(must(out.read()) == first);
}

TEST_CASE("vector algebra refuses wrong shapes and outputs that overlap", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const auto floats = [&](std::size_t count) { return must(device.alloc<float>(count)); };
    const auto refuses = [](const Result<void>& result, const char* words) {
        INFO(error_of(result).message());
        CHECK(error_of(result).message().contains(words));
    };
    const auto a = must(algo::matrix(floats(12), Extent{3, 4}));
    const auto x = floats(4);
    refuses(algo::gemv(stream, a, floats(3), floats(3)), "gemv: a is 3x4 and x has 3 elements");
    refuses(algo::gemv(stream, a, x, floats(4)), "gemv: a is 3x4 and y has 4 elements");
    refuses(algo::gemv(stream, must(algo::matrix(floats(24), Extent{2, 3, 4})), x, floats(6)),
            "a is 2x3x4 and x has 4");
    refuses(algo::gemv(stream, a, x, must(x.slice(1, 3))), "y overlaps x");
    refuses(algo::gemv(stream, a, x, must(a.elements().slice(1, 3))), "y overlaps a");
    refuses(algo::dot(stream, x, floats(5), floats(1)), "dot: x has 4 elements and y has 5 elements");
    refuses(algo::dot(stream, x, x, floats(2)), "out has 2 elements");
    refuses(algo::dot(stream, x, x, must(x.slice(0, 1))), "out overlaps x");
    refuses(algo::axpy(stream, 1, x, floats(5)), "axpy: x has 4 elements and y has 5 elements");
    refuses(algo::axpy(stream, 1, must(x.slice(0, 3)), must(x.slice(1, 3))), "y overlaps x");
}

TEST_CASE("vector algebra takes more than 2^32 elements", "[algo][huge]") {
    const Device device = GENERATE(every_device());
    constexpr std::uint32_t rows = 65'544;
    constexpr std::uint32_t columns = 65'536;
    constexpr std::size_t count = std::size_t{rows} * columns;
    if (!holds_huge_buffers(device, count * sizeof(half))) SKIP("the device holds no buffer of 8 GiB");
    const Stream stream = device.stream();
    // All is zero but the last element.
    const auto elements = must(device.alloc<half>(count));
    must(stream.write(must(elements.slice(count - 1, 1)), std::vector<half>{1.F}));
    must(algo::axpy(stream, 2, elements, elements));
    const auto out = must(device.alloc<float>(1));
    must(algo::dot(stream, elements, elements, out));
    CHECK(must(out.read()).front() == 9);
    const auto stored = must(algo::matrix(elements, Extent{rows, columns}));
    for (const auto& a : {stored, stored.transposed()}) {
        const auto y = must(device.upload(std::vector<half>(a.layout().rows, poison)));
        must(algo::gemv(stream, a, must(device.upload(std::vector<half>(a.layout().columns, 2.F))), y));
        std::vector<double> expected(y.size());
        expected.back() = 6;
        CHECK(worst_error(must(y.read()), expected) == 0);
    }
}

}  // namespace
}  // namespace lanewise::test
