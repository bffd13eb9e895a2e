#pragma once

#include "compiler/kernel.hpp"

namespace lanewise::compiler {

/// The result's module defines a check::Image, where one for the CPU defines its entry.
/// Needs: a kernel whose accesses were pinned.
Result<Image> emit_check(Kernel kernel, const Target& target);

}  // namespace lanewise::compiler
