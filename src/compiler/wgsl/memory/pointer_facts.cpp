#include "compiler/wgsl/memory/pointer_facts.hpp"

#include "compiler/analysis/points_to.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace lanewise::compiler::wgsl {

namespace {

/// How an index of 32 bits became one of 64. Its arithmetic carries over only if it does not wrap in that sense.
enum class Widening : std::uint8_t { none, zero, sign };

bool is_exact(const llvm::BinaryOperator& operation, Widening widening) {
    if (const auto* either = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&operation)) return either->isDisjoint();
    if (!llvm::isa<llvm::OverflowingBinaryOperator>(operation)) return false;
    return widening == Widening::none ||
           (widening == Widening::zero ? operation.hasNoUnsignedWrap() : operation.hasNoSignedWrap());
}

void add_term(Displacement& sum, llvm::Value* index, std::uint64_t scale) {
    Widening widening = index->getType()->getIntegerBitWidth() < 64 ? Widening::sign : Widening::none;
    while (index->getType()->getIntegerBitWidth() >= 32) {
        if (llvm::isa<llvm::ZExtInst, llvm::SExtInst>(index) && widening == Widening::none) {
            llvm::Value* narrow = llvm::cast<llvm::CastInst>(index)->getOperand(0);
            if (!narrow->getType()->isIntegerTy(32)) break;
            widening = llvm::isa<llvm::ZExtInst>(index) ? Widening::zero : Widening::sign;
            index = narrow;
        }
        const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(index);
        const auto* right =
            operation != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(operation->getOperand(1)) : nullptr;
        if (right == nullptr || right->getBitWidth() > 64 || !is_exact(*operation, widening)) break;
        const std::uint64_t number = widening == Widening::zero ? right->getZExtValue() : right->getSExtValue();
        switch (operation->getOpcode()) {
            case llvm::Instruction::Mul: scale *= number; break;
            case llvm::Instruction::Shl: scale <<= number % 64; break;
            case llvm::Instruction::Sub: sum.constant = sum.constant - number * scale; break;
            default: sum.constant = sum.constant + number * scale; break;
        }
        index = operation->getOperand(0);
    }
    sum.terms.emplace_back(index, scale);
}

bool is_derived(const llvm::Value& value) {
    return value.getType()->isPointerTy() &&
           llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(value);
}

}  // namespace

Displacement displacement_of(const llvm::GetElementPtrInst& step) {
    llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4> scales;
    llvm::APInt constant(64, 0);
    step.collectOffset(step.getDataLayout(), 64, scales, constant);
    Displacement sum{.constant = constant.getSExtValue()};
    for (const auto& [index, scale] : scales) add_term(sum, index, scale.getZExtValue());
    return sum;
}

PointerFacts::PointerFacts(llvm::Function& entry, const RootTable& roots) : roots_(roots) {
    if (llvm::any_of(llvm::instructions(entry), llvm::IsaPred<llvm::IntToPtrInst>)) follow_integers(entry);
    std::vector<const llvm::Instruction*> derived;
    for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&entry)) {
        for (const llvm::Instruction& instruction : *block) {
            if (is_derived(instruction)) derived.push_back(&instruction);
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (const llvm::Instruction* pointer : derived) {
            PointerFact fact = derive(*pointer);
            changed |= std::exchange(facts_[pointer], fact) != fact;
        }
    }
}

void PointerFacts::follow_integers(llvm::Function& entry) {
    const PointsTo points_to(entry);
    std::vector<llvm::GetElementPtrInst*> rootless;
    for (llvm::Instruction& instruction : llvm::instructions(entry)) {
        if (!instruction.getType()->isPointerTy()) continue;
        const Pointees pointees = points_to.of(instruction);
        if (!pointees.objects.empty() && llvm::isa<llvm::IntToPtrInst>(instruction)) {
            PointerFact fact{llvm::SmallBitVector(roots_.size()), &instruction, 1};
            for (const llvm::Value* object : llvm::make_first_range(pointees.objects)) {
                if (const auto root = roots_.root_of(*object)) fact.roots.set(*root);
            }
            facts_[&instruction] = fact;
        }
        auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
        if (step != nullptr && pointees.objects.empty()) rootless.push_back(step);
    }
    for (llvm::GetElementPtrInst* step : rootless) {
        llvm::IRBuilder<> builder(step);
        llvm::Value* sum = builder.CreateAdd(builder.CreatePtrToInt(step->getPointerOperand(), builder.getInt64Ty()),
                                             llvm::emitGEPOffset(&builder, entry.getDataLayout(), step, true));
        step->replaceAllUsesWith(builder.CreateIntToPtr(sum, step->getType()));
        step->eraseFromParent();
    }
}

PointerFact PointerFacts::of(const llvm::Value& pointer) const {
    if (const auto known = facts_.find(&pointer); known != facts_.end()) return known->second;
    PointerFact fact{llvm::SmallBitVector(roots_.size())};
    if (is_derived(pointer)) return fact;  // Not reached yet: it comes round a loop.
    fact.source = &pointer;
    if (const auto root = roots_.root_of(pointer)) {
        fact.roots.set(*root);
    } else if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&pointer)) {
        const std::uint64_t address = roots_.address_of(*constant);
        if (const std::uint64_t root = (address >> 32) - 1; root < roots_.size()) fact.roots.set(root);
        fact.unit = unit_dividing(static_cast<std::int64_t>(address));
    } else {
        // The analysis has lost it, as it does a pointer that is copied byte by byte.
        fact.roots.set();
        fact.unit = 1;
    }
    return fact;
}

PointerFact PointerFacts::derive(const llvm::Instruction& pointer) const {
    if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer)) {
        PointerFact fact = of(*step->getPointerOperand());
        const Displacement displacement = displacement_of(*step);
        fact.unit = std::min(fact.unit, unit_dividing(displacement.constant));
        for (const auto& [index, scale] : displacement.terms) fact.unit = std::min(fact.unit, unit_dividing(scale));
        return fact;
    }
    PointerFact fact{llvm::SmallBitVector(roots_.size())};
    for (const llvm::Value* operand : pointer.operands()) {
        if (!operand->getType()->isPointerTy()) continue;
        const PointerFact incoming = of(*operand);
        if (incoming.source == nullptr) continue;
        fact.roots |= incoming.roots;
        fact.unit = std::min(fact.unit, incoming.unit);
        fact.source = fact.source == nullptr || fact.source == incoming.source ? incoming.source : &pointer;
    }
    // A merge stays its own source once it is one, so that the search ends.
    if (of(pointer).source == &pointer) fact.source = &pointer;
    return fact;
}

}  // namespace lanewise::compiler::wgsl
