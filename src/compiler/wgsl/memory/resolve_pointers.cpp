#include "compiler/wgsl/memory/resolve_pointers.hpp"

#include "compiler/wgsl/memory/pointer_facts.hpp"
#include "compiler/wgsl/refusal.hpp"
#include "compiler/wgsl/word_calls.hpp"
#include "message/message.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler::wgsl {

namespace {

constexpr std::int64_t bytes_before_start = 1024;

struct Parts {
    llvm::Value* tag;
    Offset offset;
};

/// An operand of an access. It is a place already, but for its root.
struct Address {
    unsigned operand;
    llvm::WeakTrackingVH tag;
    llvm::SmallVector<std::uint32_t, 2> roots;
};

void set_root(llvm::Instruction& access, unsigned operand, std::uint32_t root, const RootTable& roots) {
    llvm::IRBuilder<> builder(&access);
    Place place{root, place_of(*access.getOperand(operand)).offset};
    if (roots[root].kind != RootKind::view) place.offset.origin = builder.getInt32(0);
    access.setOperand(operand, pointer_to(builder, place));
}

/// Gives `access` a copy for each choice of its addresses' roots.
void dispatch(llvm::Instruction& access, llvm::ArrayRef<Address> addresses, const RootTable& roots) {
    if (addresses.empty()) return;
    const Address& address = addresses.front();
    if (address.roots.size() == 1) {
        set_root(access, address.operand, address.roots.front(), roots);
        return dispatch(access, addresses.drop_front(), roots);
    }
    if (address.roots.empty()) {
        if (!access.use_empty()) access.replaceAllUsesWith(llvm::Constant::getNullValue(access.getType()));
        access.eraseFromParent();
        return;
    }
    llvm::BasicBlock* head = access.getParent();
    llvm::BasicBlock* tail = head->splitBasicBlock(&access);
    head->getTerminator()->eraseFromParent();
    llvm::IRBuilder<> builder(&access);
    llvm::PHINode* result = access.use_empty() ? nullptr : builder.CreatePHI(access.getType(), address.roots.size());
    llvm::SwitchInst* choice = nullptr;
    for (const std::uint32_t root : address.roots) {
        auto* arm = llvm::BasicBlock::Create(access.getContext(), "", head->getParent(), tail);
        if (choice == nullptr) {
            choice = llvm::SwitchInst::Create(address.tag, arm, address.roots.size(), head);
        } else {
            choice->addCase(builder.getInt32(tag_of(root)), arm);
        }
        builder.SetInsertPoint(arm);
        llvm::Instruction* copy = builder.Insert(access.clone());
        builder.CreateBr(tail);
        if (result != nullptr) result->addIncoming(copy, arm);
        set_root(*copy, address.operand, root, roots);
        dispatch(*copy, addresses.drop_front(), roots);
    }
    if (result != nullptr) access.replaceAllUsesWith(result);
    access.eraseFromParent();
}

class Resolver {
public:
    Resolver(llvm::Function& entry, const RootTable& roots)
        : entry_(entry), roots_(roots), facts_(entry, roots), builder_(entry.getContext()) {}

    Result<void> run() {
        std::vector<llvm::Instruction*> instructions;
        for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&entry_)) {
            llvm::append_range(instructions, llvm::make_pointer_range(*block));
        }
        load_origins();
        for (llvm::Instruction* instruction : instructions) LW_TRY(visit(*instruction));
        for (llvm::Instruction* pointer : pointers_) {
            if (auto* phi = llvm::dyn_cast<llvm::PHINode>(pointer)) complete(*phi);
        }
        for (const auto& [old, replacement] : replacements_) {
            old->replaceAllUsesWith(replacement);
            old->eraseFromParent();
        }
        for (llvm::Instruction* pointer : pointers_) pointer->dropAllReferences();
        for (llvm::Instruction* pointer : pointers_) pointer->eraseFromParent();
        for (const auto& [access, addresses] : accesses_) dispatch(*access, addresses, roots_);
        return {};
    }

private:
    void load_origins() {
        builder_.SetInsertPoint(entry_.getEntryBlock().begin());
        origins_.assign(roots_.size(), builder_.getInt32(0));
        for (std::uint32_t root = 0; root < roots_.size(); ++root) {
            if (roots_[root].kind != RootKind::view) continue;
            const std::uint32_t word = (roots_[root].slot + offsetof(detail::ViewSlot, address)) / word_bytes;
            llvm::CallInst* origin =
                create_word_call(builder_, WordOperation::load, arguments_root, builder_.getInt32(word));
            mark_unchanging(*origin);
            origins_[root] = origin;
        }
    }

    Parts parts_of(const llvm::Value& pointer) {
        llvm::Value* zero = builder_.getInt32(0);
        if (const auto root = roots_.root_of(pointer)) {
            return {builder_.getInt32(tag_of(*root)), {origins_[*root], zero}};
        }
        const auto* constant = llvm::dyn_cast<llvm::Constant>(&pointer);
        if (constant == nullptr) return parts_.at(&pointer);
        const std::uint64_t address = roots_.address_of(*constant);
        return {builder_.getInt32(address >> 32), {zero, zero, quad_bytes, static_cast<std::uint32_t>(address)}};
    }

    Result<void> visit(llvm::Instruction& instruction) {
        builder_.SetInsertPoint(&instruction);
        const auto is_pointer = [](const llvm::Value* value) { return value->getType()->isPtrOrPtrVectorTy(); };
        const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (!is_pointer(&instruction) &&
            llvm::none_of(call != nullptr ? call->args() : std::as_const(instruction).operands(), is_pointer)) {
            return {};
        }
        if (llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst,
                      llvm::MemIntrinsic>(instruction)) {
            return visit_access(instruction);
        }
        if (auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&instruction)) {
            replacements_.emplace_back(comparison, compare(*comparison));
        } else if (llvm::isa<llvm::PtrToIntInst>(instruction)) {
            llvm::Value* number = as_integer(parts_of(*instruction.getOperand(0)));
            replacements_.emplace_back(&instruction, builder_.CreateZExtOrTrunc(number, instruction.getType()));
        } else if (roots_.root_of(instruction)) {
            pointers_.push_back(&instruction);
        } else if (const std::optional<Parts> parts = take_apart(instruction)) {
            parts_.try_emplace(&instruction, *parts);
            pointers_.push_back(&instruction);
        } else {
            const llvm::StringRef name =
                call != nullptr ? call->getCalledOperand()->getName() : instruction.getOpcodeName();
            return refuse(instruction, text("it uses a pointer in '{}', which WebGPU lacks", name.str()));
        }
        return {};
    }

    Result<void> visit_access(llvm::Instruction& access) {
        llvm::SmallVector<Address, 1> addresses;
        for (llvm::Use& use : access.operands()) {
            const auto* call = llvm::dyn_cast<llvm::CallInst>(&access);
            if (!use->getType()->isPointerTy() || (call != nullptr && call->isCallee(&use))) continue;
            const bool writes = !llvm::isa<llvm::LoadInst>(access) && addresses.empty();
            const Parts parts = parts_of(*use);
            const PointerFact fact = facts_.of(*use);
            Address& address = addresses.emplace_back(use.getOperandNo(), parts.tag);
            for (const unsigned root : fact.roots.set_bits()) {
                if (!writes || roots_.is_writable(root)) address.roots.push_back(root);
            }
            if (address.roots.empty() && fact.roots.any()) {
                return refuse(access, "it writes to memory that is const, which WebGPU keeps read-only");
            }
            use.set(pointer_to(builder_, {arguments_root, parts.offset}));
        }
        accesses_.emplace_back(&access, std::move(addresses));
        return {};
    }

    std::optional<Parts> take_apart(llvm::Instruction& pointer) {
        if (!pointer.getType()->isPointerTy()) return std::nullopt;
        llvm::Type* word = builder_.getInt32Ty();
        if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&pointer)) {
            Parts parts = parts_of(*step->getPointerOperand());
            const Displacement displacement = displacement_of(*step);
            parts.offset.constant += displacement.constant;
            for (const auto& [index, scale] : displacement.terms) {
                parts.offset = advance(builder_, parts.offset, builder_.CreateSExtOrTrunc(index, word), scale);
            }
            return parts;
        }
        if (llvm::isa<llvm::IntToPtrInst>(pointer)) {
            llvm::Value* number = builder_.CreateZExtOrTrunc(pointer.getOperand(0), builder_.getInt64Ty());
            return Parts{builder_.CreateTrunc(builder_.CreateLShr(number, 32), word),
                         {builder_.getInt32(0), builder_.CreateTrunc(number, word), 1}};
        }
        if (!llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(pointer)) return std::nullopt;

        const PointerFact fact = facts_.of(pointer);
        const auto merge = [&](auto part) -> llvm::Value* {
            if (llvm::isa<llvm::PHINode>(pointer)) return builder_.CreatePHI(word, pointer.getNumOperands());
            if (llvm::isa<llvm::FreezeInst>(pointer))
                return builder_.CreateFreeze(part(parts_of(*pointer.getOperand(0))));
            llvm::Value* first = part(parts_of(*pointer.getOperand(1)));
            return builder_.CreateSelect(pointer.getOperand(0), first, part(parts_of(*pointer.getOperand(2))));
        };
        llvm::Value* steps = merge([&](const Parts& parts) { return steps_in(builder_, parts.offset, fact.unit); });
        if (fact.source != &pointer) {
            const Parts source = parts_of(*fact.source);
            return Parts{source.tag, {source.offset.origin, steps, fact.unit}};
        }
        return Parts{merge([](const Parts& parts) { return parts.tag; }),
                     {merge([](const Parts& parts) { return parts.offset.origin; }), steps, fact.unit}};
    }

    void complete(llvm::PHINode& phi) {
        const Parts merged = parts_of(phi);
        const bool chooses = facts_.of(phi).source == &phi;
        auto* steps = llvm::cast<llvm::PHINode>(merged.offset.steps);
        for (llvm::BasicBlock* from : phi.blocks()) {
            builder_.SetInsertPoint(from->getTerminator());
            const Parts incoming = parts_of(*phi.getIncomingValueForBlock(from));
            // Two edges from one block must bring the very same value.
            const int earlier = steps->getBasicBlockIndex(from);
            steps->addIncoming(earlier >= 0 ? steps->getIncomingValue(earlier)
                                            : steps_in(builder_, incoming.offset, merged.offset.unit),
                               from);
            if (!chooses) continue;
            llvm::cast<llvm::PHINode>(merged.tag)->addIncoming(incoming.tag, from);
            llvm::cast<llvm::PHINode>(merged.offset.origin)->addIncoming(incoming.offset.origin, from);
        }
    }

    llvm::Value* as_integer(const Parts& parts) {
        llvm::Value* high = builder_.CreateShl(builder_.CreateZExt(parts.tag, builder_.getInt64Ty()), 32);
        return builder_.CreateOr(high, builder_.CreateZExt(index_in(builder_, parts.offset, 1), high->getType()));
    }

    llvm::Value* compare(const llvm::ICmpInst& comparison) {
        const Parts a = parts_of(*comparison.getOperand(0));
        const Parts b = parts_of(*comparison.getOperand(1));
        if (a.tag != b.tag || a.offset.origin != b.offset.origin) {
            llvm::Value* left = as_integer(a);
            return builder_.CreateICmp(comparison.getPredicate(), left, as_integer(b));
        }
        const std::uint32_t unit =
            std::min(facts_.of(*comparison.getOperand(0)).unit, facts_.of(*comparison.getOperand(1)).unit);
        // A loop that steps down past the start of an array ends on other devices, and so must here. Steps of two bytes
        // or more leave room for a sign. Single bytes do not, so they count from a little before the start.
        const auto position = [&](Offset offset) {
            if (unit == 1) offset.constant += bytes_before_start;
            return steps_in(builder_, offset, unit);
        };
        llvm::Value* left = position(a.offset);
        return builder_.CreateICmp(unit > 1 ? comparison.getSignedPredicate() : comparison.getUnsignedPredicate(), left,
                                   position(b.offset));
    }

    llvm::Function& entry_;
    const RootTable& roots_;
    PointerFacts facts_;
    llvm::IRBuilder<> builder_;
    std::vector<llvm::Value*> origins_;  ///< By root.
    llvm::DenseMap<const llvm::Value*, Parts> parts_;
    // Nothing is erased until every pointer has its parts, which may name any instruction.
    std::vector<llvm::Instruction*> pointers_;
    std::vector<std::pair<llvm::Instruction*, llvm::WeakTrackingVH>> replacements_;
    std::vector<std::pair<llvm::Instruction*, llvm::SmallVector<Address, 1>>> accesses_;
};

}  // namespace

Result<void> resolve_pointers(llvm::Function& entry, const RootTable& roots) {
    LW_TRY(Resolver(entry, roots).run());
    llvm::Module& module = *entry.getParent();
    for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
        alias.replaceAllUsesWith(llvm::PoisonValue::get(alias.getType()));
        alias.eraseFromParent();
    }
    for (llvm::GlobalVariable& global : llvm::make_early_inc_range(module.globals())) {
        global.replaceAllUsesWith(llvm::PoisonValue::get(global.getType()));
        global.eraseFromParent();
    }
    return {};
}

}  // namespace lanewise::compiler::wgsl
