#pragma once

#include "compiler/kernel.hpp"

namespace lanewise::compiler::ptx {

/// The lowest version of PTX, times ten, that is known to serve `kernel`. A lower one loads on older drivers.
std::uint32_t lowest_ptx_version(const llvm::Function& kernel, const Target& target, bool is_grid_constant);

}  // namespace lanewise::compiler::ptx
