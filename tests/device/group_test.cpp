#include "device/run_kernel.hpp"

#include <catch2/catch_template_test_macros.hpp>

#include <algorithm>
#include <numeric>

namespace lanewise::test {
namespace {

/// The value of the group's next thread, the last taking the first's.
template <std::uint32_t N>
Word from_next_thread(Group<N> group, Word value) {
    const auto slots = group.template shared<Word, N>();
    slots[group.local_id()] = value;
    group.barrier();
    const Word next = slots[(group.local_id() + 1) % N];
    group.barrier();
    return next;
}

/// What `steps` calls of from_next_thread give the thread with global id `i`.
Word rotated(const Words& values, Word size, Word i, Word steps) {
    return values[i / size * size + (i % size + steps) % size];
}

TEMPLATE_TEST_CASE_SIG("a scan works in groups of any size", "[group]", ((std::uint32_t N), N), 1, 3, 64, 100, 1024) {
    const Device device = GENERATE(every_device());
    const Words input = random_words(N * 37);
    Words expected(input.size());
    for (std::size_t at = 0; at < input.size(); at += N) std::inclusive_scan(&input[at], &input[at] + N, &expected[at]);

    CHECK(must(run_groups<N>(device, input, [](Group<N> group, Input in, Output out) {
              const auto sums = group.template shared<Word, N>();
              const Word me = group.local_id();
              Word sum = in[group.global_id()];
              for (Word distance = 1; distance < N; distance *= 2) {
                  sums[me] = sum;
                  group.barrier();
                  if (me >= distance) sum += sums[me - distance];
                  group.barrier();
              }
              out[group.global_id()] = sum;
          })) == expected);
}

TEST_CASE("an unrolled loop may hold barriers", "[group]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(128 * 5);
    const auto largest = [&](Word i) { return *std::max_element(&input[i / 128 * 128], &input[i / 128 * 128] + 128); };

    CHECK(must(run_groups<128>(device, input, [](Group<128> group, Input in, Output out) {
              const auto best = group.shared<Word, 128>();
              const Word me = group.local_id();
              best[me] = in[group.global_id()];
              LW_UNROLL
              for (Word half = 64; half > 0; half /= 2) {
                  group.barrier();
                  if (me < half) best[me] = std::max(best[me], best[me + half]);
              }
              group.barrier();
              out[group.global_id()] = best[0];
          })) == tabulate(input.size(), largest));
}

template <Word Tile>
void multiply(Group<Tile * Tile> group, Slice<const float> a, Slice<const float> b, Slice<float> c, Word n) {
    const auto left = group.template shared<float, Tile * Tile>();
    const auto right = group.template shared<float, Tile * Tile>();
    const Word tiles = (n + Tile - 1) / Tile;
    const Word x = group.local_id() % Tile;
    const Word y = group.local_id() / Tile;
    const Word row = group.id() / tiles * Tile + y;
    const Word column = group.id() % tiles * Tile + x;
    float sum = 0;
    for (Word start = 0; start < n; start += Tile) {
        left[y * Tile + x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y * Tile + x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        group.barrier();
        for (Word k = 0; k < Tile; ++k) sum += left[y * Tile + k] * right[k * Tile + x];
        group.barrier();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}

TEMPLATE_TEST_CASE_SIG("a tiled product matches a plain one", "[group]", ((Word Tile), Tile), 6, 16) {
    const Device device = GENERATE(every_device());
    const Word n = GENERATE(1, 16, 45);
    // Small integers, whose sums are exact in any order.
    const auto a = map_on_host(random_words(n * n, 16, 1), [](Word x) { return static_cast<float>(x); });
    const auto b = map_on_host(random_words(n * n, 16, 2), [](Word x) { return static_cast<float>(x); });
    const auto c = must(device.alloc<float>(n * n));
    const Word tiles = (n + Tile - 1) / Tile;
    must(device.launch(Groups<Tile * Tile>{tiles * tiles}, kernel<multiply<Tile>>, must(device.upload(a)),
                       must(device.upload(b)), c, n));

    CHECK(must(c.read()) == tabulate(n * n, [&](Word i) {
              float sum = 0;
              // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): the loop is in a lambda, not in the condition of CHECK.
              for (Word k = 0; k < n; ++k) sum += a[i / n * n + k] * b[k * n + i % n];
              return sum;
          }));
}

/// Takes a path that depends on `key` alone, calls `step` at several places on it, and returns early for some keys.
template <class Step>
bool wander(Word key, Step step) {
    for (Word outer = 0; outer < key % 5; ++outer) {
        if ((key + outer) % 3 == 0) continue;
        for (Word inner = 0;; ++inner) {
            step();
            if (inner == outer) break;
            if ((key ^ inner) % 2 == 0) continue;
            step();
            if (key % 7 == inner) return false;
        }
        if (key % 11 == outer) break;
    }
    switch (key % 4) {
        case 0: step(); [[fallthrough]];
        case 2: step(); break;
        default: break;
    }
    return true;
}

/// A loop with two ways in.
template <class Step>
bool leap(Word key, Step step) {
    Word left = key % 6;
    if (key % 4 < 2) goto middle;
top:
    step();
middle:
    step();
    if (left-- > 0) goto top;
    return true;
}

/// Runs a `walk` whose steps each rotate the group's values. Each group has its own key, which `key_of` reads.
template <class Walk, class Key>
void check_walk(const Device& device, Walk walk, Key key_of) {
    const Words input = random_words(24 * 200);
    const auto expected = [&](Word i) {
        Word steps = 0;
        const bool finishes = walk(input[i / 24 * 24], [&] { ++steps; });
        return finishes ? rotated(input, 24, i, steps) + steps : 0;
    };
    CHECK(must(run_groups<24>(device, input, [=](Group<24> group, Input in, Output out) {
              Word value = in[group.global_id()];
              if (!walk(key_of(group, in), [&] { value = from_next_thread(group, value) + 1; })) return;
              out[group.global_id()] = value;
          })) == tabulate(input.size(), expected));
}

TEST_CASE("barriers may sit under any uniform control flow", "[group]") {
    const Device device = GENERATE(every_device());
    const auto nested = [](Word key, auto step) { return wander(key, step); };
    const auto irreducible = [](Word key, auto step) { return leap(key, step); };
    const auto loaded = [](Group<24> group, Input in) { return in[group.id() * 24]; };
    // No compiler can prove that this is uniform, or that it is not.
    const auto hidden = [](Group<24> group, Input in) {
        Word copies[24];
        for (Word& copy : copies) copy = in[group.id() * 24];
        return copies[in[group.global_id()] % 24];
    };
    check_walk(device, nested, loaded);
    check_walk(device, nested, hidden);
    check_walk(device, irreducible, loaded);
    check_walk(device, irreducible, hidden);
}

TEST_CASE("uniform hands out the first thread's value", "[group]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(64 * 9);
    const auto expected = [&](Word i) {
        Word steps = 0;
        while (rotated(input, 64, i / 64 * 64, steps) % 4 != 0) ++steps;
        return rotated(input, 64, i, steps);
    };
    CHECK(must(run_groups<64>(device, input, [](Group<64> group, Input in, Output out) {
              Word value = in[group.global_id()];
              while (group.uniform(value % 4 != 0)) value = from_next_thread(group, value);
              out[group.global_id()] = value;
          })) == tabulate(input.size(), expected));
}

TEST_CASE("each call path has its own shared array", "[group]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(32 * 3);
    CHECK(must(run_groups<32>(device, input, [](Group<32> group, Input in, Output out) {
              const auto share = [&](Word value) {
                  const auto slots = group.shared<Word, 32>();
                  slots[group.local_id()] = value;
                  return slots;
              };
              const auto plain = share(in[group.global_id()]);
              const auto ids = share(group.global_id() + group.count());
              group.barrier();
              out[group.global_id()] = (group.local_id() % 2 == 0 ? plain : ids)[31 - group.local_id()];
          })) == tabulate(input.size(), [&](Word i) { return i % 2 == 0 ? input[i ^ 31] : (i ^ 31) + 3; }));
}

TEST_CASE("each thread keeps its own locals across barriers", "[group]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(1024 * 3);
    const auto count = [](Word own, auto next) {
        Word tally[40] = {};
        Word* favourite = &tally[own % 40];
        Word older = 1;
        Word newer = own;
        bool flag = own % 3 == 0;
        double total = 0.5;
        std::uint64_t whole = 0;
        for (Word round = 1; round < 9; ++round) {
            const Word value = next(round);
            tally[value % 40] += round;
            std::swap(older, newer);
            flag = flag != (value % 2 == 0);
            total += flag ? value : 1;
            whole += std::uint64_t{flag ? value : 1} << 28;
        }
        // WebGPU has no double.
        const Word sum = target::has(target::Feature::wgsl) ? static_cast<Word>(whole >> 28) : static_cast<Word>(total);
        return *favourite + tally[7] * 100 + older * 3 + newer + sum;
    };
    CHECK(must(run_groups<1024>(device, input, [=](Group<1024> group, Input in, Output out) {
              Word value = in[group.global_id()];
              out[group.global_id()] = count(value, [&](Word) { return value = from_next_thread(group, value); });
          })) == tabulate(input.size(), [&](Word i) {
              return count(input[i], [&](Word round) { return rotated(input, 1024, i, round); });
          }));
}

TEST_CASE("values from a loop that threads leave at different times survive a barrier", "[group]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(48 * 4);
    const auto digits = [](Word value) {
        Word count = 0;
        do ++count;
        while ((value /= 3) != 0);
        return count;
    };
    CHECK(must(run_groups<48>(device, input, [=](Group<48> group, Input in, Output out) {
              const Word own = digits(in[group.global_id()]);
              out[group.global_id()] = own * 100 + from_next_thread(group, own);
          })) == tabulate(input.size(), [&](Word i) {
              return digits(input[i]) * 100 + digits(rotated(input, 48, i, 1));
          }));
}

TEST_CASE("a thread that replaces a value keeps the one that it read", "[group]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(16 * 4);
    CHECK(must(run_groups<16>(device, input, [](Group<16> group, Input in, Output out) {
              const auto slot = group.shared<Word, 1>();
              const bool is_owner = group.local_id() == 5;
              if (is_owner) slot[0] = in[group.global_id()];
              group.barrier();
              const Word old = is_owner ? slot[0] : 0;
              if (is_owner) slot[0] = 7;
              group.barrier();
              out[group.global_id()] = old + slot[0];
          })) == tabulate(input.size(), [&](Word i) { return (i % 16 == 5 ? input[i] : 0) + 7; }));
}

TEST_CASE("atomics on shared memory count every thread once", "[group]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(256 * 6, 8);
    const auto expected = [&](Word i) {
        const Word* first = &input[i / 256 * 256];
        return static_cast<Word>(std::count(first, first + 256, input[i])) + 1000 * (i % 256);
    };
    CHECK(must(run_groups<256>(device, input, [](Group<256> group, Input in, Output out) {
              const auto bins = group.shared<Word, 9>();
              const auto tickets = group.shared<Word, 256>();
              if (group.local_id() < 9) bins[group.local_id()] = 0;
              group.barrier();
              atomic_add(bins[in[group.global_id()]], 1);
              const Word ticket = atomic_add(bins[8], 1);
              tickets[ticket] = ticket;
              group.barrier();
              out[group.global_id()] = bins[in[group.global_id()]] + 1000 * tickets[group.local_id()];
          })) == tabulate(input.size(), expected));
}

TEST_CASE("a barrier shows a group its writes to a buffer", "[group]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(128 * 4);
    CHECK(must(run_groups<128>(device, input, [](Group<128> group, Input in, Output out) {
              out[group.global_id()] = in[group.global_id()];
              group.barrier();
              const Word opposite = out[group.global_id() ^ 127];
              group.barrier();
              out[group.global_id()] = opposite;
          })) == tabulate(input.size(), [&](Word i) { return input[i ^ 127]; }));
}

TEST_CASE("a bad index before a barrier is reported, and the group carries on", "[group]") {
    const Device device = GENERATE(every_device());
    const auto out = must(device.alloc<Word>(32));
    constexpr Word line = __LINE__ + 2;
    const auto overrun = [](Group<32> group, Input in, Output result) {
        const Word value = in[group.local_id()];
        result[group.local_id()] = from_next_thread(group, value);
    };
    must(device.launch(Groups<32>{1}, overrun, must(device.upload(Words(31, 4))), out));
    const Error error = error_of(device.wait());
    CHECK(error.kind() == ErrorKind::kernel_fault);
    CHECK(error.location().value().line == line);
    CHECK(must(out.read()) == tabulate(32, [](Word i) { return i == 30 ? 0U : 4U; }));
}

// On a GPU such a kernel may hang.
TEST_CASE("on the CPU, a barrier that only some threads reach is a fault", "[group]") {
    const Device device = must(Device::open("cpu"));
    constexpr Word line = __LINE__ + 4;
    const auto partial = [](Group<64> group, Input in, Output out) {
        Word choices[2] = {in[0], in[1]};
        choices[in[2] % 2] = group.id() == 1 ? 1 : 0;
        if (choices[group.local_id() % 2] != 0) group.barrier();
        out[group.global_id()] = 1;
    };
    const auto out = must(device.alloc<Word>(64 * 3));
    must(device.launch(Groups<64>{3}, partial, must(device.upload(Words{0, 0, 0})), out));
    const Error error = error_of(device.wait());
    CHECK(error.kind() == ErrorKind::kernel_fault);
    CHECK(error.message().contains("not every thread reaches this barrier"));
    CHECK(error.location().value().line == line);
    CHECK(must(out.read()).back() == 1);
}

TEST_CASE("a search that finds nothing and throws still ends, and reaches the barrier", "[group]") {
    const Device device = GENERATE(every_device());
    const auto search = [](Group<32> group, Input in, Output out) {
        Word at = 0;
        while (at < 32) {
            if (in[at] == group.local_id() + 1) goto found;
            ++at;
        }
        throw 0;
    found:
        group.barrier();
        out[group.local_id()] = at;
    };
    Words input = tabulate(32, [](Word i) { return i + 1; });
    CHECK(must(run_groups<32>(device, input, search)) == tabulate(32, [](Word i) { return i; }));
    input[7] = 0;
    CHECK(error_of(run_groups<32>(device, input, search)).message().contains("an exception was thrown"));
}

}  // namespace
}  // namespace lanewise::test
