#pragma once
// What a kernel asks of its target, and what it declares.

#include <llvm/IR/Module.h>

#include <cstdint>
#include <vector>

namespace lanewise::compiler {

/// The feature bits on which the module's code may depend.
std::uint32_t queried_features(llvm::Module& module);

/// Answers each target query, and the size of a subgroup, as a target with `features` does.
void fold_target_queries(llvm::Module& module, std::uint32_t features);

struct Declarations {
    std::vector<std::uint32_t> only;  ///< A target needs one of the features in each of these.
    std::uint32_t resident_groups = 0;
    std::uint32_t cluster_size = 0;
};

/// Removes the calls of target::only, launch_bounds and cluster_size, and returns what they said.
Declarations take_declarations(llvm::Function& entry);

}  // namespace lanewise::compiler
