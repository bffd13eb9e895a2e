#pragma once

#include "compiler/analysis/points_to.hpp"
#include "compiler/diagnostic.hpp"

#include <optional>

namespace lanewise::compiler {

/// An error if `instruction` reads, writes or makes memory that a device does not have.
std::optional<Diagnostic> check_memory(const llvm::Instruction& instruction, const PointsTo& points_to);

}  // namespace lanewise::compiler
