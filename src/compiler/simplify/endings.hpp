#pragma once
// The calls with which each platform's libraries end a program.

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <string>

namespace lanewise::compiler {

/// Microsoft's reports of a failed check return if a debugger's user says so. Guarantees: they end their block.
void end_at_failed_checks(llvm::Module& module);

/// Whether it is a throw, a failed assertion, an abort or the like.
bool ends_the_program(const llvm::Instruction& instruction);

/// The cause that its fault gives: "an index is out of range".
std::string describe_ending(const llvm::CallBase& ending);

}  // namespace lanewise::compiler
