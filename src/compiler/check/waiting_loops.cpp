#include "compiler/check/waiting_loops.hpp"

#include "compiler/placeholder.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

namespace lanewise::compiler::check {

namespace {

using Instructions = llvm::SetVector<const llvm::Instruction*>;

/// The instructions of `loop` that the operands of `users` are computed from.
Instructions sources_of(llvm::ArrayRef<const llvm::Instruction*> users, const llvm::Loop& loop) {
    Instructions sources;
    const auto add_operands = [&](const llvm::Instruction* user) {
        for (const llvm::Value* operand : user->operands()) {
            const auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
            if (source != nullptr && loop.contains(source)) sources.insert(source);
        }
    };
    llvm::for_each(users, add_operands);
    for (std::size_t next = 0; next < sources.size(); ++next) add_operands(sources[next]);
    return sources;
}

bool reads_memory(const llvm::Instruction& instruction) {
    return llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction);
}

/// Whether the thread itself may give `source` another value in each pass, where the device cannot see it.
bool is_own_state(const llvm::Instruction& source, const llvm::Loop& loop) {
    if (llvm::isa<llvm::PHINode>(source)) {
        return source.getParent() == loop.getHeader() && sources_of(&source, loop).contains(&source);
    }
    if (llvm::isa<llvm::CallInst>(source)) return source.mayReadFromMemory() && !is_collective(source);
    if (!reads_memory(source)) return false;
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(source.getOperand(0), objects, nullptr, 0);
    return llvm::any_of(objects, [](const llvm::Value* object) {
        return !llvm::isa<llvm::GlobalVariable, llvm::Argument>(object) && !placeholder_of(*object);
    });
}

/// The read that the loop waits on, or null if it is not such a loop.
const llvm::Instruction* awaited_read(const llvm::Loop& loop) {
    std::vector<const llvm::Instruction*> effects;
    for (const llvm::BasicBlock* block : loop.blocks()) {
        for (const llvm::Instruction& instruction : *block) {
            if (instruction.isTerminator() || instruction.mayWriteToMemory()) effects.push_back(&instruction);
        }
    }
    const Instructions sources = sources_of(effects, loop);
    if (llvm::any_of(sources, [&](const llvm::Instruction* source) { return is_own_state(*source, loop); })) {
        return nullptr;
    }
    const auto read = llvm::find_if(sources, [](const llvm::Instruction* source) {
        return reads_memory(*source) && !llvm::isa<llvm::Argument>(llvm::getUnderlyingObject(source->getOperand(0), 0));
    });
    return read == sources.end() ? nullptr : *read;
}

}  // namespace

void watch_waiting_loops(llvm::Function& entry, DeviceCalls& device) {
    const llvm::DominatorTree dominators(entry);
    const llvm::LoopInfo loops(dominators);
    std::vector<std::pair<const llvm::Loop*, const llvm::Instruction*>> waiting;
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
        if (const llvm::Instruction* read = awaited_read(*loop)) waiting.emplace_back(loop, read);
    }
    for (const auto& [loop, read] : waiting) {
        llvm::BasicBlock* header = loop->getHeader();
        llvm::Instruction& first = *header->getFirstNonPHIIt();
        llvm::IRBuilder<> builder(&first);
        llvm::PHINode* passes = builder.CreatePHI(builder.getInt64Ty(), 2);
        llvm::Value* next = builder.CreateAdd(passes, builder.getInt64(1));
        for (llvm::BasicBlock* before : llvm::predecessors(header)) {
            passes->addIncoming(loop->contains(before) ? next : builder.getInt64(0), before);
        }
        device.poll(first, *read, passes);
    }
}

}  // namespace lanewise::compiler::check
