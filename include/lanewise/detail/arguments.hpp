#pragma once
// What a launch's argument is in the argument block, and which of a kernel's parameters it can become.

#include <lanewise/detail/abi.hpp>
#include <lanewise/detail/placeholders.hpp>
#include <lanewise/view.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#if __has_cpp_attribute(msvc::no_unique_address)
#define LW_DETAIL_NO_UNIQUE_ADDRESS [[msvc::no_unique_address]]
#else
#define LW_DETAIL_NO_UNIQUE_ADDRESS [[no_unique_address]]
#endif

namespace lanewise::detail {

class Allocation;

/// Bytes of one allocation. `allocation` is null for a buffer that was moved from, or never made.
struct Region {
    Allocation* allocation = nullptr;
    std::size_t offset = 0;
    std::size_t bytes = 0;
};

/// A Buffer, or a range of one: what becomes a view in a kernel.
template <class T>
concept DeviceMemory = requires(const T& memory) {
    typename T::value_type;
    { region_of(memory) } -> std::same_as<Region>;
};

/// A value that means the same after a copy of its bytes. Unlike trivial copyability, this admits `std::pair`.
template <class T>
concept Plain = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

/// How a Buffer's elements become a kernel's views. Memory with more structure has its own `arrangement()`, which
/// travels in the argument block, and `owners()`, which bounds a launch that takes it as a Disjoint.
template <class T>
struct Flat {
    using Element = T;
    using Readable = Slice<const T>;
    using Writable = Slice<T>;
    using Own = Disjoint<T>;

    static Writable whole(T* first, std::size_t count) { return Maker::make<Writable>(first, count); }
    template <class Thread>
    static Own own(T* first, std::size_t count, Thread /*thread*/) {
        return Maker::make<Own>(first + lanewise_global_id(), count);
    }
};

template <DeviceMemory Memory>
auto arrangement_of(const Memory& memory) {
    if constexpr (requires { typename Memory::Arrangement; }) {
        return memory.arrangement();
    } else {
        return Flat<typename Memory::value_type>{};
    }
}

/// Stands for a buffer while its kernel's parameters are probed.
template <class Arrangement>
struct AnyView {
    operator typename Arrangement::Readable&() const;
    operator typename Arrangement::Writable&() const;
    operator typename Arrangement::Own&() const;
};

template <class Argument>
struct Probe {
    using Type = Argument;
};
template <DeviceMemory Argument>
struct Probe<Argument> {
    using Arrangement = decltype(arrangement_of(std::declval<const Argument&>()));
    using Type = AnyView<Arrangement>;
};

/// What an argument block holds for a plain value, and how a thread makes its parameter of that.
template <class T>
struct ValueField {
    using Parameter = T;
    using Stored = T;

    template <class Thread>
    static T unpack(const std::byte* field, Thread /*thread*/) {
        return *reinterpret_cast<const T*>(field);
    }
};

/// The same for memory.
template <class Arrangement, Access Rights>
struct MemoryField {
    static constexpr Access access = Rights;
    using Parameter = std::conditional_t<
        Rights == Access::disjoint, typename Arrangement::Own,
        std::conditional_t<Rights == Access::read, typename Arrangement::Readable, typename Arrangement::Writable>>;
    struct Stored {
        ViewSlot slot;
        LW_DETAIL_NO_UNIQUE_ADDRESS Arrangement arrangement;
    };

    template <class Thread>
    static Parameter unpack(const std::byte* field, [[maybe_unused]] Thread thread) {
        const auto* stored = reinterpret_cast<const Stored*>(field);
        auto* first = static_cast<Arrangement::Element*>(lanewise_view(&stored->slot, Rights));
        const auto count = static_cast<std::size_t>(stored->slot.count);
        if constexpr (Rights == Access::disjoint) {
            return stored->arrangement.own(first, count, thread);
        } else {
            return stored->arrangement.whole(first, count);
        }
    }
};

}  // namespace lanewise::detail
