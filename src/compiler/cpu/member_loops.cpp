#include "compiler/cpu/member_loops.hpp"

#include "compiler/cpu/counted_loop.hpp"
#include "compiler/cpu/thread_index.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace lanewise::compiler::cpu {

namespace {

struct Region {
    llvm::BasicBlock* origin = nullptr;         ///< The meeting before it.
    llvm::SetVector<llvm::BasicBlock*> blocks;  ///< The first is where it starts.
    std::vector<llvm::BasicBlock*> exits;       ///< The meetings after it, by rising fault site.
    llvm::DenseSet<const llvm::Value*> loaded;  ///< The addresses that it loads from, and stores to.
    llvm::DenseSet<const llvm::Value*> stored;
};

Region find_region(const Team& team, llvm::BasicBlock* origin, llvm::BasicBlock* start) {
    Region region{.origin = origin};
    region.blocks.insert(start);
    for (std::size_t next = 0; next < region.blocks.size(); ++next) {
        llvm::BasicBlock* block = region.blocks[next];
        for (const llvm::Instruction& instruction : *block) {
            if (const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction)) {
                (llvm::isa<llvm::LoadInst>(instruction) ? region.loaded : region.stored).insert(address);
            }
        }
        for (llvm::BasicBlock* successor : llvm::successors(block)) {
            if (!team.meets_at(successor)) {
                region.blocks.insert(successor);
            } else if (!llvm::is_contained(region.exits, successor)) {
                region.exits.push_back(successor);
            }
        }
    }
    llvm::stable_sort(region.exits, [&](llvm::BasicBlock* a, llvm::BasicBlock* b) {
        return team.meetings.lookup(a) < team.meetings.lookup(b);
    });
    return region;
}

class LoopEmitter {
public:
    LoopEmitter(const Team& team, const Uniformity& uniformity, const std::vector<CarriedValue>& carried,
                llvm::MDNode* accesses)
        : team_(team),
          uniformity_(uniformity),
          carried_(carried),
          accesses_(accesses),
          builder_(&team.function->getEntryBlock().front()),
          lowest_exit_(builder_.CreateAlloca(builder_.getInt32Ty())),
          highest_exit_(builder_.CreateAlloca(builder_.getInt32Ty())) {
        for (const CarriedValue& value : carried) {
            if (value.column == nullptr) uniform_variables_.insert(value.variable);
        }
    }

    void emit(const Region& region) {
        llvm::BasicBlock* before = add_block("region");
        region.origin->getTerminator()->replaceSuccessorWith(region.blocks.front(), before);
        builder_.SetInsertPoint(before);
        builder_.CreateStore(builder_.getInt32(~0U), lowest_exit_);
        builder_.CreateStore(builder_.getInt32(0), highest_exit_);
        if (is_uniform(region)) {
            emit_member(region, builder_.getInt32(0), {});
        } else {
            emit_loop(region);
        }
        leave(region);
    }

    void finish() {
        llvm::EliminateUnreachableBlocks(*team_.function);
        std::vector<llvm::AllocaInst*> variables{lowest_exit_, highest_exit_};
        for (const CarriedValue& value : carried_) variables.push_back(value.variable);
        llvm::DominatorTree dominators(*team_.function);
        llvm::PromoteMemToReg(variables, dominators);

        for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(*team_.function))) {
            auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
            if (store != nullptr && puts_back(*store)) store->eraseFromParent();
        }
    }

private:
    using Values = std::vector<std::pair<llvm::AllocaInst*, llvm::Value*>>;

    llvm::BasicBlock* add_block(const char* name) {
        return llvm::BasicBlock::Create(builder_.getContext(), name, team_.function);
    }
    llvm::Value* load(llvm::AllocaInst* variable) {
        return builder_.CreateLoad(variable->getAllocatedType(), variable);
    }

    /// Whether `store` only returns to a column what was loaded from it, as for a phi that shares its operand's.
    [[nodiscard]] bool puts_back(const llvm::StoreInst& store) const {
        const auto* source = llvm::dyn_cast<llvm::LoadInst>(store.getValueOperand());
        return source != nullptr && source->getPointerOperand() == store.getPointerOperand() &&
               cells_.contains(store.getPointerOperand());
    }

    /// Whether one member's run of `region` serves for all.
    [[nodiscard]] bool is_uniform(const Region& region) const {
        return llvm::all_of(region.blocks, [&](const llvm::BasicBlock* block) {
            return llvm::all_of(*block, [&](const llvm::Instruction& instruction) {
                return uniformity_.holds_for(instruction) ||
                       (instruction.isTerminator() && instruction.getNumSuccessors() == 1) ||
                       uniform_variables_.contains(llvm::getLoadStorePointerOperand(&instruction));
            });
        });
    }

    /// The width of the rows into which `region` divides the members, as a tile's threads do, or the team's size.
    [[nodiscard]] std::uint64_t row_width(const Region& region) const {
        constexpr std::uint64_t narrowest_row = 8;
        std::uint64_t narrowest = team_.size;
        for (llvm::User* user : team_.member->users()) {
            const std::uint64_t width = row_width_of(*user);
            if (width < narrowest_row || team_.size % width != 0 || user->use_empty()) continue;
            if (region.blocks.contains(llvm::cast<llvm::Instruction>(user)->getParent())) {
                narrowest = std::min(narrowest, width);
            }
        }
        return narrowest;
    }

    void emit_loop(const Region& region) {
        // Every member starts from the same uniform values, whatever the member before it made of them.
        Values restarts;
        for (const CarriedValue& value : carried_) {
            if (value.column != nullptr || !region.stored.contains(value.variable)) continue;
            restarts.emplace_back(value.variable, value.meetings.contains(region.origin)
                                                      ? load(value.variable)
                                                      : llvm::PoisonValue::get(value.variable->getAllocatedType()));
        }
        llvm::Value* zero = builder_.getInt32(0);
        const std::uint64_t width = team_.is_innermost ? row_width(region) : team_.size;
        if (width == team_.size) {
            const CountedLoop members(builder_, zero, builder_.getInt32(team_.size));
            emit_member(region, members.counter(), restarts);
            members.close(builder_, accesses_);
            return;
        }
        const CountedLoop rows(builder_, zero, builder_.getInt32(team_.size), width);
        const CountedLoop places(builder_, zero, builder_.getInt32(width));
        llvm::Value* member = builder_.CreateAdd(rows.counter(), places.counter(), "member", true, true);
        emit_member(region, member, restarts);
        use_parts_of_index(*member, *rows.counter(), *places.counter(), width);
        places.close(builder_, accesses_);
        rows.close(builder_, nullptr);
    }

    /// Emits one member's run of `region`, and leaves the builder after it.
    void emit_member(const Region& region, llvm::Value* member, const Values& restarts) {
        for (const auto& [variable, value] : restarts) builder_.CreateStore(value, variable);
        llvm::DenseMap<llvm::AllocaInst*, llvm::Value*> cells;
        for (const CarriedValue& value : carried_) {
            if (value.column == nullptr) continue;
            if (!region.loaded.contains(value.variable) && !region.stored.contains(value.variable)) continue;
            llvm::Type* type = value.column->getAllocatedType()->getArrayElementType();
            llvm::Value*& cell = cells[value.column];
            if (cell == nullptr) cell = builder_.CreateInBoundsGEP(type, value.column, member);
            cells_.insert(cell);
            if (!value.meetings.contains(region.origin)) continue;
            llvm::Value* kept = in_parallel(builder_.CreateLoad(type, cell));
            builder_.CreateStore(builder_.CreateTrunc(kept, value.variable->getAllocatedType()), value.variable);
        }

        llvm::ValueToValueMapTy copies;
        copies[team_.member] = member;
        llvm::BasicBlock* top = builder_.GetInsertBlock();
        llvm::BasicBlock* bottom = add_block("next");
        for (llvm::BasicBlock* exit : region.exits) {
            llvm::BasicBlock* arrival = add_block("arrive");
            copies[exit] = arrival;
            builder_.SetInsertPoint(arrival);
            for (const CarriedValue& value : carried_) {
                if (value.column == nullptr || !region.stored.contains(value.variable)) continue;
                if (!value.meetings.contains(exit)) continue;
                llvm::Type* type = value.column->getAllocatedType()->getArrayElementType();
                in_parallel(builder_.CreateStore(builder_.CreateZExt(load(value.variable), type), cells[value.column]));
            }
            builder_.CreateBr(bottom);
        }
        builder_.SetInsertPoint(top);
        builder_.CreateBr(copy_blocks(region, copies));

        builder_.SetInsertPoint(bottom);
        if (region.exits.size() < 2) return;
        llvm::PHINode* taken = builder_.CreatePHI(builder_.getInt32Ty(), region.exits.size(), "exit");
        for (const auto& [number, exit] : llvm::enumerate(region.exits)) {
            taken->addIncoming(builder_.getInt32(number), llvm::cast<llvm::BasicBlock>(copies[exit]));
        }
        builder_.CreateStore(builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, load(lowest_exit_), taken),
                             lowest_exit_);
        builder_.CreateStore(builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, load(highest_exit_), taken),
                             highest_exit_);
    }

    llvm::Instruction* in_parallel(llvm::Instruction* access) const {
        access->setMetadata(llvm::LLVMContext::MD_access_group, accesses_);
        return access;
    }

    llvm::BasicBlock* copy_blocks(const Region& region, llvm::ValueToValueMapTy& copies) const {
        llvm::SmallVector<llvm::BasicBlock*> blocks;
        for (llvm::BasicBlock* block : region.blocks) {
            llvm::BasicBlock* copy = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", team_.function));
            copies[block] = copy;
            for (llvm::PHINode& phi : copy->phis()) {
                phi.removeIncomingValueIf(
                    [&](unsigned index) { return !region.blocks.contains(phi.getIncomingBlock(index)); });
            }
        }
        llvm::remapInstructionsInBlocks(blocks, copies);
        return blocks.front();
    }

    /// Goes on to the meeting at which the members arrived, if they all chose the same.
    void leave(const Region& region) {
        if (region.exits.empty()) {
            builder_.CreateUnreachable();
            return;
        }
        if (region.exits.size() == 1) {
            builder_.CreateBr(region.exits.front());
            return;
        }
        llvm::BasicBlock* agreed = add_block("agreed");
        llvm::BasicBlock* parted = add_block("parted");
        llvm::Value* taken = load(highest_exit_);
        builder_.CreateCondBr(builder_.CreateICmpEQ(load(lowest_exit_), taken), agreed, parted);
        builder_.SetInsertPoint(agreed);
        llvm::SwitchInst* onwards = builder_.CreateSwitch(taken, region.exits.front());
        builder_.SetInsertPoint(parted);
        llvm::Value* site = builder_.getInt32(team_.meetings.lookup(region.exits.back()));
        for (const auto& [number, exit] : llvm::drop_begin(llvm::enumerate(region.exits))) {
            onwards->addCase(builder_.getInt32(number), exit);
            if (team_.meetings.lookup(exit) == 0) continue;
            site = builder_.CreateSelect(builder_.CreateICmpEQ(taken, builder_.getInt32(number)),
                                         builder_.getInt32(team_.meetings.lookup(exit)), site);
        }
        builder_.CreateCall(declare(*team_.function->getParent(), Placeholder::report), site);
        builder_.CreateUnreachable();
    }

    const Team& team_;
    const Uniformity& uniformity_;
    const std::vector<CarriedValue>& carried_;
    llvm::MDNode* accesses_;
    llvm::IRBuilder<> builder_;
    llvm::AllocaInst* lowest_exit_;
    llvm::AllocaInst* highest_exit_;
    llvm::DenseSet<const llvm::Value*> uniform_variables_;
    llvm::DenseSet<const llvm::Value*> cells_;  ///< The addresses of members' elements in columns.
};

}  // namespace

void emit_member_loops(const Team& team, const Uniformity& uniformity, const std::vector<CarriedValue>& carried,
                       llvm::MDNode* accesses) {
    std::vector<Region> regions;
    for (const auto& [meeting, site] : team.meetings) {
        const llvm::SetVector<llvm::BasicBlock*> starts(llvm::succ_begin(meeting), llvm::succ_end(meeting));
        for (llvm::BasicBlock* start : starts) regions.push_back(find_region(team, meeting, start));
    }
    LoopEmitter emitter(team, uniformity, carried, accesses);
    for (const Region& region : regions) emitter.emit(region);
    emitter.finish();
}

}  // namespace lanewise::compiler::cpu
