#include "compiler/cpu/uniformity.hpp"

#include "compiler/analysis/divergence.hpp"
#include "compiler/cpu/memory_objects.hpp"

#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::cpu {

namespace {

/// Finds the loads that one member's later store could change before the next member makes them. Such a race is
/// harmless on a GPU when only the storing thread uses what it loaded, so each member must keep its own result.
class LaterStores {
public:
    explicit LaterStores(const Team& team) : team_(team) {
        for (llvm::Instruction& instruction : llvm::instructions(*team.function)) {
            if (!instruction.mayWriteToMemory()) continue;
            for (const llvm::Value* object : objects_accessed_by(instruction)) {
                add(is_known_object(object) ? object : nullptr, instruction.getParent());
            }
        }
    }

    [[nodiscard]] bool may_change(const llvm::LoadInst& load) const {
        return llvm::any_of(objects_accessed_by(load), [&](const llvm::Value* object) {
            if (llvm::isa<llvm::Argument>(object)) return false;
            return !is_known_object(object) || ahead_.contains({object, load.getParent()}) ||
                   ahead_.contains({nullptr, load.getParent()});
        });
    }

private:
    void add(const llvm::Value* object, llvm::BasicBlock* store_block) {
        llvm::SmallVector<llvm::BasicBlock*> pending{store_block};
        while (!pending.empty()) {
            llvm::BasicBlock* block = pending.pop_back_val();
            if (team_.meets_at(block) || !ahead_.insert({object, block}).second) continue;
            llvm::append_range(pending, llvm::predecessors(block));
        }
    }

    const Team& team_;
    /// An object (null for any), and a block that leads to a store to it with no meeting between.
    llvm::DenseSet<std::pair<const llvm::Value*, const llvm::BasicBlock*>> ahead_;
};

}  // namespace

Uniformity find_uniformity(const Team& team) {
    const LaterStores later_stores(team);
    const Divergence divergence(*team.function, [&](const llvm::Instruction& instruction) {
        bool varies = false;
        if (llvm::isa<llvm::AllocaInst>(instruction)) {
            varies = !team.common_memory.contains(&instruction);
        } else if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
            varies = !load->isSimple() || later_stores.may_change(*load);
        } else {
            varies = &instruction == team.member || instruction.mayReadOrWriteMemory();
        }
        return varies ? Variation::always : Variation::with_operands;
    });

    Uniformity uniformity;
    for (const llvm::BasicBlock& block : *team.function) {
        if (divergence.deciding_branch(block) != nullptr) continue;
        uniformity.blocks.insert(&block);
        for (const llvm::Instruction& instruction : block) {
            if (!divergence.varies(instruction)) uniformity.values.insert(&instruction);
        }
    }
    return uniformity;
}

}  // namespace lanewise::compiler::cpu
