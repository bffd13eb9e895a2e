#include "compiler/wgsl/memory/atomics.hpp"
#include "compiler/wgsl/memory/call_words.hpp"
#include "compiler/wgsl/memory/counters.hpp"
#include "compiler/wgsl/memory/merge_accesses.hpp"
#include "compiler/wgsl/memory/pieces.hpp"
#include "compiler/wgsl/memory/pointer_uses.hpp"
#include "compiler/wgsl/memory/resolve_pointers.hpp"
#include "compiler/wgsl/passes.hpp"
#include "compiler/wgsl/words.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler::wgsl {

Result<std::vector<Root>> lower_memory(Kernel& kernel) {
    llvm::Function& entry = *kernel.entry;
    llvm::EliminateUnreachableBlocks(entry);
    narrow_counters(entry);

    lower_pointer_calls(entry);
    // What the C library gave through a pointer can now stay in a variable.
    run_passes(entry, "sroa<preserve-cfg>");
    encode_held_pointers(entry);
    RootTable roots(kernel);
    LW_TRY(resolve_pointers(entry, roots));

    LW_TRY(lower_atomics(entry, roots));
    expand_copies(entry, roots);
    split_accesses(entry);
    run_passes(entry, "early-cse");
    merge_accesses(entry, roots);
    call_words(entry, roots);
    run_passes(entry, "early-cse,adce,instcombine<no-verify-fixpoint>");
    return std::move(roots).take_used(entry);
}

}  // namespace lanewise::compiler::wgsl
