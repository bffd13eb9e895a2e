#include "check/report.hpp"

#include <catch2/generators/catch_generators.hpp>

namespace lanewise::test {
namespace {

constexpr char source[] = {
#embed __FILE__
    , 0};

/// A value that differs between threads, where the compiler cannot prove it.
Word hidden_parity(Group<64> group) { return group.subgroup().shuffle(group.local_id() / 32, 0); }

}  // namespace

TEST_CASE("a barrier that only some threads reach stops its group, and no other", "[check]") {
    const Run result = run(Groups<64>{2}, 2, [](Group<64> group, Slice<Word> out) {
        if (group.id() + hidden_parity(group) > 0) group.barrier();  // <barrier>
        atomic_add(out[group.id()], 1);
    });
    expect_report(result.outcome, source, {"barrier"},
                  {"only some of a group's threads", "thread 32 of group 0 waits here, with 32 of 64",
                   "thread 0 of group 0 has ended"});
    CHECK(result.words == Words{32, 64});
}

TEST_CASE("threads at two different barriers do not meet", "[check]") {
    const Run result = run(Groups<64>{1}, 1, [](Group<64> group, Slice<Word>) {
        if (hidden_parity(group) == 0) {  // NOLINT(bugprone-branch-clone): the two calls are the fault.
            group.barrier();              // <one>
        } else {
            group.barrier();  // <another>
        }
    });
    expect_report(result.outcome, source, {"one", "another"}, {"thread 32 of group 0 waits here instead"});
}

TEST_CASE("a subgroup operation needs all of its own lanes, and no others", "[check]") {
    const auto sum_below = [](Word limit) {
        return run(Groups<64>{1}, 64, [=](Group<64> group, Slice<Word> out) {
            if (group.local_id() < limit) out[group.local_id()] = group.subgroup().sum(1U);  // <sum>
            group.barrier();                                                                 // <after>
        });
    };
    CHECK(clean(sum_below(32))[31] == 32);
    expect_report(sum_below(40).outcome, source, {"sum", "after"}, {"only some of a subgroup's lanes", "8 of 32"});
}

TEST_CASE("a thread that spins lets the one that it waits for run", "[check]") {
    const auto take_turns = [](Word id, Word count, Slice<Word> x) {
        while (atomic_add(x[0], 0) != count - 1 - id) {
        }
        atomic_add(x[0], 1);
    };
    CHECK(clean(run(100, 1, [=](Index i, Slice<Word> x) { take_turns(i, 100, x); }))[0] == 100);
    const auto in_groups = [=](Group<32> group, Slice<Word> x) { take_turns(group.global_id(), 160, x); };
    CHECK(clean(run(Groups<32>{5}, 1, in_groups))[0] == 160);
}

TEST_CASE("so does one whose loop also counts, or holds a barrier", "[check]") {
    const Run counting = run(2, 2, [](Index i, Slice<Word> x) {
        if (i == 1) atomic_add(x[0], 1);
        for (Word tries = 0; tries < 4'000'000'000 && atomic_add(x[0], 0) == 0; ++tries) {
        }
        atomic_add(x[1], atomic_add(x[0], 0));
    });
    CHECK(clean(counting)[1] == 2);

    const Run together = run(Groups<32>{3}, 1, [](Group<32> group, Slice<Word> x) {
        atomic_add(x[0], 1);
        while (group.uniform(atomic_add(x[0], 0)) < 96) {
        }
    });
    CHECK(clean(together)[0] == 96);
}

TEST_CASE("a wait that nothing will end is an error", "[check]") {
    const Word count = GENERATE(2, 100'000);
    const Run result = run(count, 1, [](Index, Slice<Word> lock) {
        while (atomic_exchange(lock[0], 1) != 0) continue;  // <spin>
    });
    expect_report(result.outcome, source, {"spin"}, {"never comes", "index 1 spins"});
}

TEST_CASE("a spin on a plain flag ends, and is a race", "[check]") {
    const Run result = run(Groups<2>{1}, 1, [](Group<2> group, Slice<Word> flag) {
        if (group.local_id() == 1) flag[0] = 1;  // <set>
        while (flag[0] == 0) continue;           // <plain spin>
    });
    expect_report(result.outcome, source, {"set", "plain spin"}, {"a race"});
}

TEST_CASE("a long loop that memory steers is no endless wait", "[check]") {
    const Run result = run(1, 2, [](Index, Slice<Word> x) {
        while (x[0] < 5000) ++x[0];
        Word sum = 0;
        for (Word pass = 0; pass < 600'000; ++pass) sum += x[0] % 7;
        x[1] = sum;
    });
    CHECK(clean(result) == Words{5000, 1'200'000});
}

}  // namespace lanewise::test
