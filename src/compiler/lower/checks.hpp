#pragma once

#include "compiler/kernel.hpp"

#include <llvm/IR/Function.h>

#include <vector>

namespace lanewise::compiler {

/// Replaces `lanewise_checked` with branches round the accesses that it guards, and gathers its faults and those of
/// `lanewise_require` in one value, which goes to `lanewise_report`. Site `n` is at `n - 1` in the result.
/// Accesses to one element are left where, and as aligned as, a back end needs them to make them one.
/// Needs: a flattened kernel with one `ret`, after SROA.
std::vector<FaultSite> lower_checks(llvm::Function& entry);

}  // namespace lanewise::compiler
