#pragma once
// Launches whose threads work together in groups.

#include <lanewise/detail/placeholders.hpp>
#include <lanewise/subgroup.hpp>
#include <lanewise/view.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lanewise {

/// The shape of a launch: `count` groups of `N` threads, fewer than 2^32 threads in all.
template <std::uint32_t N>
struct Groups {
    static_assert(N > 0 && N <= detail::max_group_size, "a group has 1 to 1024 threads");
    constexpr explicit Groups(std::integral auto groups, std::size_t dynamic_shared_bytes = 0)
        : count(static_cast<std::uint64_t>(groups)), shared_bytes(dynamic_shared_bytes) {}
    std::uint64_t count;
    std::size_t shared_bytes;  ///< Of dynamic shared memory, for each group.
};

/// One thread's view of its group of `N` threads.
template <std::uint32_t N>
class Group {
public:
    [[nodiscard]] static constexpr std::uint32_t size() { return N; }
    /// This group's number, and how many the launch has.
    [[nodiscard]] std::uint32_t id() const { return detail::lanewise_group_id(); }
    [[nodiscard]] std::uint32_t count() const { return detail::lanewise_group_count(); }
    /// The thread's number in its group, and in the launch.
    [[nodiscard]] std::uint32_t local_id() const { return detail::lanewise_local_id(); }
    [[nodiscard]] std::uint32_t global_id() const { return detail::lanewise_global_id(); }

    /// Waits for all of the group's threads, and makes their earlier writes visible. All must reach it.
    void barrier() const { detail::lanewise_barrier(); }

    /// Waits for every thread of the launch, and makes their earlier writes visible. All must reach it.
    /// Calling it makes the launch cooperative: all of its groups run at once, so Device::max_resident_groups is the
    /// most that it may have.
    void grid_barrier() const {
        barrier();
        if (local_id() == 0) {
            detail::lanewise_require(detail::lanewise_meet_groups(), "not every group reaches this grid barrier");
        }
        barrier();
    }

    /// An array that the group shares, not initialised. There is one for each call path:
    /// a helper called from two places has two, and a call in a loop has one.
    template <class T, std::size_t Count>
    [[nodiscard]] Slice<T> shared() const {
        static_assert(std::is_trivially_destructible_v<T>, "shared memory holds plain values");
        constexpr std::size_t alignment = alignof(T) > 16 ? alignof(T) : 16;
        void* first = detail::lanewise_shared(sizeof(T) * Count, alignment);
        return detail::Maker::make<Slice<T>>(static_cast<T*>(first), Count);
    }

    /// The `shared_bytes` that the launch gives each group, as whole elements, not initialised.
    /// Every call views the same bytes; part them with Slice::slice and Slice::as.
    template <class T>
    [[nodiscard]] Slice<T> dynamic_shared() const {
        static_assert(std::is_trivially_destructible_v<T>, "shared memory holds plain values");
        void* first = detail::lanewise_dynamic_shared(alignof(T) > 16 ? alignof(T) : 16);
        const std::size_t count = detail::lanewise_dynamic_shared_bytes() / static_cast<std::uint32_t>(sizeof(T));
        return detail::Maker::make<Slice<T>>(static_cast<T*>(first), count);
    }

    /// The first thread's `value`, in every thread: a condition that may guard a barrier. All must reach it.
    template <class T>
    [[nodiscard]] T uniform(T value) const {
        T* slot = shared<T, 1>().unchecked().data();
        if (local_id() == 0) __builtin_memcpy(static_cast<void*>(slot), &value, sizeof(T));
        barrier();
        const T first = *slot;
        barrier();
        return first;
    }

    [[nodiscard]] Subgroup subgroup() const {
        static_assert(N % 32 == 0, "subgroup operations need a group whose size is a multiple of 32");
        return detail::Maker::make<Subgroup>(N);
    }

private:
    friend detail::Maker;
    Group() = default;
};

}  // namespace lanewise
