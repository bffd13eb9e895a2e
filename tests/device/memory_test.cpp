// Pointers, and data that does not fill whole words, against the same code on the host.

#include "device/run_kernel.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>

namespace lanewise::test {
namespace {

using Byte = std::uint8_t;
using Bytes = std::vector<Byte>;

Bytes random_bytes(std::size_t count, std::uint64_t seed) {
    const Words words = random_words(count, 256, seed);
    return {words.begin(), words.end()};
}

/// Reads and writes through pointers that `key` chooses among a buffer, a local array and a table.
Word choose(Word key, const Word* given, Word* own_row) {
    static constexpr std::array<Word, 4> table{11, 22, 33, 44};
    std::array<Word, 4> local{key, key + 1, key + 2, key + 3};
    const std::array<const Word*, 5> sources{given, own_row, local.data(), table.data(), nullptr};
    Word* front = own_row;
    Word* back = local.data();
    for (Word round = 0; round < key % 7; ++round) {
        const Word* source = sources[(key / 7 + round) % sources.size()];
        back[round % 4] += source != nullptr ? 3 * source[key / 35 % 4] + front[round / 2] : 1;
        std::swap(front, back);
    }
    const Word* found = std::max_element(front, front + 4);
    return Word(found - front) + 4 * Word(front == sources[key % 5]) + 8 * (*found + local[key % 4]);
}

TEST_CASE("a pointer chooses among buffers, locals and constants", "[memory]") {
    const Device device = GENERATE(every_device());
    const Words keys = random_words(300, 10'000);
    Words rows = random_words(4 * keys.size(), 100, 2);
    const auto in = must(device.upload(keys));
    const auto changed = must(device.upload(rows));
    const auto out = must(device.alloc<Word>(keys.size()));
    const auto kernel = [](Index i, Input x, Output own, Disjoint<Word> y) {
        y[i] = choose(x[i], x.unchecked().data() + i / 2, own.unchecked().data() + 4 * i);
    };
    must(device.launch(keys.size(), kernel, in, changed, out));
    CHECK(must(out.read()) ==
          tabulate(keys.size(), [&](Word i) { return choose(keys[i], &keys[i / 2], &rows[4 * i]); }));
    CHECK(must(changed.read()) == rows);
}

TEST_CASE("pointers kept in shared memory lead to buffers and shared arrays", "[memory]") {
    const Device device = GENERATE(every_device());
    const Words input = random_words(64);
    const auto kernel = [](Group<64> group, Input x, Output y) {
        const Word me = group.local_id();
        const auto doubled = group.shared<Word, 64>();
        const auto places = group.shared<const Word*, 64>();
        doubled[me] = 2 * x[me];
        places[63 - me] = me % 3 == 0 ? &doubled[me] : &x[me];
        group.barrier();
        y[me] = *places[me];
    };
    CHECK(must(run_groups<64>(device, input, kernel)) ==
          tabulate(64, [&](Word i) { return input[63 - i] * ((63 - i) % 3 == 0 ? 2 : 1); }));
}

struct Sample {
    Byte channel;
    std::int16_t level;
    Word low : 5;
    std::int32_t middle : 13;
    Word high : 9;
    bool operator==(const Sample&) const = default;
};

struct __attribute__((packed)) Record {
    Byte kind;
    Word length;
    std::uint64_t offset;
    std::int16_t change;
    bool operator==(const Record&) const = default;
};

void update(Sample& sample, Record& record) {
    sample.middle = sample.level / 9 - sample.middle / 2;
    sample.level = static_cast<std::int16_t>(record.change - sample.channel);
    ++sample.high;
    record.offset = record.offset * 3 + sample.low;
    record.length ^= record.kind * 0x0101'0101U;
}

TEST_CASE("padded, packed and bit-field members change in place", "[memory]") {
    const Device device = GENERATE(every_device());
    const Words seeds = random_words(333, ~0U);
    auto samples = tabulate(seeds.size(), [&](Word i) {
        return Sample{Byte(seeds[i]), std::int16_t(seeds[i] >> 7), i % 32, int(seeds[i] % 8000) - 4000, seeds[i] >> 23};
    });
    auto records = tabulate(seeds.size(), [&](Word i) {
        return Record{Byte(i), seeds[i], seeds[i] * 0x9E37'79B9ULL, std::int16_t(seeds[i])};
    });
    const auto on_samples = must(device.upload(samples));
    const auto on_records = must(device.upload(records));
    const auto kernel = [](Index i, Disjoint<Sample> x, Disjoint<Record> y) { update(x[i], y[i]); };
    must(device.launch(seeds.size(), kernel, on_samples, on_records));
    for (std::size_t i = 0; i < seeds.size(); ++i) update(samples[i], records[i]);
    CHECK((must(on_samples.read()) == samples));
    CHECK((must(on_records.read()) == records));
}

TEST_CASE("neighbouring threads write neighbouring bytes, in a view that starts inside a word", "[memory]") {
    const Device device = GENERATE(every_device());
    const Bytes input = random_bytes(4 * 64, 3);
    const auto in = must(device.upload(input));
    const auto reverse = [](Group<64> group, Slice<const Byte> x, Slice<Byte> y) {
        const auto staged = group.shared<Byte, 64>();
        staged[63 - group.local_id()] = x[64 * group.id() + group.local_id()];
        group.barrier();
        y[64 * group.id() + group.local_id()] = staged[group.local_id()];
    };
    for (const std::size_t start : {0, 1, 2, 3}) {
        Bytes expected(input.size() + 7, 0xA5);
        const auto out = must(device.upload(expected));
        must(device.launch(Groups<64>{4}, reverse, in, must(out.slice(start, input.size()))));
        for (std::size_t i = 0; i < input.size(); ++i) expected[start + i] = input[i ^ 63];
        CHECK(must(out.read()) == expected);
    }
}

constexpr Word row_bytes = 61;

/// Copies, moves and fills runs of bytes within one row, at places and of lengths that `key` chooses.
void shuffle_row(Word key, const Byte* source, Byte* row) {
    std::array<Byte, 48> local{};
    std::memcpy(local.data() + key % 5, source + key / 5 % 7, key / 35 % 44);
    std::memmove(row + key % 11, row + key / 11 % 11, key / 121 % 51);
    std::uint64_t wide = 0;
    std::memcpy(&wide, local.data() + key % 13, sizeof wide);
    wide = ~wide;
    std::memcpy(row + key % 53, &wide, sizeof wide);
    std::memset(row + key % 17, local[key % 48], key / 17 % 9);
}

TEST_CASE("memcpy, memmove and memset work at any alignment and length", "[memory]") {
    const Device device = GENERATE(every_device());
    const Words keys = random_words(500, 1'000'000);
    const Bytes source = random_bytes(keys.size() + 64, 4);
    Bytes rows = random_bytes(keys.size() * row_bytes, 5);
    const auto on_rows = must(device.upload(rows));
    const auto kernel = [](Index i, Input key, Slice<const Byte> from, Slice<Byte> to) {
        shuffle_row(key[i], from.unchecked().data() + i, to.unchecked().data() + i * row_bytes);
    };
    must(device.launch(keys.size(), kernel, must(device.upload(keys)), must(device.upload(source)), on_rows));
    for (Word i = 0; i < keys.size(); ++i) shuffle_row(keys[i], &source[i], &rows[i * row_bytes]);
    CHECK((must(on_rows.read()) == rows));
}

TEST_CASE("atomics on bytes and halves of a word spare their neighbours", "[memory]") {
    const Device device = GENERATE(every_device());
    const auto bytes = must(device.alloc<Byte>(7));
    const auto halves = must(device.alloc<std::int16_t>(3));
    const auto kernel = [](Index i, Slice<Byte> counts, Slice<std::int16_t> least) {
        std::atomic_ref(counts[i % 7]).fetch_add(1, std::memory_order_relaxed);
        const std::atomic_ref cell(least[i % 3]);
        const auto own = static_cast<std::int16_t>(-static_cast<int>(i));
        std::int16_t seen = cell.load(std::memory_order_relaxed);
        while (own < seen && !cell.compare_exchange_weak(seen, own, std::memory_order_relaxed)) {
        }
    };
    must(device.launch(7 * 300, kernel, bytes, halves));
    CHECK(must(bytes.read()) == Bytes(7, 300 % 256));
    CHECK(must(halves.read()) == std::vector<std::int16_t>{-2097, -2098, -2099});
}

}  // namespace
}  // namespace lanewise::test
