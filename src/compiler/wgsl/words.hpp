#pragma once
// The form that a kernel takes on its way to WGSL: memory as arrays of 32-bit words, and no pointers.
//
// A root is one such array. Each access is a call whose first operand is the root's number, a constant:
//
//     i32       @wgsl.load(i32 root, i32 word)
//     void      @wgsl.store(i32 root, i32 word, i32 value)
//     <4 x i32> @wgsl.load4(i32 root, i32 quad)                       ; words 4 * quad to 4 * quad + 3
//     void      @wgsl.store4(i32 root, i32 quad, <4 x i32> value)
//     i32       @wgsl.atomic.OP(i32 root, i32 word, i32 value)        ; the old value
//     i32       @wgsl.compare_exchange(i32 root, i32 word, i32 expected, i32 desired)  ; strong; the old value
//
// OP is add, sub, and, or, xor, umin, umax, exchange, or load (which ignores its value). Only views and shared arrays
// have atomics, and only they and the argument block have quads.
//
// A WGSL built-in function is a call of `@wgsl.builtin.NAME.TYPE`, with TYPE `u32`, `i32` or `f32` saying how its
// integer operands are read: `@wgsl.builtin.firstLeadingBit.u32`, `@wgsl.builtin.exp2.f32`.
// `float @wgsl.builtin.unpack2x16float.u32(i32)` is the first component, `.x`. `@wgsl.builtin.dot4I8Packed.u32` has an
// i32 as its WGSL result. Neither naga nor Tint needs a `requires` directive for the packed dot products.

#include "compiler/kernel.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::compiler::wgsl {

enum class RootKind : std::uint8_t { arguments, view, shared, local, constant };

struct Root {
    RootKind kind;
    std::string name;  ///< A hint for the reader of the WGSL; it may be empty, repeated or no identifier.
    /// A view's: the offset of its ViewSlot in the argument block. The slot's `address` is a byte offset in the root.
    std::uint32_t slot = 0;
    std::uint32_t words = 0;              ///< The length of anything but a view.
    std::vector<std::uint32_t> contents;  ///< A constant's.

    /// Whether it is the shared array whose size the launch gives, and not `words`.
    [[nodiscard]] bool is_dynamic() const { return name == dynamic_shared_name; }
};

/// Rewrites every use of memory as the calls above, and returns the roots by number.
/// Guarantees: no pointer, alloca, global, load, store or atomic instruction is left. Values keep any other type.
Result<std::vector<Root>> lower_memory(Kernel& kernel);

/// Needs: lower_memory. Guarantees: every value is an i1, i32 or float, but for the <4 x i32> that extractelement
/// takes from a load4 and insertelement builds for a store4. No intrinsic or C library call is left, only built-ins.
/// `lanewise_ballot` has become `i32 @wgsl.ballot(i1 vote)`, since a subgroup has at most 32 lanes.
Result<void> lower_numbers(Kernel& kernel);

}  // namespace lanewise::compiler::wgsl
