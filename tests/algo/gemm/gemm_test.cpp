#include <lanewise/algo/gemm.hpp>

#include "algo/gemm/matrices.hpp"

namespace lanewise::test {
namespace {

template <class Factor, class Result, bool Tf32 = false>
struct Types {
    using T = Factor;
    using Out = Result;
    static constexpr bool allows_tf32 = Tf32;
};

struct Product {
    std::uint32_t rows, columns, inner;
    Storage a = {}, b = {}, c = {};
    std::uint32_t batches = 1;
    bool shares_b = false;
    float alpha = 1;
    float beta = 0;
};

template <class Of>
void compare(const Device& device, const Product& product) {
    using Out = Of::Out;
    Mirrored<typename Of::T> a(device, {product.batches, product.rows, product.inner}, product.a, 1);
    Mirrored<typename Of::T> b(device, {product.shares_b ? 1 : product.batches, product.inner, product.columns},
                               product.b, 2);
    Mirrored<Out> c(device, {product.batches, product.rows, product.columns}, product.c, 3);
    c.for_each([&](double& element, std::uint32_t batch, std::uint32_t row, std::uint32_t column) {
        element = product.alpha * product_at(a, b, batch, row, column) + product.beta * element;
        if (std::is_integral_v<Out>) element = static_cast<std::int32_t>(static_cast<std::int64_t>(element));
    });
    const algo::GemmOptions options{product.alpha, product.beta, Of::allows_tf32};
    const Stream stream = device.stream();
    must(must(stream.record([&] { return algo::gemm(stream, a.matrix, b.matrix, c.matrix, options); })).replay());
    CHECK(worst_error(got(c.buffer), c.values) <= (std::is_integral_v<Out> ? 0
                                                   : Of::allows_tf32       ? 0x1p-9
                                                                           : tolerance<Out>));
}

constexpr Storage columns{.by_columns = true};

#define EVERY_TYPE                                                                                 \
    (Types<float, float>), (Types<float, float, true>), (Types<half, half>), (Types<half, float>), \
        (Types<bfloat16, bfloat16>), (Types<bfloat16, float>), (Types<std::int8_t, std::int32_t>)

TEMPLATE_TEST_CASE("gemm matches its definition, and leaves the gaps alone", "[gemm]", EVERY_TYPE) {
    const Device device = GENERATE(every_device());
    const Product products[] = {
        {0, 3, 5},
        {3, 0, 5},
        {.rows = 3, .columns = 5, .inner = 0, .beta = 2},
        {.rows = 3, .columns = 5, .inner = 2, .batches = 0},
        {1, 1, 1},
        {.rows = 7,
         .columns = 11,
         .inner = 13,
         .a = {true, 3, 1},
         .b = {false, 1, 0, 2},
         .c = {true, 2, 1},
         .batches = 2,
         .alpha = 3,
         .beta = -1},
        {16, 32, 144, columns, columns},
        // The rest are too large for `check`.
        {127, 129, 65},
        {128, 128, 64, {}, columns},
        {.rows = 129, .columns = 255, .inner = 63, .a = columns, .c = {false, 1}, .beta = 1},
        {.rows = 64,
         .columns = 64,
         .inner = 128,
         .a = {false, 16},
         .b = {true, 16},
         .c = {false, 8},
         .batches = 3,
         .shares_b = true},
        {.rows = 193, .columns = 257, .inner = 257, .a = columns, .b = columns, .c = columns, .alpha = -2},
        {.rows = 17, .columns = 31, .inner = 10'007, .batches = 2, .alpha = 2, .beta = 3},
        {1, 521, 300},
        {521, 1, 300},
    };
    for (std::size_t i = 0; i < (is_checker(device) ? 7 : std::size(products)); ++i) {
        CAPTURE(i);
        compare<TestType>(device, products[i]);
    }
}

TEMPLATE_TEST_CASE("gemm fills a GPU with its largest blocks", "[gemm]", EVERY_TYPE) {
    const Device device = GENERATE(every_device());
    if (device.info().is_software) SKIP("only a GPU has the largest blocks");
    const std::uint32_t batches = device.info().compute_units / 2;
    compare<TestType>(device, {.rows = 255, .columns = 504, .inner = 17, .a = columns, .batches = batches, .beta = 1});
    compare<TestType>(device, {.rows = 65, .columns = 249, .inner = 144, .b = columns, .batches = 2 * batches});
}

TEST_CASE("gemm gives the same bits each time, and reads no c without beta", "[gemm]") {
    const Device device = GENERATE(every_device());
    const std::uint32_t inner = is_checker(device) ? 300 : 100'003;
    const Mirrored<float> a(device, {1, 9, inner}, {}, 1);
    const auto run = [&] {
        const auto c = put<float>(device, poison(81), Extent{9, 9});
        must(algo::gemm(device.stream(), a.matrix, a.matrix.transposed(), c));
        return got(c);
    };
    const Values first = run();
    CHECK(run() == first);
}

TEST_CASE("gemm refuses bad arguments", "[gemm]") {
    const Device device = GENERATE(every_device());
    const auto of = [&](Extent<3> extent) { return Mirrored<float>(device, extent, {}, 1).matrix; };
    const auto refusal = [&](const auto& a, const auto& b, const auto& c, algo::GemmOptions options = {}) {
        return std::string(error_of(algo::gemm(device.stream(), a, b, c, options)).message());
    };
    const auto square = of({1, 4, 4});
    CHECK(refusal(of({1, 3, 4}), of({1, 5, 6}), of({1, 3, 6})) ==
          "gemm: a is 3x4 and b is 5x6, but a's columns must be as many as b's rows");
    CHECK(refusal(square, square, of({1, 3, 4})).contains("a is 4x4 and c is 3x4"));
    CHECK(refusal(square, square, of({1, 4, 3})).contains("b is 4x4 and c is 4x3"));
    CHECK(refusal(of({2, 4, 4}), square, of({3, 4, 4})).contains("a is 2x4x4 and c is 3x4x4"));
    CHECK(refusal(square, of({1, 4, 4}), square).contains("overlaps"));
    CHECK(refusal(square, square, must(algo::matrix(of({1, 4, 4}).elements(), {4, 4, 2})))
              .contains("two of its elements"));
    const auto bytes = Mirrored<std::int8_t>(device, {1, 4, 4}, {}, 1).matrix;
    CHECK(refusal(bytes, bytes, Mirrored<std::int32_t>(device, {1, 4, 4}, {}, 1).matrix, {.alpha = 0.5F})
              .contains("whole"));
    CHECK_FALSE(algo::matrix(square.elements(), {4, 4, 5}));
}

TEMPLATE_TEST_CASE("gemm reaches beyond 4 GiB", "[gemm][huge]", float, bfloat16) {
    using T = TestType;
    const Device device = GENERATE(every_device());
    skip_unless_huge_fits(device);
    Mirrored<T> last(device, {1, 3, 256}, {}, 1);
    Mirrored<T> b(device, {1, 256, 256}, {}, 2);
    const Extent extent{huge_count * 2 / sizeof(T) / last.values.size() * 3, 256};
    const auto a = must(algo::matrix(repeated<T>(device, last.values, extent.count()), extent));
    const auto c = must(algo::matrix(must(device.alloc<T>(extent.count())), extent));
    must(algo::gemm(device.stream(), a, b.matrix, c));
    Values expected;
    for (std::uint32_t i = 0; i < 3 * 256; ++i) expected.push_back(product_at(last, b, 0, i / 256, i % 256));
    CHECK(worst_error(last_of(c.elements(), expected.size()), expected) <= tolerance<T>);
}

}  // namespace
}  // namespace lanewise::test
