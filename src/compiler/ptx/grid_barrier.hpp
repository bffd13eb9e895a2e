#pragma once

#include "compiler/kernel.hpp"

namespace lanewise::compiler::ptx {

/// Makes each call of lanewise_meet_groups a wait on the word in the kernel's hidden view for it.
/// The word's low 31 bits are zero between meetings, so launches on one stream can share it.
void lower_grid_barriers(Kernel& kernel);

}  // namespace lanewise::compiler::ptx
