#include "compiler/wgsl/memory/atomics.hpp"
#include "compiler/wgsl/memory/call_words.hpp"
#include "compiler/wgsl/memory/merge_accesses.hpp"
#include "compiler/wgsl/memory/pieces.hpp"
#include "compiler/wgsl/memory/pointer_uses.hpp"
#include "compiler/wgsl/memory/resolve_pointers.hpp"
#include "compiler/wgsl/memory/tidy.hpp"
#include "compiler/wgsl/words.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler::wgsl {

Result<std::vector<Root>> lower_memory(Kernel& kernel) {
    llvm::Function& entry = *kernel.entry;
    narrow_view_counts(entry);
    // Twice: first so that results such as frexp's can be promoted, and then for the calls that LLVM has added.
    lower_pointer_calls(entry);
    promote_local_arrays(entry);
    lower_pointer_calls(entry);
    narrow_counters(entry);

    llvm::EliminateUnreachableBlocks(entry);
    encode_held_pointers(entry);
    RootTable roots(kernel);
    LW_TRY(resolve_pointers(entry, roots));

    LW_TRY(lower_atomics(entry, roots));
    expand_copies(entry, roots);
    split_accesses(entry);
    merge_equal_values(entry);
    merge_accesses(entry, roots);
    call_words(entry, roots);
    simplify_words(entry);
    return std::move(roots).take_used(entry);
}

}  // namespace lanewise::compiler::wgsl
