#pragma once
// Gives the compiler an entry function and a signature for a kernel that is exported.

#include <lanewise/detail/cuda_kind.hpp>
#include <lanewise/detail/launch.hpp>
#include <lanewise/detail/placeholders.hpp>
#include <lanewise/group.hpp>
#include <lanewise/ptx.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace lanewise::detail {

/// The compiler finds the calls of this. `signature` leads to an ExportedSignature.
extern "C" inline void lanewise_export(const char* /*name*/, void (* /*entry*/)(const std::byte*),
                                       const void* /*signature*/) noexcept {}

template <std::size_t Count>
struct ExportedSignature {
    std::uint32_t group_size;  ///< 0 for a kernel that takes no Group.
    std::uint32_t count;
    ExportedParameter parameters[Count + 1];
};

/// The three parts of one of PTX's special registers.
#define LW_DETAIL_READ_XYZ(name)                                                                                   \
    {pure_ptx<"mov.u32 %0, %" name ".x;", std::uint32_t>(), pure_ptx<"mov.u32 %0, %" name ".y;", std::uint32_t>(), \
     pure_ptx<"mov.u32 %0, %" name ".z;", std::uint32_t>()}

template <auto Function, std::uint32_t GroupSize, class... Parameters>
struct ExportedEntry {
    static_assert(((!std::is_reference_v<Parameters> && Plain<Parameters> && !std::is_same_v<Parameters, Index>) &&
                   ...),
                  "an exported kernel takes pointers and plain values, after a Group<N> if it needs one; "
                  "cuda::thread_index gives a thread's place, and cuda::slice_of makes a Slice of a pointer");

    static constexpr ExportedSignature<sizeof...(Parameters)> signature{
        GroupSize, sizeof...(Parameters), {{cuda_kind<Parameters>, sizeof(Parameters), alignof(Parameters)}...}};

    /// Parameter `n` is reached through the view in slot `n`, which the back end replaces: a pointer is that view's
    /// address, and any other value lies there.
    template <class Parameter>
    static Parameter parameter(const ViewSlot* slot) {
        void* address = lanewise_view(slot, Access::write);
        if constexpr (std::is_pointer_v<Parameter>) {
            return static_cast<Parameter>(address);
        } else {
            return *static_cast<const Parameter*>(address);
        }
    }

    template <std::size_t... Positions>
    static void call([[maybe_unused]] const ViewSlot* slots, std::index_sequence<Positions...> /*positions*/) {
        if constexpr (GroupSize == 0) {
            Function(parameter<Parameters>(slots + Positions)...);
        } else {
            const std::uint32_t block[] = LW_DETAIL_READ_XYZ("ntid");
            lanewise_require(block[0] * block[1] * block[2] == GroupSize,
                             "the block does not have as many threads as the kernel's Group");
            Function(Maker::make<Group<GroupSize>>(), parameter<Parameters>(slots + Positions)...);
        }
    }

    static void entry(const std::byte* block) {
        call(reinterpret_cast<const ViewSlot*>(block + sizeof(LaunchHeader)), std::index_sequence_for<Parameters...>{});
    }
};

template <class T>
inline constexpr std::uint32_t group_size_of = 0;
template <std::uint32_t N>
inline constexpr std::uint32_t group_size_of<Group<N>> = N;

template <auto Function, class... Parameters>
ExportedEntry<Function, 0, Parameters...> exported_entry(void (*)(Parameters...));
template <auto Function, class First, class... Parameters>
    requires(group_size_of<std::remove_cvref_t<First>> != 0)
ExportedEntry<Function, group_size_of<std::remove_cvref_t<First>>, Parameters...> exported_entry(
    void (*)(First, Parameters...));

template <auto Function>
using Exporter = decltype(exported_entry<Function>(Function));

}  // namespace lanewise::detail
