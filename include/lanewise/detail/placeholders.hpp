#pragma once
// Device operations. The compiler knows each by its name and replaces the calls in a kernel.
// The bodies serve host code alone, where a kernel's functions are compiled too.

#include <lanewise/detail/abi.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::detail {

/// With a source lane outside the subgroup, `up` and `down` give a thread its own value; the others wrap.
enum class Shuffle : std::uint32_t { index, butterfly, up, down };

/// The threads for which an atomic operation is atomic and ordered.
enum class Scope : std::uint32_t { group, device, system };

/// With `updates`, inline PTX is ordered, and reads its results too.
enum class PtxEffect : std::uint32_t { ordered, pure, updates };

struct PrintValue {
    std::uint64_t bits;  ///< For a text, the most bytes that it has; it also ends at a zero.
    const char* text;
};

/// Says on standard error that host code has used `what`, which only a kernel has, and traps.
[[noreturn]] void trap_outside_kernel(const char* what) noexcept;

extern "C" {

/// Stands for the compiled form of `entry`. `group_size` is 0 for a launch over indices.
/// It has no body, so that a file built by the wrong compiler fails to link, with this name as the hint.
const KernelInfo* lanewise_build_this_file_with_lanewise_cc(void (*entry)(const std::byte*),
                                                            std::uint32_t argument_bytes,
                                                            std::uint32_t argument_alignment,
                                                            std::uint32_t group_size) noexcept;

// Memory.

/// The first element of the view that `slot`, in the argument block, describes.
inline void* lanewise_view(const ViewSlot* /*slot*/, Access /*access*/) noexcept { __builtin_trap(); }
/// An array in the group's shared memory: one for each call left after inlining.
inline void* lanewise_shared(std::size_t /*bytes*/, std::size_t /*alignment*/) noexcept { __builtin_trap(); }
/// The start of the shared memory whose size the launch gives, and that size.
inline void* lanewise_dynamic_shared(std::size_t /*alignment*/) noexcept { __builtin_trap(); }
inline std::uint32_t lanewise_dynamic_shared_bytes() noexcept { __builtin_trap(); }
/// The device's instance of the Global or the Constant that the host has at `variable`.
inline void* lanewise_global(const void* /*variable*/, std::size_t /*bytes*/, Access /*access*/) noexcept {
    trap_outside_kernel("the value of a Global or a Constant; use its read(device) and write(device, value)");
}
/// Gives its scope to each atomic operation and fence that is written in the calling function itself.
inline void lanewise_atomic_scope(Scope /*scope*/) noexcept {}
/// `element` where `in_range`. Otherwise a fault; loads from the `bytes` there give zero, and stores are dropped.
inline void* lanewise_checked(const void* element, bool in_range, std::size_t /*bytes*/) noexcept {
    if (!in_range) __builtin_trap();
    return const_cast<void*>(element);
}
/// Records a fault unless `holds`, and carries on. `what` is a string literal.
inline void lanewise_require(bool holds, const char* /*what*/) noexcept {
    if (!holds) __builtin_trap();
}

// A thread's place.

inline std::uint32_t lanewise_global_id() noexcept { __builtin_trap(); }
inline std::uint32_t lanewise_local_id() noexcept { __builtin_trap(); }
inline std::uint32_t lanewise_group_id() noexcept { __builtin_trap(); }
inline std::uint32_t lanewise_group_count() noexcept { __builtin_trap(); }
inline std::uint32_t lanewise_subgroup_size() noexcept { __builtin_trap(); }

// Operations that every thread of a group, or of a subgroup, reaches together.

inline void lanewise_barrier() noexcept { __builtin_trap(); }
inline void lanewise_subgroup_barrier() noexcept { __builtin_trap(); }
inline std::uint32_t lanewise_shuffle(Shuffle /*mode*/, std::uint32_t /*value*/, std::uint32_t /*operand*/) noexcept {
    __builtin_trap();
}
inline std::uint64_t lanewise_ballot(bool /*vote*/) noexcept { __builtin_trap(); }

/// One thread of each group calls this between two barriers, and waits for those of all the other groups.
/// False if a group has ended instead.
inline bool lanewise_meet_groups() noexcept { __builtin_trap(); }

// Output and time. The runtime has the host's bodies.

/// `kinds` has a PrintKind for each of `values`. It and `format` are constants.
void lanewise_print(const char* format, const char* kinds, const PrintValue* values) noexcept;
std::uint64_t lanewise_clock_cycles() noexcept;
std::uint64_t lanewise_clock_nanoseconds() noexcept;

// Targets and launch properties.

inline bool lanewise_target_has(std::uint32_t /*feature*/) noexcept { return false; }
/// `features` has bit `1 << Feature` set for each one named. The kernel is built for targets that have any of them.
inline void lanewise_target_only(std::uint32_t /*features*/) noexcept {}
inline void lanewise_launch_bounds(std::uint32_t /*resident_groups*/) noexcept {}
inline void lanewise_cluster_size(std::uint32_t /*groups*/) noexcept {}
inline void lanewise_wait_for_previous_launch() noexcept {}
inline void lanewise_allow_next_launch() noexcept {}

// WGSL.

/// The dot product of two words' four signed, or unsigned, bytes.
inline std::uint32_t lanewise_dot4_i8(std::uint32_t /*a*/, std::uint32_t /*b*/) noexcept { __builtin_trap(); }
inline std::uint32_t lanewise_dot4_u8(std::uint32_t /*a*/, std::uint32_t /*b*/) noexcept { __builtin_trap(); }

// PTX.

/// `kinds` has a letter for each operand, and the `results` come first: h, r and l are integers of 16, 32 and 64 bits,
/// f is a float, d a double and p a pointer. The arguments after `effect` are the operands' addresses.
inline void lanewise_inline_ptx(const char* /*code*/, const char* /*kinds*/, std::uint32_t /*results*/,
                                PtxEffect /*effect*/, ...) noexcept {
    __builtin_trap();
}
inline std::uint32_t lanewise_shared_address(const void* /*element*/) noexcept { __builtin_trap(); }

}  // extern "C"

/// The one way to make the types whose constructors are private.
struct Maker {
    template <class T, class... Values>
    static T make(Values... values) {
        return T(static_cast<Values&&>(values)...);
    }
    /// Calls `take` with what a View was made of.
    template <class View, class Take>
    static auto unmake(const View& view, Take take) {
        return take(view.data_, view.layout_, view.fits_);
    }
};

}  // namespace lanewise::detail
