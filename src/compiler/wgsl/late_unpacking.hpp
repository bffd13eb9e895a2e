#pragma once

#include "compiler/wgsl/words.hpp"

namespace lanewise::compiler::wgsl {

/// Where part of a word from a view passes through phis, passes the whole word instead, and unpacks that at each use.
/// A GPU waits for a load at the first instruction that reads it, so unpacking at once would undo a prefetch.
/// Needs: lower_numbers.
void unpack_late(llvm::Function& entry, const std::vector<Root>& roots);

}  // namespace lanewise::compiler::wgsl
