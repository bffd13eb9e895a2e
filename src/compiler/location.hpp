#pragma once
// Finds the line that a user wrote, behind an instruction inlined from a library.

#include <lanewise/result.hpp>

#include <llvm/IR/Instruction.h>

#include <string>
#include <vector>

namespace lanewise::compiler {

struct Frame {
    SourceLocation location;
    std::string function;  ///< The function that holds `location`, unqualified.
};

/// The calls that lead to `instruction`, innermost first, less those in Lanewise's and the toolchain's headers.
std::vector<Frame> call_chain(const llvm::Instruction& instruction);

/// The first of the call chain. An instruction that has lost its line borrows that of a neighbour.
SourceLocation user_location(const llvm::Instruction& instruction);

/// `FILE:LINE:COLUMN`.
std::string to_string(const SourceLocation& location);

}  // namespace lanewise::compiler
