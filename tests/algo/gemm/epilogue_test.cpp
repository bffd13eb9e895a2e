#include <lanewise/algo/fused_gemm.hpp>

#include "algo/gemm/matrices.hpp"

namespace lanewise::test {
namespace {

TEMPLATE_TEST_CASE("an epilogue gets each sum, its place and its arguments", "[gemm]", float, std::int8_t) {
    using T = TestType;
    const Device device = GENERATE(every_device());
    const auto epilogue = [step = 0.5F](SumOf<T> sum, algo::MatrixIndex at, Slice<const float> bias, float floor) {
        const float value =
            static_cast<float>(sum) + bias[at.column] + step * static_cast<float>(at.row + 7 * at.batch);
        return value < floor ? floor : value;
    };
    // A batch, rows, columns and the inner size. A long one is split, and a GPU gives many blocks its largest kernel.
    std::vector<Extent<4>> shapes{{2, 5, 3, 0}, {2, 19, 7, 40}};
    if (!is_checker(device)) shapes.insert(shapes.end(), {{1, 130, 136, 70}, {2, 9, 8, 9000}});
    if (!device.info().is_software) shapes.emplace_back(device.info().compute_units, 120, 248, 16);
    for (const Extent<4> shape : shapes) {
        CAPTURE(shape[3]);
        Mirrored<T> a(device, {shape[0], shape[1], shape[3]}, {}, 1);
        Mirrored<T> b(device, {1, shape[3], shape[2]}, {.by_columns = true}, 2);
        Mirrored<bfloat16> c(device, {shape[0], shape[1], shape[2]}, {.gap = 8}, 3);
        const Values bias = draw<float>(shape[2], 4, 20);
        must(algo::gemm(device.stream(), a.matrix, b.matrix, c.matrix, {.alpha = 2}, epilogue, put<float>(device, bias),
                        -1.F));
        c.for_each([&](double& element, std::uint32_t batch, std::uint32_t row, std::uint32_t column) {
            element = std::max(2 * product_at(a, b, batch, row, column) + bias[column] + 0.5 * (row + 7 * batch), -1.0);
        });
        CHECK(worst_error(got(c.buffer), c.values) <= tolerance<bfloat16>);
    }

    const Mirrored<T> a(device, {1, 2, 2}, {}, 1);
    const Mirrored<bfloat16> c(device, {1, 2, 2}, {}, 1);
    const auto inside_c = must(c.buffer.as<float>());
    const Error refusal =
        error_of(algo::gemm(device.stream(), a.matrix, a.matrix, c.matrix, {}, epilogue, inside_c, 0.F));
    CHECK(std::string(refusal.message()).contains("an argument of the epilogue"));
}

}  // namespace
}  // namespace lanewise::test
