#pragma once

#include "compiler/location.hpp"
#include "message/message.hpp"

namespace lanewise::compiler::wgsl {

/// Says, at the user's line, why the kernel cannot exist on WebGPU.
inline std::unexpected<Error> refuse_access(const llvm::Instruction& instruction, std::string_view reason) {
    const SourceLocation location = user_location(instruction);
    return std::unexpected(Error(ErrorKind::unsupported, text("{}: {}", to_string(location), reason), location));
}

}  // namespace lanewise::compiler::wgsl
