// Launches and views with several dimensions, and a thread's own chunk or tile.

#include "device/run_kernel.hpp"
#include "runtime/expect_error.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace lanewise::test {
namespace {

using Matrix = View<const Word, 2>;

Words counting(std::size_t count) {
    return tabulate(count, [](Word i) { return i; });
}

template <std::size_t Rank>
ShapedBuffer<Word, Rank> upload_shaped(const Device& device, const Words& values, Extent<Rank> extent) {
    return must(shaped(must(device.upload(values)), extent));
}

void expect_fault(const Device& device, std::string_view what, std::uint32_t line) {
    expect_error(device.wait(), ErrorKind::kernel_fault, {what, "shapes_test.cpp:" + std::to_string(line)});
}

TEST_CASE("a divisor that the host prepared divides every number exactly", "[shapes]") {
    std::mt19937 random(1);
    const auto any_width = [&] { return static_cast<Word>(random() >> random() % 32); };
    Words divisors{1, 2, 3, 7, 641, 0x7FFF'FFFF, 0x8000'0000, 0x8000'0001, 0xFFFF'FFFF};
    while (divisors.size() < 3000) divisors.push_back(std::max(any_width(), 1U));
    Words wrong;
    for (const Word value : divisors) {
        const detail::Divisor divisor(value);
        const Word last_multiple = UINT32_MAX / value * value;
        for (const Word number : {0U, value - 1, value, last_multiple - 1, last_multiple, UINT32_MAX, any_width()}) {
            if (divisor.divide(number) != number / value) wrong.push_back(value);
        }
    }
    CHECK(wrong.empty());
}

TEST_CASE("a launch over an extent runs each point once, in the order of a C array", "[shapes]") {
    const Device device = GENERATE(every_device());
    for (const Extent extent : {Extent{1, 1, 1}, Extent{3, 5, 7}, Extent{2, 1, 1025}, Extent{70, 33, 1}}) {
        const auto out = must(device.alloc<Word>(extent.count() + 1));
        const auto visit = [](Point<3> at, Disjoint<Word> own) {
            const auto [z, y, x] = at;
            own[at] += 1 + z * 1'000'000 + y * 10'000 + x;
            own[at.index()] += at.index() * 0x100'0000;
        };
        must(device.launch(extent, visit, out));
        Words expected;
        for (Word z = 0; z < extent[0]; ++z) {
            for (Word y = 0; y < extent[1]; ++y) {
                for (Word x = 0; x < extent[2]; ++x) {
                    expected.push_back(1 + z * 1'000'000 + y * 10'000 + x + expected.size() * 0x100'0000);
                }
            }
        }
        expected.push_back(0);
        CHECK(must(out.read()) == expected);

        must(device.launch(Extent{4, 0, 9}, visit, out));
        expect_error(device.launch(Extent{1 << 16, 1 << 16, 1}, visit, out), ErrorKind::invalid_argument, {"too many"});
        expect_error(device.launch(Extent{2, -1, 2}, visit, out), ErrorKind::invalid_argument, {"too many"});
        expect_error(device.launch(Extent{99, 99, 99}, visit, out), ErrorKind::invalid_argument, {"Disjoint"});
        CHECK(must(out.read()) == expected);
    }
}

TEST_CASE("a stencil reads a block of one matrix and writes a block of another", "[shapes]") {
    const Device device = GENERATE(every_device());
    const Words values = random_words(std::size_t{20} * 31);
    const auto from = must(upload_shaped(device, values, Extent{20, 31}).block({2, 3}, {17, 25}));
    const auto whole = upload_shaped(device, Words(std::size_t{19} * 40, 7), Extent{19, 40});
    const auto to = must(whole.block({1, 9}, {17, 25}));
    const auto add_neighbours = [](Point<2> at, Matrix in, Disjoint<Word> out) {
        const auto [y, x] = at;
        out[at] = in[at] + (in.contains(y - 1, x) ? in[y - 1, x] : 0) + (in.contains(y, x + 1) ? in[y, x + 1] : 0);
    };
    must(device.launch(to.extent(), add_neighbours, from, to));

    Words expected(std::size_t{19} * 40, 7);
    for (std::size_t y = 0; y < 17; ++y) {
        for (std::size_t x = 0; x < 25; ++x) {
            const std::size_t at = (y + 2) * 31 + x + 3;
            expected[(y + 1) * 40 + x + 9] = values[at] + (y > 0 ? values[at - 31] : 0) + (x < 24 ? values[at + 1] : 0);
        }
    }
    CHECK(must(whole.elements().read()) == expected);

    expect_error(device.launch(Extent{25, 17}, add_neighbours, from, to), ErrorKind::invalid_argument,
                 {"argument 2", "17 x 25 elements", "25 x 17"});
    const auto [upper, lower] = std::array{must(whole.block({0, 0}, {9, 40})), must(whole.block({9, 0}, {9, 40}))};
    must(device.launch(lower.extent(), add_neighbours, upper, lower));
    expect_error(device.launch(Extent{2, 2}, add_neighbours, to, upper), ErrorKind::invalid_argument, {"overlaps"});
}

TEST_CASE("a shape or a block that does not fit its buffer is refused", "[shapes]") {
    const Device device = GENERATE(every_device());
    const auto buffer = must(device.alloc<Word>(12));
    constexpr auto invalid = ErrorKind::invalid_argument;
    expect_error(shaped(buffer, Extent{3, 5}), invalid, {"3 x 5", "12 elements"});
    expect_error(shaped(buffer, Extent{-3, -4}), invalid, {"-3 x -4"});
    expect_error(shaped(buffer, Extent{1ULL << 32, 1ULL << 32}), invalid, {"2^32"});
    expect_error(shaped(buffer, Extent{2, 1 << 16, 1 << 16}), invalid, {"2 x 65536 x 65536"});
    const auto matrix = must(shaped(buffer, Extent{3, 4}));
    expect_error(matrix.block({1, 1}, {2, 4}), invalid, {"2 x 4", "[1, 1]", "3 x 4"});
    expect_error(matrix.block({-1, 0}, {2, 2}), invalid, {"[-1, 0]"});
    CHECK(must(matrix.block({3, 4}, {0, 0})).elements().size() == 0);
    expect_error(chunks(buffer, 0), invalid, {"chunks", "at least one"});
    expect_error(tiles(matrix, {2, 0}), invalid, {"tiles", "2 x 0"});
}

TEST_CASE("each index of a view is checked on its own", "[shapes]") {
    const Device device = GENERATE(every_device());
    const auto matrix = upload_shaped(device, counting(12), Extent{3, 4});
    const auto seen = must(device.alloc<Word>(1));
    constexpr std::uint32_t line = __LINE__ + 2;
    const auto touch = [](Index i, View<Word, 2> m, Disjoint<Word> out, std::int64_t y, std::int64_t x) {
        out[i] = 100 + m[y, x]++;
    };
    for (const auto [y, x] : {std::array<std::int64_t, 2>{0, 4}, {3, 0}, {1, -1}, {-1, 5}, {1LL << 32, 1}}) {
        CAPTURE(y, x);
        must(device.launch(1, touch, matrix, seen, y, x));
        expect_fault(device, "an index is out of range", line);
        CHECK(must(seen.read()) == Words{100});
    }
    CHECK(must(matrix.elements().read()) == counting(12));
}

TEST_CASE("rows, columns, blocks and transposes reach the right elements", "[shapes]") {
    const Device device = GENERATE(every_device());
    const auto out = must(device.alloc<Word>(6));
    const auto probe = [](Index /*only*/, View<const Word, 3> volume, Output results) {
        const Matrix plane = volume.row(1);
        const auto row = plane.row(2);
        results[0] = std::accumulate(row.begin(), row.end(), 0U);
        for (const Word value : plane.column(3)) results[1] += value;
        results[2] = plane.transposed()[4, 1];
        results[3] = plane.block({1, 2}, {2, 3}).transposed().row(2)[1];
        results[4] = volume.column(4)[1, 2];
        results[5] = volume.transposed().extent(0) * 10 + volume.column(0).extent(1);
    };
    must(device.launch(1, probe, upload_shaped(device, counting(30), Extent{2, 3, 5}), out));
    CHECK(must(out.read()) == Words{25 + 26 + 27 + 28 + 29, 18 + 23 + 28, 24, 29, 29, 53});
}

TEST_CASE("a part that does not fit is one fault, reads as zeros and takes no store", "[shapes]") {
    const Device device = GENERATE(every_device());
    const auto matrix = upload_shaped(device, counting(12), Extent{3, 4});
    const auto sum = must(device.alloc<Word>(1));
    constexpr std::uint32_t line = __LINE__ + 2;
    const auto clear = [](Index i, View<Word, 2> m, Disjoint<Word> out, int top, int left, int which) {
        const auto block = m.block({top, left}, {2, 2});
        const auto row = block.row(which);
        out[i] = 100;
        for (Word& value : row) out[i] += std::exchange(value, 0);
    };
    for (const auto [top, left] : {std::array{2, 0}, {0, 3}, {-1, 0}, {0, -2}}) {
        must(device.launch(1, clear, matrix, sum, top, left, 0));
        expect_fault(device, "a block is out of range", line);
        CHECK(must(sum.read()) == Words{100});
    }
    must(device.launch(1, clear, matrix, sum, 0, 0, 2));
    expect_fault(device, "a row is out of range", line + 1);
    CHECK(must(matrix.elements().read()) == counting(12));
    must(device.launch(1, clear, matrix, sum, 1, 2, 1));
    CHECK(must(sum.read()) == Words{121});
}

TEST_CASE("a group shapes its shared memory to transpose a tile", "[shapes]") {
    const Device device = GENERATE(every_device());
    const auto in = upload_shaped(device, counting(std::size_t{8} * 24), Extent{8, 24});
    const auto out = must(shaped(must(device.alloc<Word>(std::size_t{24} * 8)), Extent{24, 8}));
    constexpr std::uint32_t line = __LINE__ + 2;
    const auto transpose = [](Group<64> group, Matrix from, View<Word, 2> to, Word padded) {
        const auto tile = shaped(group.shared<Word, 72>(), Extent{8, padded});
        const Word y = group.local_id() / 8;
        const Word x = group.local_id() % 8;
        tile[y, x] = from.block({0, group.id() * 8}, {8, 8})[y, x];
        group.barrier();
        to.block({group.id() * 8, 0}, {8, 8})[y, x] = tile[x, y];
    };
    must(device.launch(Groups<64>{3}, transpose, in, out, 9U));
    CHECK(must(out.elements().read()) == tabulate(192, [](Word i) { return i % 8 * 24 + i / 8; }));
    must(device.launch(Groups<64>{3}, transpose, in, out, 10U));
    expect_fault(device, "too short", line);
}

TEST_CASE("a thread has its own chunk, even of bytes that share a word, and no other", "[shapes]") {
    const Device device = GENERATE(every_device());
    using Byte = std::uint8_t;
    constexpr std::uint32_t line = __LINE__ + 2;
    const auto fill = [](Index i, Disjoint<Slice<Byte>> out, Word beyond) {
        for (Word k = 0; k < out[i].size() + beyond; ++k) out[i][k] = static_cast<Byte>(i * 7 + k + out.size());
    };
    for (const Word length : {1, 3, 8, 5000}) {
        CAPTURE(length);
        const auto bytes = must(device.alloc<Byte>(4001));
        const auto parts = must(chunks(bytes, length));
        const Word count = (4001 + length - 1) / length;
        const auto expected = tabulate(4001, [&](Word i) { return Byte(i / length * 7 + i % length + count); });
        must(device.launch(count, fill, parts, 1U));
        expect_fault(device, "an index is out of range", line);
        CHECK(must(bytes.read()) == expected);
        expect_error(device.launch(count + 1, fill, parts, 0U), ErrorKind::invalid_argument,
                     {std::to_string(count) + " chunks"});
    }
}

TEST_CASE("a thread has its own tile, cut short at the edges", "[shapes]") {
    const Device device = GENERATE(every_device());
    const auto whole = upload_shaped(device, Words(std::size_t{12} * 20), Extent{12, 20});
    const auto parts = must(tiles(must(whole.block({1, 2}, {10, 17})), {4, 3}));
    REQUIRE(parts.owners() == Extent{3, 6});
    const auto sign = [](Point<2> at, Disjoint<View<Word, 2>> out) {
        const View<Word, 2> tile = out[at];
        for (Word y = 0; y < tile.extent(0); ++y) {
            for (Word x = 0; x < tile.extent(1); ++x) tile[y, x] += 1 + at.index() * 100 + y * 10 + x;
        }
    };
    must(device.launch(parts.owners(), sign, parts));
    CHECK(must(whole.elements().read()) == tabulate(240, [](Word i) {
              const Word y = i / 20 - 1;
              const Word x = i % 20 - 2;
              return y < 10 && x < 17 ? 1 + (y / 4 * 6 + x / 3) * 100 + y % 4 * 10 + x % 3 : 0;
          }));
    expect_error(device.launch(Extent{4, 4}, sign, parts), ErrorKind::invalid_argument, {"3 x 6 tiles", "4 x 4"});
}

}  // namespace
}  // namespace lanewise::test
