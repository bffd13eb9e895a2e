#pragma once
// The steps of lower_numbers, in their order. Each needs those before it, and no unreachable block.

#include <lanewise/result.hpp>

#include <llvm/IR/Function.h>

namespace lanewise::compiler::wgsl {

/// Drops freeze, hints and the flags that make a result poison, and writes zero for undef and poison.
void define_every_value(llvm::Function& kernel);

/// Guarantees: a vector or an aggregate is only an operand or a result of a call, built or taken apart right there.
/// Of the intrinsics, only those that are particular to a processor keep their vectors.
void scalarise(llvm::Function& kernel);

/// Computes with 16-bit floats in `float`, and with the bits of a `double` where that is exact. Any other use of a
/// `double` is unsupported. Guarantees: a float of another size than 32 bits meets only bitcast, select and phi.
Result<void> lower_float_formats(llvm::Function& kernel);

/// Replaces `frem`, the intrinsics on floats and the C library's maths with built-ins, or with our own bodies.
void lower_float_functions(llvm::Function& kernel);

/// Replaces the intrinsics on integers with plain instructions of any width, and with built-ins.
void lower_integer_functions(llvm::Function& kernel);

/// Guarantees: no division, remainder, or conversion to or from a float, of an integer wider than 32 bits.
/// It leaves intrinsics, so lower_integer_functions runs again after it.
void expand_wide_operations(llvm::Function& kernel);

/// Holds every scalar but an i1, an i32 or a float in 32-bit words, the last of them padded with zeros.
/// An instruction that the earlier steps did not know is unsupported.
Result<void> split_into_words(llvm::Function& kernel);

}  // namespace lanewise::compiler::wgsl
