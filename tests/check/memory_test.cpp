#include "check/report.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <array>
#include <cmath>
#include <cstring>
#include <utility>

namespace lanewise::test {
namespace {

constexpr char source[] = {
#embed __FILE__
    , 0};

constexpr std::array<Word, 4> table{1, 2, 3, 4};

}  // namespace

TEST_CASE("an unchecked access outside its view is reported and left out, however far it is", "[check]") {
    const Device device = checker();
    const Buffer<Word> words = must(device.upload(Words(12, 7)));
    const std::int64_t at = GENERATE(as<std::int64_t>{}, -1, 4, std::int64_t{1} << 40, -(std::int64_t{1} << 45));
    const auto stray = [=](Index, Slice<Word> x) {
        x.unchecked().data()[at] = 1;   // <store>
        x[1] = x.unchecked()[at + at];  // <load>
    };
    must(device.launch(1, stray, must(words.slice(4, 4))));
    const std::string place = "writes element " + std::to_string(at) + " of argument 1, which has 4";
    expect_report(device.wait(), source, {"store", "load"}, {"out of range", "index 0 ", place});
    CHECK(must(words.read()) == Words{7, 7, 7, 7, 7, 0, 7, 7, 7, 7, 7, 7});
}

TEST_CASE("a pointer is judged against the view that it came from, even where it lands in another", "[check]") {
    const Device device = checker();
    const Buffer<Word> words = must(device.alloc<Word>(8));
    const auto walk = [](Index i, Slice<Word> first, Slice<Word> second, Word count) {
        Word* at = i == 0 ? first.unchecked().data() : second.unchecked().data();
        for (Word* end = at + count; at != end; ++at) *at = 1;  // <walk>
    };
    must(device.launch(2, walk, must(words.slice(0, 4)), must(words.slice(4, 4)), 4U));
    CHECK(must(words.read()) == Words(8, 1));
    must(device.launch(1, walk, must(words.slice(0, 4)), must(words.slice(4, 4)), 5U));
    expect_report(device.wait(), source, {"walk"}, {"element 4 of argument 1"});
}

TEST_CASE("shared arrays, local arrays, constants and captures have bounds too", "[check]") {
    const std::array<Word, 4> captured{5, 6, 7, 8};
    const auto read_at = [&](Word at) {
        return run(Groups<1>{1}, 4, [at, captured](Group<1> group, Slice<Word> out) {
            const auto tile = group.shared<Word, 4>().unchecked();
            Word own[4] = {};
            tile[at] = 2;  // <shared>
            own[at] = 3;   // <local>
            out[0] = own[at % 4] + (at < 4 ? tile[at] : 0);
            out[1] = table.data()[at];               // <constant>
            out[2] = captured.data()[at * at * at];  // <capture>
        });
    };
    CHECK(clean(read_at(1)) == Words{5, 2, 6, 0});
    expect_report(
        read_at(4).outcome, source, {"shared", "local", "constant", "capture"},
        {"bytes 16 to 19 of a shared array of 16 bytes", "a local array of 16 bytes", "a constant of 16 bytes"});
}

TEST_CASE("a pointer kept in memory must still lead into something of the kernel's", "[check]") {
    const auto store_at = [](Word at) {
        return run(1, 8, [=](Index i, Slice<Word> x) {
            Word* rows[2] = {x.unchecked().data(), x.unchecked().data() + 4};
            rows[1 - i][at] = 1;  // <through memory>
        });
    };
    CHECK(clean(store_at(3))[7] == 1);
    expect_report(store_at(4).outcome, source, {"through memory"}, {"no view or array"});
}

TEST_CASE("copies, fills, atomics and the maths library stay in range", "[check]") {
    const Run result = run(1, 4, [huge = std::size_t{1} << 40](Index i, Slice<Word> x) {
        Word* words = x.unchecked().data();
        std::memset(words, 1, huge);                                     // <fill>
        std::memmove(words, words + 1, 16 + i);                          // <copy>
        atomic_add(words[4 + i], 1);                                     // <atomic>
        std::frexp(float(huge), reinterpret_cast<int*>(words) + 4 + i);  // <frexp>
    });
    expect_report(result.outcome, source, {"fill", "copy", "atomic", "frexp"}, {"out of range"});
    CHECK(result.words == Words(4, 0));
}

TEST_CASE("a write through a view that is read-only is reported and left out", "[check]") {
    const Run result = run(1, 1, [](Index, Slice<const Word> x) {
        const_cast<Word&>(x[0]) = 1;  // <cast>
    });
    expect_report(result.outcome, source, {"cast"}, {"read-only"});
    CHECK(result.words[0] == 0);
}

TEST_CASE("a wide access must be aligned", "[check]") {
    const auto store_at = [](Word at) {
        return run(1, 12, [=](Index, Slice<Word> x) {
            auto* wide = reinterpret_cast<Vec<Word, 4>*>(x.unchecked().data() + at);
            *wide = {1, 2, 3, 4};  // <wide>
        });
    };
    CHECK(clean(store_at(4))[7] == 4);
    expect_report(store_at(1).outcome, source, {"wide"}, {"not aligned to 16 bytes"});
}

TEST_CASE("shared memory must be written before it is read, in each group", "[check]") {
    const Run result = run(Groups<32>{2}, 64, [](Group<32> group, Slice<Word> out) {
        const auto tile = group.shared<Word, 32>();
        if (group.global_id() < 60) tile[group.local_id()] = 1;
        group.barrier();
        out[group.global_id()] = tile[31 - group.local_id()];  // <unwritten>
    });
    expect_report(result.outcome, source, {"unwritten"},
                  {"before any thread has written", "thread 0 of group 1 reads bytes 124 to 127"});

    const Run counted = run(Groups<32>{1}, 1, [](Group<32> group, Slice<Word>) {
        atomic_add(group.shared<Word, 1>()[0], 1);  // <never zeroed>
    });
    expect_report(counted.outcome, source, {"never zeroed"}, {"before any thread has written"});
}

TEST_CASE("padding and the neighbours of a bit-field need not be written", "[check]") {
    struct Small {
        std::uint8_t tag;
        std::uint16_t value;
    };
    struct Large {
        Word tag;
        std::uint64_t value;
    };
    struct Fields {
        Word low : 4, high : 4;
    };
    const Run result = run(Groups<1>{1}, 12, [](Group<1> group, Slice<Word> out) {
        const auto small = group.shared<Small, 1>();
        const auto large = group.shared<Large, 1>();
        const auto fields = group.shared<Fields, 1>();
        small[0].tag = 1;
        small[0].value = 2;
        large[0].tag = 3;
        large[0].value = 4;
        fields[0].low = 5;
        group.barrier();
        out.as<Large>()[0] = large[0];
        Large changed = large[0];
        changed.tag += 1;
        changed.value += 1;
        out.as<Large>()[1] = changed;
        out.as<Small>()[8] = small[0];
        out[9] = group.uniform(small[0]).value + fields[0].low;
    });
    CHECK(clean(result)[4] == 4);
    CHECK(clean(result)[9] == 7);
}

TEST_CASE("a thread that gets to std::unreachable ends with a fault", "[check]") {
    const Run result = run(4, 4, [](Index i, Disjoint<Word> x) {
        switch (i) {
            case 0: x[i] = 7; break;
            case 1: x[i] += 9; break;
            case 2: x[i] *= 3; break;
            default: std::unreachable();
        }
    });
    expect_error(result.outcome, ErrorKind::kernel_fault, {"declared unreachable"});
}

}  // namespace lanewise::test
