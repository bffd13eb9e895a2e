#include "algo/sparse/segment_shapes.hpp"
#include "algo/sparse/tuning.hpp"
#include "algo/upload_at.hpp"
#include "algo/values.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <lanewise/algo/sparse.hpp>

#include <cmath>
#include <limits>

namespace lanewise::test {
namespace {

using algo::MatrixLayout;
using algo::Scaling;

constexpr std::uint32_t matrix_columns = 211;
constexpr float poison = std::numeric_limits<float>::quiet_NaN();

/// Whole numbers from -4 to 3, whose sums are exact in any order: one entry astray shows in the longest row.
std::vector<float> whole_values(std::size_t count, std::uint64_t seed) {
    std::vector<float> values = random_values<float>(count, seed);
    for (float& value : values) value = std::floor(4 * value);
    return values;
}

struct HostCsr {
    Counts offsets;
    Counts columns = random_values<std::uint32_t>(offsets.back());
    std::vector<float> values = whole_values(offsets.back(), 2);

    explicit HostCsr(Counts row_offsets) : offsets(std::move(row_offsets)) {
        for (std::uint32_t& column : columns) column %= matrix_columns;
    }
    [[nodiscard]] std::uint32_t rows() const { return static_cast<std::uint32_t>(offsets.size() - 1); }

    template <class Offset = std::uint32_t>
    [[nodiscard]] algo::CsrMatrix<Offset> on(const Device& device, std::size_t shift = 0) const {
        return {rows(), matrix_columns, upload_at(device, std::vector<Offset>(offsets.begin(), offsets.end()), shift),
                upload_at(device, columns, shift), upload_at(device, values, shift)};
    }

    /// All of `c` afterwards, with what lies between its rows.
    [[nodiscard]] std::vector<double> times(const std::vector<float>& b, const MatrixLayout& b_layout,
                                            const std::vector<float>& c, const MatrixLayout& c_layout,
                                            Scaling scaling) const {
        std::vector<double> expected(c.begin(), c.end());
        for (std::uint32_t row = 0; row < rows(); ++row) {
            for (std::uint32_t column = 0; column < c_layout.columns; ++column) {
                double sum = 0;
                for (std::uint32_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
                    sum += double{values[entry]} * b[b_layout.offset(0, columns[entry], column)];
                }
                double& out = expected[c_layout.offset(0, row, column)];
                out = scaling.alpha * sum + (scaling.beta == 0 ? 0 : scaling.beta * out);
            }
        }
        return expected;
    }
};

MatrixLayout by_rows(std::uint32_t rows, std::uint32_t columns, std::uint32_t gap = 0) {
    return {rows, columns, columns + gap};
}
MatrixLayout by_columns(std::uint32_t rows, std::uint32_t columns) { return by_rows(columns, rows, 1).transposed(); }

std::vector<float> old_output(const MatrixLayout& layout, Scaling scaling) {
    std::vector<float> old =
        whole_values(layout.empty() ? 0 : layout.offset(0, layout.rows - 1, layout.columns - 1) + 1, 4);
    for (std::uint32_t row = 0; row < layout.rows && scaling.beta == 0; ++row) {
        for (std::uint32_t column = 0; column < layout.columns; ++column) old[layout.offset(0, row, column)] = poison;
    }
    return old;
}

template <class Offset>
void check_spmv(const Device& device, const HostCsr& a, Scaling scaling, std::size_t shift) {
    const std::vector<float> x = whole_values(matrix_columns, 3);
    const std::vector<float> old = old_output(by_rows(a.rows(), 1), scaling);
    const auto y = upload_at(device, old, shift);
    must(algo::spmv(device.stream(), a.on<Offset>(device, shift), upload_at(device, x, shift), y, scaling));
    CHECK(worst_error(must(y.read()), a.times(x, by_rows(matrix_columns, 1), old, by_rows(a.rows(), 1), scaling)) == 0);
}

template <class Offset = std::uint32_t>
void check_spmm(const Device& device, const HostCsr& a, const MatrixLayout& b_layout, const MatrixLayout& c_layout,
                Scaling scaling, std::size_t shift = 0) {
    const std::vector<float> b = whole_values(b_layout.offset(0, b_layout.rows, b_layout.columns), 3);
    const std::vector<float> old = old_output(c_layout, scaling);
    const auto c = upload_at(device, old, shift);
    must(algo::spmm(device.stream(), a.on<Offset>(device), must(algo::matrix(upload_at(device, b, shift), b_layout)),
                    must(algo::matrix(c, c_layout)), scaling));
    CHECK(worst_error(must(c.read()), a.times(b, b_layout, old, c_layout, scaling)) == 0);
}

bool is_cpu(const Device& device) { return device.info().kind == DeviceKind::cpu; }

TEST_CASE("spmv is exact however the entries fall among the rows", "[algo]") {
    using namespace algo::detail;
    const Device device = GENERATE(every_device());
    for (const SegmentShape& shape :
         segment_shapes(is_cpu(device) ? cpu_segment_tile_length : spmv_tuning.tile_length())) {
        INFO(shape.name);
        const HostCsr a(shape.offsets);
        check_spmv<std::uint32_t>(device, a, {}, 0);
        check_spmv<std::uint64_t>(device, a, {.alpha = -2, .beta = 3}, 1);
    }
    if (is_checker(device)) return;
    check_spmv<std::uint32_t>(device, HostCsr(SegmentShape("", skewed_lengths(100'003, 3'000'017)).offsets), {}, 0);
}

TEST_CASE("spmm is exact however the entries fall among the rows", "[algo]") {
    using namespace algo::detail;
    const Device device = GENERATE(every_device());
    const std::uint32_t tile = is_cpu(device) ? cpu_spmm_tile_length : spmm_tuning.tile.tile_length();
    std::vector<SegmentShape> shapes = segment_shapes(tile);
    shapes.push_back({"a row across groups of tiles", {3, 300 * tile, 2}});
    for (const SegmentShape& shape : shapes) {
        INFO(shape.name);
        const HostCsr a(shape.offsets);
        check_spmm(device, a, by_rows(matrix_columns, 8), by_rows(a.rows(), 8), {});
        check_spmm<std::uint64_t>(device, a, by_rows(matrix_columns, 5), by_rows(a.rows(), 5),
                                  {.alpha = 2, .beta = -1});
    }
}

TEST_CASE("spmm takes dense matrices of any width and strides", "[algo]") {
    const Device device = GENERATE(every_device());
    const HostCsr a(SegmentShape("", skewed_lengths(53, is_checker(device) ? 200 : 5000)).offsets);
    for (const std::uint32_t width : {0U, 1U, 3U, 4U, 15U, 16U, 17U, 36U, 131U}) {
        INFO(width << " columns");
        check_spmm(device, a, by_rows(matrix_columns, width, 4), by_rows(a.rows(), width, 8), {.alpha = 3, .beta = 2});
        check_spmm(device, a, by_rows(matrix_columns, width), by_rows(a.rows(), width), {}, 1);
        check_spmm(device, a, by_columns(matrix_columns, width), by_rows(a.rows(), width, 1), {});
        check_spmm(device, a, by_rows(matrix_columns, width), by_columns(a.rows(), width), {.beta = 1});
    }
}

TEST_CASE("a range of the row offsets is a matrix of those rows", "[algo]") {
    const Device device = GENERATE(every_device());
    HostCsr a(SegmentShape("", Counts(3000, 7)).offsets);
    a.offsets = Counts(a.offsets.begin() + 1000, a.offsets.end() - 1000);
    a.columns[a.offsets.front() - 1] = a.columns[a.offsets.back()] = ~0U;
    check_spmv<std::uint32_t>(device, a, {}, 0);
    check_spmm(device, a, by_rows(matrix_columns, 4), by_rows(a.rows(), 4), {});
}

TEST_CASE("a matrix with no columns only scales the output", "[algo]") {
    const Device device = GENERATE(every_device());
    const auto none = must(device.alloc<float>(0));
    const algo::CsrMatrix<> a{2, 0, must(device.alloc<std::uint32_t>(3)), must(device.alloc<std::uint32_t>(0)), none};
    const auto y = must(device.upload(std::vector{1.F, 2.F}));
    must(algo::spmv(device.stream(), a, none, y, {.beta = 2}));
    must(algo::spmm(device.stream(), a, must(algo::matrix(none, by_rows(0, 1))), must(algo::matrix(y, by_rows(2, 1))),
                    {.beta = 3}));
    CHECK(must(y.read()) == std::vector{6.F, 12.F});
}

TEST_CASE("recorded sparse products are accurate, and give the same bits at each replay", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    HostCsr host(SegmentShape("", skewed_lengths(503, is_checker(device) ? 5000 : 500'000)).offsets);
    host.values = random_values<float>(host.values.size(), 2);
    const algo::CsrMatrix<> a = host.on(device);
    for (const std::uint32_t width : {1U, 4U}) {
        const MatrixLayout b_layout = by_rows(matrix_columns, width);
        const MatrixLayout c_layout = by_rows(a.rows, width);
        const std::vector<float> dense = random_values<float>(matrix_columns * width, 3);
        const std::vector<float> old = old_output(c_layout, {});
        const auto b = must(device.upload(dense));
        const auto c = must(device.upload(old));
        const Recording recording = must(stream.record([&] {
            return width == 1 ? algo::spmv(stream, a, b, c)
                              : algo::spmm(stream, a, must(algo::matrix(b, b_layout)), must(algo::matrix(c, c_layout)));
        }));
        must(recording.replay());
        const std::vector<float> first = must(c.read());
        CHECK(worst_error(first, host.times(dense, b_layout, old, c_layout, {})) < 2e-5);
        must(stream.write(c, old));
        must(recording.replay());
        CHECK(must(c.read()) == first);
    }
}

TEST_CASE("a malformed sparse matrix is a fault, and the device works on", "[algo]") {
    const Device device = GENERATE(every_device());
    const HostCsr sound(SegmentShape("", Counts(2000, 5)).offsets);
    const auto x = must(device.alloc<float>(matrix_columns));
    const auto y = must(device.alloc<float>(sound.rows()));
    const auto check_fault = [&](const HostCsr& host, const char* cause) {
        const algo::CsrMatrix<> a = host.on(device);
        must(algo::spmv(device.stream(), a, x, y));
        CHECK(error_of(device.wait()).message().contains(cause));
        must(algo::spmm(device.stream(), a, must(algo::matrix(x, by_rows(a.columns, 1))),
                        must(algo::matrix(y, by_rows(a.rows, 1)))));
        CHECK(error_of(device.wait()).message().contains(cause));
    };
    for (const Counts& offsets : malformed_offsets()) {
        HostCsr a = sound;
        a.offsets = offsets;
        check_fault(a, "an offset is below the one before it, or beyond the entries");
    }
    for (const std::uint32_t column : {matrix_columns, ~0U}) {
        HostCsr a = sound;
        a.columns[4321] = column;
        check_fault(a, "a column index of the sparse matrix is out of range");
    }
    check_spmv<std::uint32_t>(device, sound, {}, 0);
}

TEST_CASE("the sparse products refuse wrong shapes and outputs that overlap", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const algo::CsrMatrix<> a = HostCsr({0, 1, 2, 3}).on(device);
    const auto floats = [&](std::size_t count) { return must(device.alloc<float>(count)); };
    const auto dense = [&](const MatrixLayout& layout) { return must(algo::matrix(floats(2000), layout)); };
    const auto refuses = [](const Result<void>& result, const char* words) {
        INFO(error_of(result).message());
        CHECK(error_of(result).message().contains(words));
    };
    const auto x = floats(matrix_columns);
    refuses(algo::spmv(stream, a, floats(5), floats(3)), "spmv: a is 3x211 and x has 5 elements");
    refuses(algo::spmv(stream, a, x, floats(4)), "spmv: a is 3x211 and y has 4 elements");
    refuses(algo::spmv(stream, a, x, must(x.slice(1, 3))), "y overlaps x");
    refuses(algo::spmv(stream, a, x, a.values), "y overlaps values");
    refuses(
        algo::spmv(stream, algo::CsrMatrix<>{4, a.columns, a.row_offsets, a.column_indices, a.values}, x, floats(4)),
        "a is 4x211 and row_offsets has 4 elements");
    refuses(
        algo::spmv(stream, algo::CsrMatrix<>{3, a.columns, a.row_offsets, a.column_indices, floats(2)}, x, floats(3)),
        "column_indices has 3 elements and values has 2 elements");
    refuses(
        algo::spmv(stream, algo::CsrMatrix<>{3, 0, a.row_offsets, a.column_indices, a.values}, floats(0), floats(3)),
        "no columns has no entries");

    const auto b = dense(by_rows(matrix_columns, 2));
    refuses(algo::spmm(stream, a, dense(by_rows(5, 2)), dense(by_rows(3, 2))), "spmm: a is 3x211 and b is 5x2");
    refuses(algo::spmm(stream, a, b, dense(by_rows(3, 4))), "the product is 3x2 and c is 3x4");
    refuses(algo::spmm(stream, a, b, dense({3, 2, 2, 1, 2, 6})), "each must be one matrix");
    refuses(algo::spmm(stream, a, b, dense({3, 2, 1, 1})), "c's strides");
    refuses(algo::spmm(stream, a, b, must(algo::matrix(b.elements(), by_rows(3, 2)))), "c overlaps b");
}

TEST_CASE("the sparse products take operands beyond 4 GiB", "[algo][huge]") {
    const Device device = GENERATE(every_device());
    constexpr std::uint32_t entries = (1U << 30) + 1000;
    if (!holds_huge_buffers(device, std::size_t{4} * entries)) SKIP("the device holds no buffer beyond 4 GiB");
    const Stream stream = device.stream();
    // All is zero but the last three entries, and the last element of x.
    const algo::CsrMatrix<> a{2, entries, must(device.upload(Counts{0, entries - 2, entries})),
                              must(device.alloc<std::uint32_t>(entries)), must(device.alloc<float>(entries))};
    const auto x = must(device.alloc<float>(entries));
    must(stream.write(must(a.column_indices.slice(entries - 3, 3)), Counts(3, entries - 1)));
    must(stream.write(must(a.values.slice(entries - 3, 3)), std::vector{1.F, 2.F, 3.F}));
    must(stream.write(must(x.slice(entries - 1, 1)), std::vector{7.F}));
    const auto y = must(device.upload(std::vector{poison, poison}));
    must(algo::spmv(stream, a, x, y));
    CHECK(must(y.read()) == std::vector{7.F, 35.F});
    must(algo::spmm(stream, a, must(algo::matrix(x, by_rows(entries, 1))), must(algo::matrix(y, by_rows(2, 1))),
                    {.beta = 1}));
    CHECK(must(y.read()) == std::vector{14.F, 70.F});
}

}  // namespace
}  // namespace lanewise::test
