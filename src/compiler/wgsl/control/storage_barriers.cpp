#include "compiler/wgsl/control/storage_barriers.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/wgsl/word_calls.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::wgsl {

namespace {

constexpr llvm::StringRef mark = "wgsl.storage";

using Blocks = llvm::df_iterator_default_set<llvm::BasicBlock*>;

bool is_barrier(const llvm::Instruction& instruction) {
    const std::optional<Placeholder> placeholder = placeholder_of(instruction);
    return placeholder == Placeholder::barrier || placeholder == Placeholder::subgroup_barrier;
}

/// The first barrier on each path from one of `starts`.
std::vector<llvm::CallInst*> next_barriers(std::vector<llvm::Instruction*> starts) {
    std::vector<llvm::CallInst*> barriers;
    llvm::DenseSet<const llvm::Instruction*> seen;
    while (!starts.empty()) {
        llvm::Instruction* at = starts.back();
        starts.pop_back();
        if (!seen.insert(at).second) continue;
        if (is_barrier(*at)) {
            barriers.push_back(llvm::cast<llvm::CallInst>(at));
        } else if (!at->isTerminator()) {
            starts.push_back(at->getNextNode());
        } else {
            for (llvm::BasicBlock* next : llvm::successors(at)) starts.push_back(&next->front());
        }
    }
    return barriers;
}

}  // namespace

void mark_storage_barriers(llvm::Function& function, const std::vector<Root>& roots) {
    std::vector<llvm::Instruction*> writes;
    llvm::DenseMap<const llvm::BasicBlock*, const llvm::Instruction*> last_accesses;
    Blocks leading_to_access;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        const std::optional<WordCall> access = word_call_of(instruction);
        if (!access || roots[access->root].kind != RootKind::view) continue;
        if (access->operation != WordOperation::load && access->operation != WordOperation::load4) {
            writes.push_back(&instruction);
        }
        last_accesses[instruction.getParent()] = &instruction;
        for ([[maybe_unused]] auto* block : llvm::inverse_depth_first_ext(instruction.getParent(), leading_to_access)) {
        }
    }
    for (llvm::CallInst* barrier : next_barriers(std::move(writes))) {
        const llvm::Instruction* last = last_accesses.lookup(barrier->getParent());
        const auto leads_to_access = [&](llvm::BasicBlock* next) { return leading_to_access.contains(next); };
        if ((last != nullptr && barrier->comesBefore(last)) ||
            llvm::any_of(llvm::successors(barrier->getParent()), leads_to_access)) {
            barrier->addFnAttr(llvm::Attribute::get(function.getContext(), mark));
        }
    }
}

bool is_storage_barrier(const llvm::CallInst& barrier) { return barrier.hasFnAttr(mark); }

}  // namespace lanewise::compiler::wgsl
