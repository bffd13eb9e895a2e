#pragma once

#include <string>

namespace lanewise::compiler::ptx {

/// Respells the instructions that ptxas 13.0 assembles wrongly. It works on the text, since LLVM's instruction
/// selection turns every other spelling back into them.
std::string avoid_assembler_faults(std::string ptx);

}  // namespace lanewise::compiler::ptx
