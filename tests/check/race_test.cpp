#include "check/report.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cstring>
#include <random>

namespace lanewise::test {
namespace {

constexpr char source[] = {
#embed __FILE__
    , 0};

void bump(Word& counter) {
    ++counter;  // <helper>
}

struct Step {
    enum Kind : Word { read, write, add, subgroup_barrier, barrier } kind;
    Word thread;
    Word offset;
    Word bytes;
};

/// Compares every pair of accesses, in groups of 64 threads.
bool has_race(const std::vector<Step>& steps) {
    for (std::size_t first = 0; first < steps.size(); ++first) {
        const Step& a = steps[first];
        Word ordered_span = 1;
        for (std::size_t second = first + 1; second < steps.size() && a.kind <= Step::add; ++second) {
            const Step& b = steps[second];
            if (b.kind > Step::add) {
                ordered_span = std::max(ordered_span, b.kind == Step::barrier ? 64U : 32U);
                continue;
            }
            const bool overlap = a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
            const bool conflict = a.kind != b.kind || a.kind == Step::write;
            if (overlap && conflict && a.thread / ordered_span != b.thread / ordered_span) return true;
        }
    }
    return false;
}

void follow(Group<64> group, Slice<const Step> steps, Slice<Word> words, Slice<Word> sums) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(words.unchecked().data());
    for (const Step step : steps) {
        if (step.kind == Step::barrier) group.barrier();
        if (step.kind == Step::subgroup_barrier) group.subgroup().barrier();
        if (step.thread != group.global_id()) continue;
        if (step.kind == Step::read) std::memcpy(&sums[2 * step.thread], bytes + step.offset, step.bytes);
        if (step.kind == Step::write) std::memset(bytes + step.offset, 1, step.bytes);
        if (step.kind == Step::add) atomic_add(words[step.offset / 4], 1);
    }
}

}  // namespace

TEST_CASE("a missing barrier is a race, with the kernel, both threads and both lines", "[check]") {
    const Run result = run(Groups<64>{2}, 128, [](Group<64> group, Slice<Word> out) {
        const auto tile = group.shared<Word, 64>();
        tile[group.local_id()] = 1;                            // <write>
        out[group.global_id()] = tile[63 - group.local_id()];  // <read>
    });
    expect_report(
        result.outcome, source, {"write", "read"},
        {"a race in shared memory", "in kernel ", "thread 32 of group 0 writes", "thread 31 of group 0 reads"});
    CHECK_FALSE(result.outcome.error().message().contains("before any thread has written"));
    CHECK(result.outcome.error().location()->file.ends_with("race_test.cpp"));
}

TEST_CASE("a loop that lacks its second barrier races with its own next pass", "[check]") {
    const auto rotate = [](bool has_second_barrier) {
        return run(Groups<64>{1}, 64, [=](Group<64> group, Slice<Word> out) {
            const auto tile = group.shared<Word, 64>();
            Word value = group.local_id();
            for (int pass = 0; pass < 3; ++pass) {
                tile[group.local_id()] = value;  // <next pass>
                group.barrier();
                value = tile[(group.local_id() + 1) % 64];  // <this pass>
                if (has_second_barrier) group.barrier();
            }
            out[group.local_id()] = value;
        });
    };
    expect_report(rotate(false).outcome, source, {"next pass", "this pass"}, {"a race in shared memory"});
    CHECK(clean(rotate(true))[62] == 1);
}

TEST_CASE("indices race on a plain update, and not on an atomic one", "[check]") {
    const Run plain = run(100, 4, [](Index i, Slice<Word> bins) {
        bump(bins[i % 4]);  // <caller>
    });
    expect_report(plain.outcome, source, {"helper", "caller"},
                  {"a race in global memory", "index 4 reads element 0 of argument 1", "index 0 writes"});
    CHECK(clean(run(100, 4, [](Index i, Slice<Word> bins) { atomic_add(bins[i % 4], 1); })) == Words(4, 25));
}

TEST_CASE("an atomic access races with a plain one, whichever is first", "[check]") {
    const Word reader = GENERATE(0, 9);
    const Run result = run(10, 2, [=](Index i, Slice<Word> x) {
        atomic_add(x[0], 1);           // <atomic>
        if (i == reader) x[1] = x[0];  // <plain>
    });
    expect_report(result.outcome, source, {"atomic", "plain"}, {"atomically", "make both accesses atomic"});
}

TEST_CASE("a barrier does not order two groups", "[check]") {
    const Run result = run(Groups<32>{2}, 4, [](Group<32> group, Slice<Word> x) {
        if (group.local_id() == 0) x[group.id()] = 1;  // <own>
        group.barrier();
        if (group.local_id() == 1) x[2 + group.id()] = x[0];  // <other>
    });
    expect_report(result.outcome, source, {"own", "other"},
                  {"thread 1 of group 1 reads", "thread 0 of group 0 writes"});
}

TEST_CASE("a subgroup's barrier orders its own lanes, and a shuffle orders nothing", "[check]") {
    const auto exchange = [](Word mask, bool has_barrier) {
        return run(Groups<64>{1}, 64, [=](Group<64> group, Slice<Word> out) {
            const auto tile = group.shared<Word, 64>();
            tile[group.local_id()] = group.local_id();  // <give>
            const Word zero = group.subgroup().sum(0U);
            if (has_barrier) group.subgroup().barrier();
            out[group.local_id()] = tile[group.local_id() ^ mask] + zero;  // <take>
        });
    };
    CHECK(clean(exchange(31, true))[40] == (40 ^ 31));
    expect_report(exchange(32, true).outcome, source, {"give", "take"}, {"group.barrier()"});
    expect_report(exchange(1, false).outcome, source, {"give", "take"}, {"a shuffle or a vote orders no memory"});
}

TEST_CASE("neighbouring bytes are no race, and neighbouring bit-fields are", "[check]") {
    CHECK(clean(run(8, 2, [](Index i, Slice<Word> x) { x.as<std::uint8_t>()[i] = 1; })) == Words(2, 0x0101'0101));
    struct Fields {
        Word low : 4, high : 4;
    };
    const Run result = run(2, 1, [](Index i, Slice<Word> x) {
        if (i == 0) x.as<Fields>()[0].low = 1;   // <low>
        if (i == 1) x.as<Fields>()[0].high = 2;  // <high>
    });
    expect_report(result.outcome, source, {"low", "high"}, {"a race"});
}

TEST_CASE("two views of one buffer race where they overlap", "[check]") {
    const Device device = checker();
    const Buffer<Word> words = must(device.alloc<Word>(200));
    const auto copy = [](Index i, Slice<const Word> from, Slice<Word> to) {
        const Word value = from[i];  // <from>
        to[i] = value;               // <to>
    };
    must(device.launch(100, copy, words, words));
    must(device.launch(100, copy, words, must(words.slice(100, 100))));
    must(device.wait());
    must(device.launch(100, copy, words, must(words.slice(99, 100))));
    expect_report(device.wait(), source, {"from", "to"}, {"index 99 reads element 99 of argument 1"});
}

TEST_CASE("a pointer that leaves a thread's own element of a Disjoint races", "[check]") {
    const Word count = GENERATE(100, 2'000'000);
    const Run result = run(100, count, [](Index i, Disjoint<Word> x) {
        const Word before = i == 0 ? 0 : (&x[i])[-1];  // <neighbour>
        x[i] = before + 1;                             // <own element>
    });
    expect_report(result.outcome, source, {"neighbour", "own element"}, {"a race in global memory"});
}

TEST_CASE("an access in the standard library is reported at the user's line", "[check]") {
    const Run result = run(2, 16, [](Index i, Slice<Word> x) {
        if (i == 0) std::fill(x.begin(), x.end(), 1);     // <fill>
        if (i == 1) std::ranges::reverse(x.unchecked());  // <reverse>
    });
    expect_report(result.outcome, source, {"fill", "reverse"}, {"a race"});
}

TEST_CASE("optimisation neither invents a read nor moves it to another line", "[check]") {
    const auto guarded = run(Groups<32>{1}, 32, [](Group<32> group, Slice<Word> out) {
        Word* slot = group.shared<Word, 2>().unchecked().data();
        if (group.local_id() == 7) *slot = 5;
        // The loop has the compiler simplify the kernel again, once it knows that a load of `*slot` cannot trap.
        Word sum = 0;
        for (const Word part : out.as<Vec<Word, 1>>()[group.local_id()]) sum += part;
        if (group.global_id() == 7) sum = *slot;
        out[group.local_id()] = sum;
    });
    CHECK(clean(guarded)[7] == 5);

    const Run merged = run(3, 8, [](Index i, Slice<Word> x) {
        Word value = 0;
        if (i == 1) {
            value = x[0];  // <racing arm>
        } else {
            value = x[7];
        }
        x[i] = value;  // <after the arms>
    });
    expect_report(merged.outcome, source, {"racing arm", "after the arms"}, {"a race"});
}

TEST_CASE("stores through one pointer in the arms of a branch keep their lines", "[check]") {
    const Run result = run(2, 16, [](Index i, Slice<Word> x) {
        Word* first = x.unchecked().data();
        if (i == 1) {
            *first = x[9] + 1;  // <one arm>
        } else {
            *first = x[10] * 3;  // <the other>
        }
    });
    expect_report(result.outcome, source, {"one arm", "the other"}, {"a race"});
}

TEST_CASE("one report holds each distinct race", "[check]") {
    const Run result = run(1000, 2, [](Index i, Slice<Word> x) {
        x[0] = i;  // <first>
        x[1] = i;  // <second>
    });
    expect_report(result.outcome, source, {"first", "second"}, {});
    CHECK(std::ranges::count(result.outcome.error().message(), '\n') == 7);
}

TEST_CASE("random programs race on the device just when a comparison of all pairs says so", "[check]") {
    const Device device = checker();
    const Buffer<Word> words = must(device.alloc<Word>(132));
    const Buffer<Word> sums = must(device.alloc<Word>(2 * 128));
    int racy = 0;
    constexpr int programs = 1500;
    for (int seed = 0; seed < programs; ++seed) {
        std::mt19937 random(seed);
        constexpr Word threads[] = {0, 1, 2, 32, 33, 64, 65, 96};
        const Word spread = 1 + random() % std::size(threads);
        std::vector<Step> steps(2 + random() % 10);
        for (Step& step : steps) {
            const auto kind = static_cast<Step::Kind>(random() % 7 % 5 * (random() % 4 != 0));
            // The bytes lie around the edge of a page of shadow memory.
            step = {kind, threads[random() % spread], Word(504 + random() % 12), Word(1 + random() % 8)};
            if (kind == Step::add) step = {kind, step.thread, step.offset / 4 * 4, 4};
        }
        must(device.launch(Groups<64>{2}, kernel<follow>, must(device.upload(steps)), words, sums));
        CAPTURE(seed);
        REQUIRE(device.wait().has_value() == !has_race(steps));
        racy += has_race(steps) ? 1 : 0;
    }
    CHECK(racy > programs / 5);
    CHECK(racy < programs * 4 / 5);
}

}  // namespace lanewise::test
