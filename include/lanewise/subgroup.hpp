#pragma once

#include <lanewise/detail/placeholders.hpp>
#include <lanewise/target.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise {

/// Threads of a group that run in step and exchange values without memory: a warp.
/// Every lane must reach each call below `is_leader` together.
class Subgroup {
public:
    /// A power of two: the constant 32 on `cuda` and `cpu`, and the adapter's on `webgpu`.
    [[nodiscard]] std::uint32_t size() const { return detail::lanewise_subgroup_size(); }
    /// This subgroup's number in its group, and how many the group has.
    [[nodiscard]] std::uint32_t id() const { return detail::lanewise_local_id() / size(); }
    [[nodiscard]] std::uint32_t count() const { return group_size_ / size(); }
    [[nodiscard]] std::uint32_t lane() const { return detail::lanewise_local_id() % size(); }
    [[nodiscard]] bool is_leader() const { return lane() == 0; }

    /// Makes each lane's earlier writes visible to the others.
    void barrier() const { detail::lanewise_subgroup_barrier(); }

    /// The `value` of lane `source % size()`.
    template <class T>
    [[nodiscard]] T shuffle(T value, std::uint32_t source) const {
        return exchange<detail::Shuffle::index>(value, source);
    }
    /// The `value` of lane `lane() ^ mask`. Here and below, the operand is less than `size()`.
    template <class T>
    [[nodiscard]] T shuffle_xor(T value, std::uint32_t mask) const {
        return exchange<detail::Shuffle::butterfly>(value, mask);
    }
    /// The `value` of lane `lane() - distance`, or this lane's own where there is none.
    template <class T>
    [[nodiscard]] T shuffle_up(T value, std::uint32_t distance) const {
        return exchange<detail::Shuffle::up>(value, distance);
    }
    /// The `value` of lane `lane() + distance`, or this lane's own where there is none.
    template <class T>
    [[nodiscard]] T shuffle_down(T value, std::uint32_t distance) const {
        return exchange<detail::Shuffle::down>(value, distance);
    }

    /// Bit `n` is lane `n`'s vote.
    [[nodiscard]] std::uint64_t ballot(bool vote) const { return detail::lanewise_ballot(vote); }
    [[nodiscard]] bool any(bool vote) const { return ballot(vote) != 0; }
    [[nodiscard]] bool all(bool vote) const { return ballot(!vote) == 0; }

    /// Combines all lanes' values, and hands every lane the result. `combine` is associative and commutative.
    template <class T, class Combine>
    [[nodiscard]] T reduce(T value, Combine combine) const {
        LW_UNROLL
        for (std::uint32_t mask = size() / 2; mask > 0; mask /= 2) value = combine(value, shuffle_xor(value, mask));
        return value;
    }
    template <class T>
    [[nodiscard]] T sum(T value) const {
        return reduce(value, [](T a, T b) -> T { return a + b; });
    }
    template <class T>
    [[nodiscard]] T min(T value) const {
        return reduce(value, [](T a, T b) { return b < a ? b : a; });
    }
    template <class T>
    [[nodiscard]] T max(T value) const {
        return reduce(value, [](T a, T b) { return a < b ? b : a; });
    }

private:
    friend detail::Maker;
    explicit Subgroup(std::uint32_t group_size) : group_size_(group_size) {}

    template <detail::Shuffle Mode, class T>
    static T exchange(T value, std::uint32_t operand) {
        static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>, "lanes exchange plain values");
        std::uint32_t words[(sizeof(T) + 3) / 4] = {};
        __builtin_memcpy(words, &value, sizeof(T));
        LW_UNROLL
        for (std::uint32_t& word : words) word = detail::lanewise_shuffle(Mode, word, operand);
        __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
        return value;
    }

    std::uint32_t group_size_;
};

}  // namespace lanewise
