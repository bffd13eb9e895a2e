#pragma once

#include "compiler/kernel.hpp"

namespace lanewise::compiler::ptx {

/// Replaces the maths that PTX has no exact instruction for with NVIDIA's libdevice, which is read only if needed.
Result<void> link_libdevice(llvm::Function& kernel, const Target& target, const std::string& path);

}  // namespace lanewise::compiler::ptx
