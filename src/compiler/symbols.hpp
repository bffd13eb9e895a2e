#pragma once
// What the host's symbols are called in the source, under Itanium's mangling or Microsoft's.

#include <llvm/IR/GlobalValue.h>

#include <string>
#include <vector>

namespace lanewise::compiler {

/// "std::terminate()", or "fputs". It is the same with each standard library, as far as their sources are.
std::string source_name(const llvm::GlobalValue& symbol);

/// The namespaces, functions and classes around a function, outermost first. A return type counts as one more.
/// There is at least one, which may be empty.
std::vector<std::string> scopes_of(const llvm::GlobalValue& function);

}  // namespace lanewise::compiler
