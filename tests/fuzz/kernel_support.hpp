#pragma once
// What a generated kernel sees, on a device and on the host alike.

#include <lanewise/atomic.hpp>
#include <lanewise/device.hpp>
#include <lanewise/kernel.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/vec.hpp>

#include <cstdint>
#include <limits>
#include <span>

namespace lanewise::fuzz {

using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

// The shapes below are repeated in scope.py.

struct Record {
    u8 tag;
    u32 low : 5;
    i32 middle : 13;
    i16 pair[2];
    i64 wide : 41;
    u64 rest : 9;
    i8 last;
    bool operator==(const Record&) const = default;
};

struct Arguments {
    i8 small;
    u32 word;
    u16 list[3];
    i64 wide;
};

/// Not a multiple of any device's group or vector.
inline constexpr u32 index_count = 70;
inline constexpr u32 group_count = 3;

struct Views {
    Slice<const u32> in;  ///< 64 elements.
    // Each thread owns a few elements of these. Bytes and halves share words with the next thread's.
    Slice<u32> words;       ///< 4 each.
    Slice<u8> bytes;        ///< 7 each.
    Slice<i16> halves;      ///< 3 each.
    Slice<u64> longs;       ///< 2 each.
    Slice<Record> records;  ///< 1 each.
    Slice<u32> totals;      ///< 8 in all, for atomics.
};

/// Whether `a / b` and `a % b` are defined.
template <class T>
bool divides(T a, T b) {
    constexpr T lowest = std::numeric_limits<T>::min();
    return b != 0 && (lowest == 0 || a != lowest || b != T(-1));
}

/// Reduces any integer to a word.
inline u32 fold(u64 value) { return static_cast<u32>(value) + static_cast<u32>(value >> 32) * 4; }

/// Stands in for a Group on the host, where each thread is a fiber.
struct HostGroup {
    u32 number;
    u32 thread;
    u32 size;

    [[nodiscard]] u32 id() const { return number; }
    [[nodiscard]] u32 local_id() const { return thread; }
    [[nodiscard]] u32 global_id() const { return number * size + thread; }
    void barrier() const;

    /// A kernel asks for each array once, so a count of the thread's calls tells the arrays apart.
    template <class T, std::size_t Count>
    [[nodiscard]] Slice<T> shared() {
        return detail::Maker::make<Slice<T>>(static_cast<T*>(shared_array(arrays++, sizeof(T) * Count)), Count);
    }
    template <class T>
    [[nodiscard]] T uniform(T value) const {
        return static_cast<T>(exchange(value, 0));
    }
    /// The kernels exchange only within four lanes, which every subgroup has.
    [[nodiscard]] const HostGroup& subgroup() const { return *this; }
    template <class T>
    [[nodiscard]] T shuffle_xor(T value, u32 mask) const {
        return static_cast<T>(exchange(value, thread ^ mask));
    }

    [[nodiscard]] u64 exchange(u64 value, u32 source) const;
    static void* shared_array(u32 number, std::size_t bytes);
    u32 arrays = 0;
};

using IndexKernel = void(u32 id, Views views, Arguments arguments);
using HostGroupKernel = void(HostGroup group, Views views, Arguments arguments);

/// Runs one group on the host. False if its threads disagree about a barrier.
bool run_host_group(HostGroupKernel& kernel, u32 number, u32 size, const Views& views, const Arguments& arguments);

struct Buffers {
    BufferSlice<u32> in, words;
    BufferSlice<u8> bytes;
    BufferSlice<i16> halves;
    BufferSlice<u64> longs;
    BufferSlice<Record> records;
    BufferSlice<u32> totals;
};

struct Case {
    u64 seed;
    /// Null in a program that only looks for undefined behaviour on the host.
    Result<void> (*launch)(const Device& device, const Buffers& buffers, const Arguments& arguments);
    IndexKernel* over_indices = nullptr;
    HostGroupKernel* in_groups = nullptr;
    u32 group_size = 0;
};

template <auto Kernel, u32 GroupSize>
Result<void> launch(const Device& device, const Buffers& on, const Arguments& arguments) {
    using Thread = std::conditional_t<GroupSize == 0, Index, Group<GroupSize>>;
    const auto entry = [](Thread thread, Slice<const u32> in, Slice<u32> words, Slice<u8> bytes, Slice<i16> halves,
                          Slice<u64> longs, Slice<Record> records, Slice<u32> totals, Arguments values) {
        Kernel(thread, {in, words, bytes, halves, longs, records, totals}, values);
    };
    if constexpr (GroupSize == 0) {
        return device.launch(index_count, entry, on.in, on.words, on.bytes, on.halves, on.longs, on.records, on.totals,
                             arguments);
    } else {
        return device.launch(Groups<GroupSize>{group_count}, entry, on.in, on.words, on.bytes, on.halves, on.longs,
                             on.records, on.totals, arguments);
    }
}

/// The whole of a program's `main`. An argument is the seed to start from.
int run_cases(std::span<const Case> cases, int argument_count, char** arguments);

}  // namespace lanewise::fuzz
