#pragma once

#include "compiler/location.hpp"

#include <string>

namespace lanewise::compiler::wgsl {

/// Says, at the user's line behind `instruction`, why the kernel cannot exist on WebGPU.
inline std::unexpected<Error> refuse(const llvm::Instruction& instruction, const std::string& reason) {
    SourceLocation location = user_location(instruction);
    std::string message = to_string(location) + ": " + reason;
    return std::unexpected(Error(ErrorKind::unsupported, std::move(message), std::move(location)));
}

}  // namespace lanewise::compiler::wgsl
