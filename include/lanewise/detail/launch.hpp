#pragma once
// Turns a typed launch into an argument block for the runtime, and an entry function for the compiler.
// Both sides take their offsets from one layout, so they cannot disagree.

#include <lanewise/detail/abi.hpp>
#include <lanewise/detail/placeholders.hpp>
#include <lanewise/group.hpp>
#include <lanewise/result.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace lanewise::detail {

class Allocation;
class StreamState;

/// Bytes of one allocation. `allocation` is null for a buffer that was moved from, or never made.
struct Region {
    Allocation* allocation = nullptr;
    std::size_t offset = 0;
    std::size_t bytes = 0;
};

struct ViewBinding {
    Region region;
    std::size_t count;  ///< Elements.
    Access access;
    std::uint32_t slot;      ///< The offset of its ViewSlot in the argument block.
    std::uint32_t position;  ///< Among the launch's arguments after the kernel, from 1.
};

struct Launch {
    const KernelInfo* kernel;
    std::uint64_t count;       ///< Indices, or groups; not yet checked.
    std::uint32_t group_size;  ///< 0 for a launch over indices.
    std::byte* arguments;      ///< Complete but for its LaunchHeader and each ViewSlot.
    std::size_t argument_bytes;
    const ViewBinding* views;
    std::size_t view_count;
    std::size_t shared_bytes = 0;  ///< Of dynamic shared memory, for each group; not yet checked.
};

/// Checks a launch and queues it. Nothing in `launch` is used after the call.
Result<void> submit(StreamState& stream, const Launch& launch);

/// A Buffer, or a range of one: what becomes a view in a kernel.
template <class T>
concept DeviceMemory = requires(const T& memory) {
    typename T::value_type;
    { region_of(memory) } -> std::same_as<Region>;
};

/// A value that means the same after a copy of its bytes. Unlike trivial copyability, this admits `std::pair`.
template <class T>
concept Plain = std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

/// Stands for a buffer while its kernel's parameters are probed.
template <class T>
struct AnyView {
    operator Slice<const T>&() const;
    operator Slice<T>&() const;
    operator Disjoint<T>&() const;
};

template <class Argument>
struct Probe {
    using Type = Argument;
};
template <DeviceMemory Argument>
struct Probe<Argument> {
    using Type = AnyView<typename Argument::value_type>;
};

template <class Parameter>
struct ViewTraits;
template <class T>
struct ViewTraits<Slice<T>> {
    using Element = T;
    static constexpr Access access = std::is_const_v<T> ? Access::read : Access::write;
};
template <class T>
struct ViewTraits<Disjoint<T>> {
    using Element = T;
    static constexpr Access access = Access::disjoint;
};
template <class Parameter>
concept View = requires { ViewTraits<Parameter>::access; };

/// What an argument block holds for a parameter.
template <class Parameter>
using Stored = std::conditional_t<View<Parameter>, ViewSlot, Parameter>;

template <std::size_t Count>
struct BlockLayout {
    std::uint32_t offsets[Count] = {};
    std::uint32_t bytes = sizeof(LaunchHeader);
    std::uint32_t alignment = alignof(LaunchHeader);
};

template <class... Fields>
consteval BlockLayout<sizeof...(Fields)> lay_out() {
    BlockLayout<sizeof...(Fields)> layout;
    std::size_t field = 0;
    const auto add = [&](std::uint32_t bytes, std::uint32_t alignment) {
        layout.offsets[field] = (layout.bytes + alignment - 1) / alignment * alignment;
        layout.bytes = layout.offsets[field++] + bytes;
        if (alignment > layout.alignment) layout.alignment = alignment;
    };
    (add(sizeof(Fields), alignof(Fields)), ...);
    return layout;
}

template <class Parameter>
Parameter unpack(const std::byte* field) {
    if constexpr (View<Parameter>) {
        using Traits = ViewTraits<Parameter>;
        const auto* slot = reinterpret_cast<const ViewSlot*>(field);
        auto* first = static_cast<Traits::Element*>(lanewise_view(slot, Traits::access));
        return Maker::make<Parameter>(first, static_cast<std::size_t>(slot->count));
    } else {
        return *reinterpret_cast<const Parameter*>(field);
    }
}

template <std::uint32_t GroupSize, class Kernel, class Positions, class... Arguments>
struct Launcher;

template <std::uint32_t GroupSize, class Kernel, std::size_t... Positions, class... Arguments>
struct Launcher<GroupSize, Kernel, std::index_sequence<Positions...>, Arguments...> {
    static_assert(std::is_class_v<Kernel>, "pass a function as kernel<function>, so that its body is known");
    static_assert(Plain<Kernel>,
                  "a kernel captures plain values only; upload a container and pass its buffer as an argument");
    static_assert(((DeviceMemory<Arguments> || Plain<Arguments>) && ...),
                  "a kernel's arguments are buffers and plain values; upload a container first");

    using Thread = std::conditional_t<GroupSize == 0, Index, Group<GroupSize>>;
    static_assert(std::is_invocable_v<Kernel&, Thread&, typename Probe<Arguments>::Type&...>,
                  "the kernel's parameters do not match the launch: first an Index, or the launch's Group<N>; "
                  "then a Slice or Disjoint of the same element type for each buffer, and each other value");

    template <std::size_t Position, class Candidate>
    static constexpr bool takes =
        std::is_invocable_v<Kernel&, Thread&,
                            std::conditional_t<Positions == Position, Candidate, typename Probe<Arguments>::Type>&...>;

    /// The view with the fewest rights that the kernel takes at `Position`, or the argument's own type.
    template <std::size_t Position, class Argument>
    static consteval auto parameter_type() {
        if constexpr (!DeviceMemory<Argument>) {
            return std::type_identity<Argument>{};
        } else if constexpr (using T = Argument::value_type; takes<Position, Slice<const T>>) {
            return std::type_identity<Slice<const T>>{};
        } else if constexpr (takes<Position, Slice<T>>) {
            return std::type_identity<Slice<T>>{};
        } else {
            static_assert(GroupSize == 0, "a Disjoint needs a launch over indices; in groups, use a Slice");
            return std::type_identity<Disjoint<T>>{};
        }
    }
    template <std::size_t Position, class Argument>
    using Parameter = decltype(parameter_type<Position, Argument>())::type;

    static constexpr auto layout = lay_out<Kernel, Stored<Parameter<Positions, Arguments>>...>();
    static_assert(layout.bytes <= max_argument_bytes,
                  "a kernel's captures and arguments are limited to 4 KiB; put larger data in a buffer");

    static Thread this_thread() {
        if constexpr (GroupSize == 0) {
            return Maker::make<Index>(lanewise_global_id());
        } else {
            return Maker::make<Thread>();
        }
    }

    /// Each thread has its own copy of the kernel, which a mutable lambda or member may change.
    static void call(const Kernel& kernel, Thread thread, Parameter<Positions, Arguments>... parameters) {
        Kernel own = kernel;
        own(thread, parameters...);
    }

    /// What each thread runs. Only the compiler ever looks at it.
    static void entry(const std::byte* block) {
        call(*reinterpret_cast<const Kernel*>(block + layout.offsets[0]), this_thread(),
             unpack<Parameter<Positions, Arguments>>(
                 block + std::integral_constant<std::uint32_t, layout.offsets[Positions + 1]>::value)...);
    }

    template <std::size_t Position, class Argument>
    static void pack(std::byte* block, ViewBinding*& view, const Argument& argument) {
        constexpr std::uint32_t offset = layout.offsets[Position + 1];
        if constexpr (DeviceMemory<Argument>) {
            constexpr Access access = ViewTraits<Parameter<Position, Argument>>::access;
            *view++ = {region_of(argument), argument.size(), access, offset, Position + 1};
        } else {
            __builtin_memcpy(block + offset, &argument, sizeof(Argument));
        }
    }

    static Result<void> launch(StreamState& stream, std::uint64_t count, std::size_t shared_bytes, const Kernel& kernel,
                               const Arguments&... arguments) {
        constexpr std::uint32_t bytes = layout.bytes;
        constexpr std::uint32_t alignment = layout.alignment;
        constexpr std::size_t view_count = (std::size_t{0} + ... + DeviceMemory<Arguments>);
        alignas(alignment) std::byte block[bytes] = {};
        ViewBinding views[view_count + 1];
        [[maybe_unused]] ViewBinding* next_view = views;
        if constexpr (!std::is_empty_v<Kernel>) __builtin_memcpy(block + layout.offsets[0], &kernel, sizeof(Kernel));
        (pack<Positions>(block, next_view, arguments), ...);
        const KernelInfo* info = lanewise_build_this_file_with_lanewise_cc(&entry, bytes, alignment, GroupSize);
        return submit(stream, {info, count, GroupSize, block, bytes, views, view_count, shared_bytes});
    }
};

template <class Shape>
inline constexpr bool is_launch_shape = false;
template <std::uint32_t N>
inline constexpr bool is_launch_shape<Groups<N>> = true;
template <class Shape>
concept LaunchShape = is_launch_shape<Shape>;

template <class Kernel, class... Arguments>
Result<void> launch(StreamState& stream, std::uint64_t count, const Kernel& kernel, const Arguments&... arguments) {
    return Launcher<0, Kernel, std::index_sequence_for<Arguments...>, Arguments...>::launch(stream, count, 0, kernel,
                                                                                            arguments...);
}

template <std::uint32_t N, class Kernel, class... Arguments>
Result<void> launch(StreamState& stream, Groups<N> groups, const Kernel& kernel, const Arguments&... arguments) {
    return Launcher<N, Kernel, std::index_sequence_for<Arguments...>, Arguments...>::launch(
        stream, groups.count, groups.shared_bytes, kernel, arguments...);
}

}  // namespace lanewise::detail
