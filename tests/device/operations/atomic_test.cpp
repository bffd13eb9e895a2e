#include "device/run_kernel.hpp"

#include <numeric>

namespace lanewise::test {
namespace {

using target::Feature;

TEST_CASE("relaxed atomics work in every scope", "[atomic]") {
    const Device device = GENERATE(every_device());
    const auto count = [](Group<64> group, Output out) {
        const Slice<Word> own = group.shared<Word, 1>();
        if (group.local_id() == 0) atomic_store(own[0], 7, order::relaxed, scope::group);
        group.barrier();
        atomic_add(own[0], group.local_id(), order::relaxed, scope::group);
        atomic_max(out[0], group.global_id(), order::relaxed, scope::system);
        group.barrier();
        if (group.local_id() == 0) atomic_add(out[1], atomic_load(own[0]));
    };
    const auto out = must(device.alloc<Word>(2));
    must(device.launch(Groups<64>{5}, count, out));
    CHECK(must(out.read()) == Words{319, 5 * (7 + 63 * 64 / 2)});
}

template <class T>
void update_in_order(Index i, Slice<T> cells) {
    target::only<Feature::ptx, Feature::cpu>();
    const auto mine = static_cast<T>(static_cast<int>(i) - 100);
    atomic_add(cells[0], mine, order::release, scope::system);
    atomic_sub(cells[1], mine, order::acquire);
    atomic_min(cells[2], mine, order::acq_rel, scope::system);
    atomic_max(cells[3], mine, order::seq_cst);
    // Every value but the last comes out of the exchange once.
    atomic_add(cells[5], atomic_exchange(cells[4], mine, order::acq_rel), order::seq_cst, scope::system);
    for (T seen = atomic_load(cells[6], order::acquire), expected = seen + 1; seen != expected;) {
        expected = seen;
        seen = atomic_compare_exchange(cells[6], expected, expected + 2, order::release, scope::system);
    }
}

template <class T>
void check_ordered_updates(const Device& device) {
    const auto cells = must(device.alloc<T>(7));
    must(device.launch(300, kernel<update_in_order<T>>, cells));
    std::vector<T> found = must(cells.read());
    found[5] += std::exchange(found[4], 0);
    constexpr T sum = 299 * 150 - 100 * 300;
    CHECK(found == std::vector<T>{sum, -sum, -100, 199, 0, sum, 600});
}

TEST_CASE("ordered atomics compute what relaxed ones do", "[atomic]") {
    const Device device = GENERATE(every_device());
    if (device.info().kind == DeviceKind::webgpu) return;
    check_ordered_updates<std::int32_t>(device);
    check_ordered_updates<std::int64_t>(device);
    check_ordered_updates<float>(device);
    check_ordered_updates<double>(device);
}

/// The group that takes the last ticket adds up what the others have published.
template <bool WithFences>
void sum_in_one_launch(Group<32> group, Input in, Output partial, Output ticket_and_total) {
    target::only<Feature::ptx, Feature::cpu>();
    const Word sum = group.subgroup().sum(in[group.global_id()]);
    if (group.local_id() != 0) return;
    partial[group.id()] = sum;
    if constexpr (WithFences) {
        atomic_fence();
        if (atomic_add(ticket_and_total[0], 1) != group.count() - 1) return;
        atomic_fence(order::acquire);
    } else if (atomic_add(ticket_and_total[0], 1, order::acq_rel) != group.count() - 1) {
        return;
    }
    ticket_and_total[1] = std::accumulate(partial.begin(), partial.end(), Word{0});
}

TEST_CASE("a release publishes a group's writes to the group that acquires", "[atomic]") {
    const Device device = GENERATE(every_device());
    if (device.info().kind == DeviceKind::webgpu) return;
    constexpr Word groups = 1000;
    const Words input = random_words(groups * 32UL);
    const auto in = must(device.upload(input));
    const auto run = [&](auto sum) {
        const auto result = must(device.alloc<Word>(2));
        must(device.launch(Groups<32>{groups}, sum, in, must(device.alloc<Word>(groups)), result));
        CHECK(must(result.read()) == Words{groups, std::accumulate(input.begin(), input.end(), Word{0})});
    };
    run(kernel<sum_in_one_launch<false>>);
    run(kernel<sum_in_one_launch<true>>);
}

}  // namespace
}  // namespace lanewise::test
