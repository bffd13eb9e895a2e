#include "compiler/lower/checked_pointers.hpp"

#include "compiler/lower/guard_accesses.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler {

namespace {

using Pointers = llvm::SetVector<llvm::Instruction*>;

enum CheckArgument : unsigned { element_argument, in_range_argument, bytes_argument };

bool is_check(const llvm::Value& value) { return placeholder_of(value) == Placeholder::checked; }

/// Whether `user` is just another name for a pointer among its operands, or an offset from one.
bool passes_on(const llvm::User& user) {
    return user.getType()->isPointerTy() &&
           (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(user) ||
            is_check(user));
}

/// Whether `use` is the address of an operation that can be left out.
bool is_access(const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
    if (llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user)) return use.getOperandNo() == 0;
    if (llvm::isa<llvm::MemIntrinsic>(user) || placeholder_of(*user) == Placeholder::shared_address) return true;
    // An instruction such as `ld.global` would trap on the sink, but one that threads run together cannot be left out.
    const auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call == nullptr || !call->isInlineAsm()) return false;
    const llvm::StringRef code = llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
    return !code.contains(".sync") && !code.contains("bar.") && !code.contains("barrier");
}

/// Whether `user` looks at an address without following it.
bool only_inspects(const llvm::User& user) {
    const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&user);
    return llvm::isa<llvm::ICmpInst, llvm::PtrToIntInst>(user) ||
           (intrinsic != nullptr &&
            (intrinsic->isAssumeLikeIntrinsic() || intrinsic->getIntrinsicID() == llvm::Intrinsic::prefetch));
}

/// An address that is out of range is poison while it claims to be in bounds.
void drop_bounds_claims(llvm::Value* address) {
    llvm::SetVector<llvm::Value*> sources;
    sources.insert(address);
    for (std::size_t next = 0; next < sources.size(); ++next) {
        auto* step = llvm::dyn_cast<llvm::Instruction>(sources[next]);
        if (step == nullptr || !passes_on(*step)) continue;
        step->dropPoisonGeneratingAnnotations();
        for (llvm::Value* operand : step->operands()) {
            if (operand->getType()->isPointerTy()) sources.insert(operand);
        }
    }
}

class CheckedPointers {
public:
    explicit CheckedPointers(llvm::Function& entry) : entry_(entry), checks_(calls_to(entry, Placeholder::checked)) {
        pointers_.insert(checks_.begin(), checks_.end());
        for (std::size_t next = 0; next < pointers_.size(); ++next) {
            for (llvm::User* user : pointers_[next]->users()) {
                if (passes_on(*user)) pointers_.insert(llvm::cast<llvm::Instruction>(user));
            }
        }
    }

    void lower() {
        compute_flags();
        std::vector<llvm::Use*> uses;
        for (llvm::Instruction* pointer : pointers_) {
            for (llvm::Use& use : pointer->uses()) {
                if (!passes_on(*use.getUser())) uses.push_back(&use);
            }
        }
        for (llvm::Use* use : uses) lower_use(*use);
        for (const auto& [copy, flag] : copies_) guard_source(*copy, flag);
        for (llvm::CallInst* check : checks_) {
            check->replaceAllUsesWith(check->getArgOperand(element_argument));
            check->eraseFromParent();
        }
        guard_accesses(entry_, std::move(guards_));
    }

private:
    /// Whether `pointer` may be followed.
    llvm::Value* flag_of(llvm::Value* pointer) const {
        llvm::Value* flag = flags_.lookup(pointer);
        return flag != nullptr ? flag : llvm::ConstantInt::getTrue(entry_.getContext());
    }

    void compute_flags() {
        std::vector<llvm::PHINode*> phis;
        for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&entry_)) {
            for (llvm::Instruction& pointer : *block) {
                if (!pointers_.contains(&pointer)) continue;
                llvm::IRBuilder<> builder(&pointer);
                llvm::Value* flag = nullptr;
                if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&pointer)) {
                    flag = builder.CreatePHI(builder.getInt1Ty(), phi->getNumIncomingValues());
                    phis.push_back(phi);
                } else if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(&pointer)) {
                    flag = builder.CreateSelect(choice->getCondition(), flag_of(choice->getTrueValue()),
                                                flag_of(choice->getFalseValue()));
                } else if (is_check(pointer)) {
                    flag = pointer.getOperand(in_range_argument);
                    if (llvm::Value* outer = flags_.lookup(pointer.getOperand(element_argument))) {
                        flag = builder.CreateLogicalAnd(outer, flag);
                    }
                } else {
                    flag = flag_of(pointer.getOperand(0));
                }
                flags_[&pointer] = flag;
            }
        }
        for (llvm::PHINode* phi : phis) {
            for (const llvm::Use& incoming : phi->incoming_values()) {
                llvm::cast<llvm::PHINode>(flags_[phi])->addIncoming(flag_of(incoming), phi->getIncomingBlock(incoming));
            }
        }
    }

    void lower_use(llvm::Use& use) {
        auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        llvm::Value* flag = flag_of(use.get());
        if (flag == llvm::ConstantInt::getTrue(entry_.getContext())) return;
        if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user); copy && &use == &copy->getRawSourceUse()) {
            copies_.emplace_back(copy, flag);
        } else if (is_access(use)) {
            llvm::Value*& guard = guards_[user];
            guard = guard == nullptr ? flag : llvm::IRBuilder<>(user).CreateLogicalAnd(guard, flag);
        } else if (only_inspects(*user)) {
            drop_bounds_claims(use.get());
        } else {
            divert_to_sink(use, flag);
        }
    }

    /// A copy from a bad index fills its destination with zeros.
    void guard_source(llvm::MemTransferInst& copy, llvm::Value* flag) {
        if (llvm::Value* writable = guards_.lookup(&copy)) {
            guards_.erase(&copy);
            copy.moveBefore(insert_likely_branch(writable, &copy)->getIterator());
        }
        llvm::Instruction* good = nullptr;
        llvm::Instruction* bad = nullptr;
        llvm::SplitBlockAndInsertIfThenElse(flag, copy.getIterator(), &good, &bad,
                                            llvm::MDBuilder(copy.getContext()).createLikelyBranchWeights());
        copy.moveBefore(good->getIterator());
        llvm::IRBuilder<> builder(bad);
        builder.CreateMemSet(copy.getRawDest(), builder.getInt8(0), copy.getLength(), copy.getDestAlign());
    }

    void divert_to_sink(llvm::Use& use, llvm::Value* flag) {
        auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        if (sink_ == nullptr) create_sink();
        llvm::IRBuilder<> builder(user);
        use.set(builder.CreateSelect(flag, use.get(), sink_));
        // Cleared at each escape, so that what an earlier one stored is not read back.
        builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder.CreateNot(flag), user->getIterator(), false));
        builder.CreateMemSet(sink_, builder.getInt8(0), sink_->getArraySize(), sink_->getAlign());
    }

    void create_sink() {
        std::uint64_t bytes = 1;
        std::uint64_t alignment = 1;
        for (const llvm::CallInst* check : checks_) {
            const auto* size = llvm::dyn_cast<llvm::ConstantInt>(check->getArgOperand(bytes_argument));
            if (size == nullptr || size->isZero()) continue;
            bytes = std::max(bytes, size->getZExtValue());
            // A type's alignment divides its size.
            alignment = std::max(alignment, llvm::MinAlign(size->getZExtValue(), 64));
        }
        llvm::IRBuilder<> builder(&entry_.getEntryBlock().front());
        sink_ = builder.CreateAlloca(builder.getInt8Ty(), builder.getInt64(bytes), "sink");
        sink_->setAlignment(llvm::Align(alignment));
    }

    llvm::Function& entry_;
    std::vector<llvm::CallInst*> checks_;
    Pointers pointers_;  ///< The checks, and all that derives from them.
    llvm::DenseMap<llvm::Value*, llvm::Value*> flags_;
    Guards guards_;
    std::vector<std::pair<llvm::MemTransferInst*, llvm::Value*>> copies_;
    llvm::AllocaInst* sink_ = nullptr;
};

}  // namespace

void lower_checked_pointers(llvm::Function& entry) { CheckedPointers(entry).lower(); }

}  // namespace lanewise::compiler
