#include "algo/parallel/sequences.hpp"

#include <lanewise/algo/collectives.hpp>
#include <lanewise/algo/load_store.hpp>
#include <lanewise/algo/transform.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

namespace lanewise::test {
namespace {

constexpr std::uint32_t threads = 96;

struct Collected {
    TwelveBytes reduced, partly_reduced, inclusive, exclusive, inclusive_total, exclusive_total;
};

void collect(Group<threads> group, Slice<const TwelveBytes> in, Slice<Collected> of_subgroup, Slice<Collected> of_group,
             Slice<std::uint32_t> lanes, std::uint32_t count) {
    const Subgroup subgroup = group.subgroup();
    const std::multiplies op;
    const TwelveBytes own = in[group.global_id()];
    const TwelveBytes initial = in[0];
    if (group.global_id() == 0) lanes[0] = subgroup.size();
    auto inclusive = algo::subgroup_inclusive_scan(subgroup, own, op);
    auto exclusive = algo::subgroup_exclusive_scan(subgroup, own, initial, op);
    of_subgroup[group.global_id()] = {algo::subgroup_reduce(subgroup, own, op),
                                      algo::subgroup_reduce(subgroup, own, op, count),
                                      inclusive.value,
                                      exclusive.value,
                                      inclusive.total,
                                      exclusive.total};
    inclusive = algo::group_inclusive_scan(group, own, op);
    exclusive = algo::group_exclusive_scan(group, own, initial, op);
    of_group[group.global_id()] = {algo::group_reduce(group, own, op),
                                   algo::group_reduce(group, own, op, count),
                                   inclusive.value,
                                   exclusive.value,
                                   inclusive.total,
                                   exclusive.total};
}

std::vector<Collected> collect_on_host(const std::vector<TwelveBytes>& in, std::size_t team, std::size_t count) {
    std::vector<Collected> all;
    for (std::size_t i = 0; i < in.size(); ++i) {
        const auto first = in.begin() + static_cast<std::ptrdiff_t>(i / team * team);
        const auto product = [&](std::size_t terms) {
            return std::accumulate(first + 1, first + static_cast<std::ptrdiff_t>(terms), *first, std::multiplies{});
        };
        all.push_back({product(team), product(std::min(count, team)), product(i % team + 1),
                       i % team == 0 ? in[0] : in[0] * product(i % team), product(team), product(team)});
    }
    return all;
}

TEST_CASE("subgroups and groups reduce and scan in the order of their threads", "[algo]") {
    const Device device = GENERATE(every_device());
    const std::uint32_t count = GENERATE(1, 3, 32, 45, 1000);
    const auto in = random_elements<TwelveBytes>(2 * threads);
    const Poisoned<Collected> of_subgroup(device, in.size());
    const Poisoned<Collected> of_group(device, in.size());
    const auto lanes = must(device.alloc<std::uint32_t>(1));
    must(device.launch(Groups<threads>{2}, kernel<collect>, upload_at(device, in), BufferSlice(of_subgroup),
                       BufferSlice(of_group), lanes, count));
    CHECK(first_difference(of_subgroup.written(), collect_on_host(in, element_at(lanes, 0), count)) == none);
    CHECK(first_difference(of_group.written(), collect_on_host(in, threads, count)) == none);
}

constexpr std::uint32_t items = 8;

/// Records what each thread gets, and copies `in` through each arrangement.
void move_tiles(Group<threads> group, Slice<const std::uint16_t> in, Slice<std::array<std::uint16_t, items>> held,
                Slice<std::uint16_t> via_striped, Slice<std::uint16_t> via_blocked) {
    const std::uint64_t first = group.id() * threads * items;
    const auto striped = algo::load_striped<items, 2>(group, in, first, 7);
    algo::store_striped<2>(group, via_striped, first, striped);
    const Subgroup subgroup = group.subgroup();
    const std::uint64_t part = first + subgroup.id() * subgroup.size() * items;
    const auto blocked = algo::load_blocked<items>(subgroup, in, part, 7);
    algo::store_blocked(subgroup, via_blocked, part, blocked);
    held[2 * group.global_id()] = striped;
    held[2 * group.global_id() + 1] = blocked;
}

TEST_CASE("tiles load and store striped and blocked, whole or not and aligned or not", "[algo]") {
    const Device device = GENERATE(every_device());
    const std::size_t size = GENERATE(0, 1, threads * items, threads * items + 301);
    const std::size_t offset = GENERATE(0, 1);
    const auto in = random_values<std::uint16_t>(size);
    const auto held = must(device.alloc<std::array<std::uint16_t, items>>(4 * threads));
    const Poisoned<std::uint16_t> via_striped(device, size, offset);
    const Poisoned<std::uint16_t> via_blocked(device, size, offset);
    must(device.launch(Groups<threads>{2}, kernel<move_tiles>, upload_at(device, in, offset), held,
                       BufferSlice(via_striped), BufferSlice(via_blocked)));
    CHECK(via_striped.written() == in);
    CHECK(via_blocked.written() == in);

    const auto at = [&](std::size_t index) -> std::uint16_t { return index < size ? in[index] : 7; };
    std::vector<std::array<std::uint16_t, items>> expected(held.size());
    for (std::size_t thread = 0; thread < 2 * threads; ++thread) {
        for (std::size_t i = 0; i < items; ++i) {
            expected[2 * thread][i] =
                at(thread / threads * threads * items + (i / 2 * threads + thread % threads) * 2 + i % 2);
            expected[2 * thread + 1][i] = at(thread * items + i);
        }
    }
    CHECK(first_difference(must(held.read()), expected) == none);
}

TEST_CASE("fill and transform match the standard library", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    for (const std::size_t size : sizes_for(device, {2048, 32768})) {
        const std::size_t offset = size % 3;
        CAPTURE(size, offset);
        const Poisoned<ThreeBytes> pixels(device, size, offset);
        must(algo::fill(stream, pixels, ThreeBytes(5)));
        CHECK(first_difference(pixels.written(), std::vector(size, ThreeBytes(5))) == none);

        const auto bytes = random_values<std::uint8_t>(size);
        std::vector<float> floats = random_values<float>(size, 2);
        const auto add = [scale = 0.5F](std::uint8_t byte, float x) { return scale * static_cast<float>(byte) + x; };
        const auto in_place = upload_at(device, floats, offset);
        must(algo::transform(stream, upload_at(device, bytes), in_place, in_place, add));
        std::ranges::transform(bytes, floats, floats.begin(), add);
        CHECK(first_difference(must(in_place.read()), floats) == none);
    }
}

TEST_CASE("transform takes three inputs, and tabulate the index", "[algo]") {
    const Device device = GENERATE(every_device());
    constexpr std::size_t size = 5003;
    const auto counted = must(device.alloc<std::uint64_t>(size));
    must(algo::tabulate(device.stream(), counted, std::identity{}));
    const auto a = random_elements<TwelveBytes>(size);
    const auto b = random_values<std::int16_t>(size);
    const auto mix = [](const TwelveBytes& x, std::int16_t y, std::uint64_t i) {
        return static_cast<std::uint8_t>(x.entries[1] + y + 3 * i);
    };
    const Poisoned<std::uint8_t> out(device, size);
    must(algo::transform(device.stream(), upload_at(device, a), upload_at(device, b), counted, out, mix));
    std::vector<std::uint8_t> expected(size);
    for (std::size_t i = 0; i < size; ++i) expected[i] = mix(a[i], b[i], i);
    CHECK(first_difference(out.written(), expected) == none);
}

TEST_CASE("scatter undoes gather, and both report a bad index", "[algo]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const std::size_t size = GENERATE(0, 1, 4099);
    const auto in = random_elements<ThreeBytes>(size);
    std::vector<std::int32_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937(1));
    auto expected = in;
    for (std::size_t i = 0; i < size; ++i) expected[i] = in[order[i]];

    const Poisoned<ThreeBytes> gathered(device, size, 1);
    const Poisoned<ThreeBytes> scattered(device, size, 2);
    must(algo::gather(stream, upload_at(device, in), upload_at(device, order), gathered));
    must(algo::scatter(stream, gathered, upload_at(device, order), scattered));
    CHECK(first_difference(gathered.written(), expected) == none);
    CHECK(first_difference(scattered.written(), in) == none);
    if (size == 0) return;

    order.back() = -1;
    must(algo::gather(stream, scattered, upload_at(device, order), gathered));
    CHECK(error_of(stream.wait()).kind() == ErrorKind::kernel_fault);
    must(algo::scatter(stream, gathered, upload_at(device, order), scattered));
    CHECK(error_of(stream.wait()).kind() == ErrorKind::kernel_fault);
    CHECK(first_difference(scattered.written(), in) == none);
}

}  // namespace
}  // namespace lanewise::test
