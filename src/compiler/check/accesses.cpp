#include "compiler/check/accesses.hpp"

#include "compiler/check/pin_accesses.hpp"
#include "compiler/location.hpp"
#include "compiler/lower/atomic_scopes.hpp"
#include "compiler/lower/maths.hpp"
#include "compiler/placeholder.hpp"
#include "message/message.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler::check {

namespace {

using interface::Manner;
using interface::Needs;
using interface::Operation;

Manner plain(Operation operation, llvm::Align alignment) {
    return {.operation = operation, .alignment_log2 = llvm::Log2(alignment)};
}

Manner ordered(Manner manner, const llvm::Instruction& instruction, llvm::AtomicOrdering ordering) {
    manner.acquires = llvm::isAcquireOrStronger(ordering);
    manner.releases = llvm::isReleaseOrStronger(ordering);
    manner.within_group = named_scope(instruction) == detail::Scope::group;
    return manner;
}

/// Whether `value` is only masked and stored at `address`, as are the neighbours of a bit-field that is being set.
bool is_written_back(const llvm::Value& value, const llvm::Value* address, unsigned depth = 0) {
    constexpr unsigned deepest = 8;
    return depth < deepest && llvm::all_of(
                                  value.users(),
                                  [&](const llvm::User* user) {
                                      if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user))
                                          return store->getPointerOperand() == address;
                                      const auto* step = llvm::dyn_cast<llvm::BinaryOperator>(user);
                                      if (step == nullptr) return false;
                                      const bool masks = step->getOpcode() == llvm::Instruction::And &&
                                                         llvm::isa<llvm::Constant>(step->getOperand(1));
                                      const bool merges = step->getOpcode() == llvm::Instruction::Or &&
                                                          (depth > 0 || llvm::isa<llvm::Constant>(step->getOperand(1)));
                                      return (masks || merges) && is_written_back(*step, address, depth + 1);
                                  });
}

Needs needs_of(const llvm::LoadInst& load) {
    if (may_be_padding(load) || is_written_back(load, load.getPointerOperand())) return Needs::none;
    // A small struct is loaded as one integer, and a vector of three as one of four.
    const auto takes_apart = [](const llvm::User* user) {
        const unsigned opcode = llvm::cast<llvm::Instruction>(user)->getOpcode();
        return llvm::isa<llvm::StoreInst, llvm::TruncInst, llvm::PHINode, llvm::SelectInst>(user) ||
               llvm::Instruction::isShift(opcode) || opcode == llvm::Instruction::And;
    };
    const bool is_aggregate =
        load.getType()->isVectorTy() || (load.getType()->isIntegerTy() && llvm::all_of(load.users(), takes_apart));
    return is_aggregate ? Needs::some : Needs::all;
}

std::unexpected<Error> refuse(const llvm::Instruction& instruction, const std::string& why) {
    const SourceLocation location = user_location(instruction);
    return std::unexpected(Error(ErrorKind::unsupported, text("{}: {}", to_string(location), why), location));
}

class Watcher {
public:
    Watcher(Objects& objects, DeviceCalls& device) : objects_(objects), device_(device) {}

    Result<void> watch(llvm::Instruction& instruction) {
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
            Manner manner = plain(load->isAtomic() ? Operation::atomic_read : Operation::read, load->getAlign());
            manner.needs = needs_of(*load);
            // The device reports a misaligned access and lets it happen, so it must not trap.
            if (!load->isAtomic()) load->setAlignment(llvm::Align());
            return redirect(*load, 0, load->getType(), ordered(manner, *load, load->getOrdering()));
        }
        if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
            const Manner manner =
                plain(store->isAtomic() ? Operation::atomic_write : Operation::write, store->getAlign());
            if (!store->isAtomic()) store->setAlignment(llvm::Align());
            return redirect(*store, 1, store->getValueOperand()->getType(),
                            ordered(manner, *store, store->getOrdering()));
        }
        if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
            Manner manner = plain(Operation::atomic_update, update->getAlign());
            if (update->use_empty() && update->getOperation() == llvm::AtomicRMWInst::Xchg) manner.needs = Needs::none;
            return redirect(*update, 0, update->getType(), ordered(manner, *update, update->getOrdering()));
        }
        if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
            const Manner manner = plain(Operation::atomic_update, swap->getAlign());
            return redirect(*swap, 0, swap->getNewValOperand()->getType(),
                            ordered(manner, *swap, swap->getMergedOrdering()));
        }
        if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
            if (fence->getSyncScopeID() == llvm::SyncScope::SingleThread) return {};
            device_.fence(*fence, ordered({}, *fence, fence->getOrdering()));
        } else if (auto* range = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
            watch_range(*range);
        } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
            return watch_call(*call);
        }
        return {};
    }

private:
    llvm::Value* ask(llvm::Instruction& access, llvm::Value* address, llvm::Value* bytes, Manner manner) {
        const bool writes = manner.operation != Operation::read && manner.operation != Operation::atomic_read;
        if (objects_.is_harmless(address, bytes, writes)) return address;
        return device_.access(access, address, bytes, objects_.number_of(address), manner);
    }

    Result<void> redirect(llvm::Instruction& access, unsigned operand, llvm::Type* type, Manner manner) {
        const std::uint64_t bytes = access.getDataLayout().getTypeStoreSize(type);
        if (bytes > interface::max_access_bytes) {
            return refuse(access, text("it moves a vector of more than {} bytes", interface::max_access_bytes));
        }
        llvm::Value* length = llvm::ConstantInt::get(llvm::Type::getInt64Ty(access.getContext()), bytes);
        access.setOperand(operand, ask(access, access.getOperand(operand), length, manner));
        return {};
    }

    /// A forbidden copy or fill is shortened to nothing, or if it is short, redirected like a load or a store.
    void watch_range(llvm::MemIntrinsic& range) {
        llvm::IRBuilder<> builder(&range);
        llvm::Value* bytes = builder.CreateZExt(range.getLength(), builder.getInt64Ty());
        const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(bytes);
        const bool is_short = constant != nullptr && constant->getZExtValue() <= interface::max_access_bytes;
        const auto watch_side = [&](llvm::Use& address, Manner manner) {
            llvm::Value* allowed = ask(range, address, bytes, manner);
            if (!is_short && allowed != address) {
                range.setLength(builder.CreateSelect(builder.CreateICmpEQ(allowed, address), range.getLength(),
                                                     llvm::Constant::getNullValue(range.getLength()->getType())));
            }
            address.set(allowed);
        };
        if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&range)) {
            Manner manner = plain(Operation::read, copy->getSourceAlign().valueOrOne());
            manner.needs = may_be_padding(*copy) ? Needs::none : Needs::some;
            watch_side(copy->getRawSourceUse(), manner);
            copy->setSourceAlignment(llvm::Align());
        }
        watch_side(range.getRawDestUse(), plain(Operation::write, range.getDestAlign().valueOrOne()));
        range.setDestAlignment(llvm::Align());
    }

    Result<void> watch_call(llvm::CallInst& call) {
        if (placeholder_of(call) || call.doesNotAccessMemory() || call.getIntrinsicID() == llvm::Intrinsic::prefetch) {
            return {};
        }
        const llvm::StringRef name = call.getCalledOperand()->getName();
        for (const llvm::Use& argument : call.args()) {
            if (!argument->getType()->isPtrOrPtrVectorTy()) continue;
            if (!is_maths_function(name)) return refuse(call, text("the accesses of {} cannot be checked", name.str()));
            if (name.starts_with("nan")) continue;
            const bool gives_float = name.starts_with("modf") || name.starts_with("sincos");
            llvm::Type* type =
                gives_float ? call.getArgOperand(0)->getType() : llvm::Type::getInt32Ty(call.getContext());
            LW_TRY(redirect(call, argument.getOperandNo(), type, plain(Operation::write, llvm::Align())));
        }
        return {};
    }

    Objects& objects_;
    DeviceCalls& device_;
};

}  // namespace

Result<void> watch_accesses(llvm::ArrayRef<llvm::Instruction*> instructions, Objects& objects, DeviceCalls& device) {
    Watcher watcher(objects, device);
    for (llvm::Instruction* instruction : instructions) LW_TRY(watcher.watch(*instruction));
    return {};
}

}  // namespace lanewise::compiler::check
