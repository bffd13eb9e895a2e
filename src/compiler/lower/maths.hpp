#pragma once
// The parts of the C library that a kernel may call.

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/Module.h>

namespace lanewise::compiler {

/// Whether `name` is a function of <math.h>, in float or double, that every back end provides.
bool is_maths_function(llvm::StringRef name);

/// Gives bodies to the functions that `module` declares and that neither a back end nor a header defines:
/// those of <string.h>, <stdlib.h> and <complex.h>, and the compiler's complex multiplication and division.
/// The bodies are internal and unoptimised, and call only what is_maths_function admits.
void define_library_functions(llvm::Module& module);

}  // namespace lanewise::compiler
