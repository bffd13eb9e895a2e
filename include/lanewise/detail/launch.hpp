#pragma once
// Turns a typed launch into an argument block for the runtime, and an entry function for the compiler.
// Both sides take their offsets from one layout, so they cannot disagree.

#include <lanewise/detail/abi.hpp>
#include <lanewise/detail/arguments.hpp>
#include <lanewise/detail/placeholders.hpp>
#include <lanewise/detail/threads.hpp>
#include <lanewise/group.hpp>
#include <lanewise/result.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace lanewise::detail {

class DeviceState;
class StreamState;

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

/// See Device::max_resident_groups.
Result<std::uint32_t> resident_groups(DeviceState& device, const KernelInfo& kernel, std::uint32_t group_size,
                                      std::size_t shared_bytes);

/// An error unless the launch's sizes are within those of the argument's `owners`, which are `what`.
Result<void> check_owners(const KernelInfo& kernel, std::uint32_t position, const char* what,
                          const std::uint64_t* owners, const std::uint64_t* sizes, std::size_t rank);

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
    (add(std::is_same_v<Fields, Nothing> ? 0 : sizeof(Fields), alignof(Fields)), ...);
    return layout;
}

template <class Shape, class Kernel, class Positions, class... Arguments>
struct Launcher;

template <class Shape, class Kernel, std::size_t... Positions, class... Arguments>
struct Launcher<Shape, Kernel, std::index_sequence<Positions...>, Arguments...> {
    static_assert(std::is_class_v<Kernel>, "pass a function as kernel<function>, so that its body is known");
    static_assert(Plain<Kernel>,
                  "a kernel captures plain values only; upload a container and pass its buffer as an argument");
    static_assert(((DeviceMemory<Arguments> || Plain<Arguments>) && ...),
                  "a kernel's arguments are buffers and plain values; upload a container first");

    using Thread = Threads<Shape>::Thread;
    using Grid = Threads<Shape>::Grid;
    static constexpr std::uint32_t group_size = Threads<Shape>::group_size;
    static_assert(std::is_invocable_v<Kernel&, Thread&, typename Probe<Arguments>::Type&...>,
                  "the kernel's parameters do not match the launch: first an Index, or the launch's Group<N> or "
                  "Point<Rank>; then a Slice or Disjoint of the same element type for each buffer, a View or Disjoint "
                  "for each shaped one, a Disjoint<Slice<T>> for chunks, a Disjoint<View<T, Rank>> for tiles, and each "
                  "other value");

    template <std::size_t Position, class Candidate>
    static constexpr bool takes =
        std::is_invocable_v<Kernel&, Thread&,
                            std::conditional_t<Positions == Position, Candidate, typename Probe<Arguments>::Type>&...>;

    /// Memory gets the fewest rights with which the kernel takes it.
    template <std::size_t Position, class Argument>
    static consteval auto choose_field() {
        if constexpr (!DeviceMemory<Argument>) {
            return ValueField<Argument>{};
        } else if constexpr (using Views = Probe<Argument>::Arrangement; takes<Position, typename Views::Readable>) {
            return MemoryField<Views, Access::read>{};
        } else if constexpr (takes<Position, typename Views::Writable>) {
            return MemoryField<Views, Access::write>{};
        } else {
            static_assert(group_size == 0, "a Disjoint needs a launch over indices; in groups, use a Slice");
            return MemoryField<Views, Access::disjoint>{};
        }
    }
    template <std::size_t Position, class Argument>
    using Field = decltype(choose_field<Position, Argument>());

    static constexpr auto layout = lay_out<Kernel, typename Field<Positions, Arguments>::Stored..., Grid>();
    static constexpr std::uint32_t grid_offset = layout.offsets[sizeof...(Arguments) + 1];
    static_assert(layout.bytes <= max_argument_bytes,
                  "a kernel's captures and arguments are limited to 4 KiB; put larger data in a buffer");

    /// Each thread has its own copy of the kernel, which a mutable lambda or member may change.
    static void call(const Kernel& kernel, Thread thread, Field<Positions, Arguments>::Parameter... parameters) {
        Kernel own = kernel;
        own(thread, parameters...);
    }

    /// What each thread runs. Only the compiler ever looks at it.
    static void entry(const std::byte* block) {
        const Thread thread = Threads<Shape>::this_thread(*reinterpret_cast<const Grid*>(block + grid_offset));
        call(*reinterpret_cast<const Kernel*>(block + layout.offsets[0]), thread,
             Field<Positions, Arguments>::unpack(
                 block + std::integral_constant<std::uint32_t, layout.offsets[Positions + 1]>::value, thread)...);
    }

    template <std::size_t Position, class Argument>
    static void pack(std::byte* block, ViewBinding*& view, const Argument& argument) {
        constexpr std::uint32_t offset = layout.offsets[Position + 1];
        if constexpr (DeviceMemory<Argument>) {
            const Region region = region_of(argument);
            *view++ = {region, region.bytes / sizeof(typename Argument::value_type), Field<Position, Argument>::access,
                       offset, Position + 1};
            if constexpr (requires { typename Argument::Arrangement; }) {
                const typename Field<Position, Argument>::Stored stored{{}, argument.arrangement()};
                __builtin_memcpy(block + offset, &stored, sizeof stored);
            }
        } else {
            __builtin_memcpy(block + offset, &argument, sizeof(Argument));
        }
    }

    /// False, with the reason in `refusal`, where some thread would have no part of a Disjoint with its own structure.
    template <std::size_t Position, class Argument>
    static bool is_covered([[maybe_unused]] const KernelInfo& kernel, [[maybe_unused]] Shape shape,
                           [[maybe_unused]] const Argument& argument, [[maybe_unused]] Result<void>& refusal) {
        if constexpr (requires { typename Argument::Arrangement; }) {
            if constexpr (Field<Position, Argument>::access == Access::disjoint) {
                const auto owners = argument.owners();
                const auto sizes = Threads<Shape>::sizes_against(shape, argument.arrangement());
                refusal = check_owners(kernel, Position + 1, Argument::Arrangement::owned, owners.values, sizes.values,
                                       sizeof owners.values / sizeof owners.values[0]);
                return refusal.has_value();
            }
        }
        return true;
    }

    static const KernelInfo* compiled() {
        constexpr std::uint32_t bytes = layout.bytes;
        constexpr std::uint32_t alignment = layout.alignment;
        return lanewise_build_this_file_with_lanewise_cc(&entry, bytes, alignment, group_size);
    }

    static Result<void> launch(StreamState& stream, Shape shape, const Kernel& kernel, const Arguments&... arguments) {
        constexpr std::uint32_t bytes = layout.bytes;
        constexpr std::uint32_t alignment = layout.alignment;
        constexpr std::size_t view_count = (std::size_t{0} + ... + DeviceMemory<Arguments>);
        const KernelInfo* info = compiled();
        if (Result<void> refusal; !(is_covered<Positions>(*info, shape, arguments, refusal) && ...)) return refusal;

        alignas(alignment) std::byte block[bytes] = {};
        ViewBinding views[view_count + 1];
        [[maybe_unused]] ViewBinding* next_view = views;
        if constexpr (!std::is_empty_v<Kernel>) __builtin_memcpy(block + layout.offsets[0], &kernel, sizeof(Kernel));
        (pack<Positions>(block, next_view, arguments), ...);
        if constexpr (!std::is_same_v<Grid, Nothing>) {
            const Grid grid(shape);
            __builtin_memcpy(block + grid_offset, &grid, sizeof grid);
        }
        return submit(stream, {info, Threads<Shape>::count(shape), group_size, block, bytes, views, view_count,
                               Threads<Shape>::shared_bytes(shape)});
    }
};

template <class Kernel, class... Arguments>
Result<void> launch(StreamState& stream, std::uint64_t count, const Kernel& kernel, const Arguments&... arguments) {
    return Launcher<std::uint64_t, Kernel, std::index_sequence_for<Arguments...>, Arguments...>::launch(
        stream, count, kernel, arguments...);
}

template <LaunchShape Shape, class Kernel, class... Arguments>
Result<void> launch(StreamState& stream, Shape shape, const Kernel& kernel, const Arguments&... arguments) {
    return Launcher<Shape, Kernel, std::index_sequence_for<Arguments...>, Arguments...>::launch(stream, shape, kernel,
                                                                                                arguments...);
}

}  // namespace lanewise::detail
