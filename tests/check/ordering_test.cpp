#include "check/report.hpp"

namespace lanewise::test {
namespace {

constexpr char source[] = {
#embed __FILE__
    , 0};

constexpr Word groups = 20;
constexpr Word ticket = groups;
constexpr Word total = groups + 1;

/// Each group leaves a part, and the last to take a ticket adds them up.
template <class TakeTicket>
Run sum_in_last_group(TakeTicket take_ticket) {
    return run(Groups<64>{groups}, groups + 2, [=](Group<64> group, Slice<Word> x) {
        if (group.local_id() == 40) x[group.id()] = group.id();  // <part>
        if (group.uniform(take_ticket(group, x[ticket])) != groups - 1) return;
        if (group.local_id() < groups) atomic_add(x[total], x[group.local_id()]);  // <sum>
    });
}

template <class TakeTicket>
Run sum_after_barrier(TakeTicket take_ticket) {
    return sum_in_last_group([=](Group<64> group, Word& counter) {
        group.barrier();
        return group.local_id() == 0 ? take_ticket(counter) : 0;
    });
}

}  // namespace

TEST_CASE("the last group may read all groups' results after a release and an acquire", "[check]") {
    CHECK(clean(sum_after_barrier([](Word& count) { return atomic_add(count, 1, order::acq_rel); }))[total] == 190);
    const auto with_fences = [](Word& count) {
        atomic_fence(order::release);
        const Word own = atomic_add(count, 1);
        atomic_fence(order::acquire);
        if (own == groups - 1) count = 0;
        return own;
    };
    CHECK(clean(sum_after_barrier(with_fences))[total] == 190);
    const auto as_in_cuda = [](Group<64> group, Word& count) {
        atomic_fence();
        group.barrier();
        return group.local_id() == 0 ? atomic_add(count, 1, order::acquire) : 0;
    };
    CHECK(clean(sum_in_last_group(as_in_cuda))[total] == 190);
}

TEST_CASE("it may not where either half, or the barrier before them, is missing", "[check]") {
    const auto races = [](const Run& result, std::source_location at = std::source_location::current()) {
        expect_report(result.outcome, source, {"part", "sum"}, {"a race in global memory"}, at);
    };
    races(sum_after_barrier([](Word& count) { return atomic_add(count, 1); }));
    races(sum_after_barrier([](Word& count) { return atomic_add(count, 1, order::release); }));
    races(sum_after_barrier([](Word& count) { return atomic_add(count, 1, order::acquire); }));
    races(sum_after_barrier([](Word& count) {
        atomic_fence(order::release, scope::group);
        return atomic_add(count, 1, order::acquire);
    }));
    races(sum_in_last_group(
        [](Group<64> group, Word& count) { return group.local_id() == 0 ? atomic_add(count, 1, order::acq_rel) : 0; }));
}

TEST_CASE("a release covers only what came before it", "[check]") {
    const Run result = run(2, 4, [](Index i, Slice<Word> x) {
        if (i == 1) {
            x[1] = 1;
            atomic_store(x[0], 1, order::release);
            x[2] = 1;  // <late>
            return;
        }
        while (atomic_load(x[0], order::acquire) == 0) continue;
        x[3] = x[1];
        x[3] += x[2];  // <reader>
    });
    expect_report(result.outcome, source, {"late", "reader"}, {"a race"});
}

TEST_CASE("order passes along a chain of flags", "[check]") {
    constexpr Word links = 300;
    const Run result = run(links, 2 * links, [](Index i, Slice<Word> x) {
        const Word link = links - 1 - i;
        while (link > 0 && atomic_load(x[links + link - 1], order::acquire) == 0) continue;
        x[link] = link == 0 ? 1 : x[link - 1] + x[0];
        atomic_store(x[links + link], 1, order::release);
    });
    CHECK(clean(result)[links - 1] == links);
}

TEST_CASE("a lock guards its data, for any number of threads, only if its unlock releases", "[check]") {
    const auto count_under_lock = [](auto unlock_order) {
        return run(50'000, 2, [=](Index, Slice<Word> x) {
            while (atomic_compare_exchange(x[0], 0, 1, order::acquire) != 0) continue;
            x[1] += 1;  // <guarded>
            atomic_store(x[0], 0, unlock_order);
        });
    };
    CHECK(clean(count_under_lock(order::release))[1] == 50'000);
    expect_report(count_under_lock(order::relaxed).outcome, source, {"guarded"}, {"a race"});
}

TEST_CASE("atomics of a group's scope serve within a group, and race between groups", "[check]") {
    const auto count_in = [](Word counters) {
        return run(Groups<32>{2}, 2, [=](Group<32> group, Slice<Word> x) {
            atomic_add(x[group.id() % counters], 1, order::relaxed, scope::group);  // <narrow>
        });
    };
    CHECK(clean(count_in(2)) == Words{32, 32});
    expect_report(count_in(1).outcome, source, {"narrow"}, {"the device's scope"});

    const Run handed = run(Groups<64>{3}, 3, [](Group<64> group, Slice<Word> out) {
        const auto box = group.shared<Word, 2>();
        if (group.local_id() == 0) box[0] = 0;
        group.barrier();
        if (group.local_id() == 63) {
            box[1] = group.id();
            atomic_store(box[0], 1, order::release, scope::group);
        }
        while (atomic_load(box[0], order::acquire, scope::group) == 0) continue;
        if (group.local_id() == 0) out[group.id()] = box[1];
    });
    CHECK(clean(handed) == Words{0, 1, 2});
}

TEST_CASE("a grid barrier orders all groups", "[check]") {
    const auto rotate = [](bool has_second_barrier) {
        return run(Groups<32>{4}, 128, [=](Group<32> group, Slice<Word> x) {
            x[group.global_id()] = group.id();
            group.grid_barrier();
            const Word next = x[(group.global_id() + 32) % 128];  // <gather>
            if (has_second_barrier) group.grid_barrier();
            x[group.global_id()] = next;  // <scatter>
        });
    };
    CHECK(clean(rotate(true))[70] == 3);
    expect_report(rotate(false).outcome, source, {"gather", "scatter"}, {"a race"});
}

}  // namespace lanewise::test
