#include "compiler/ptx/scoped_atomics.hpp"

#include "compiler/lower/atomic_scopes.hpp"
#include "compiler/ptx/address_space.hpp"
#include "message/message.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::ptx {

namespace {

using Update = llvm::AtomicRMWInst;

/// In the order of detail::Scope.
constexpr const char* scopes_in_ptx[] = {"cta", "gpu", "sys"};
constexpr const char* scopes_in_llvm[] = {"block", "device", ""};

/// The operation and the kind of its type, which lacks only its width.
const char* operation_of(const Update& update) {
    switch (update.getOperation()) {
        case Update::Add:
        case Update::Sub: return "add.u";
        case Update::FAdd: return "add.f";
        case Update::And: return "and.b";
        case Update::Or: return "or.b";
        case Update::Xor: return "xor.b";
        case Update::Xchg: return "exch.b";
        case Update::Min: return "min.s";
        case Update::Max: return "max.s";
        case Update::UMin: return "min.u";
        case Update::UMax: return "max.u";
        default: llvm::report_fatal_error("PTX has no atomic " + Update::getOperationName(update.getOperation()));
    }
}

const char* semantics_of(llvm::AtomicOrdering ordering) {
    if (!llvm::isReleaseOrStronger(ordering)) return llvm::isAcquireOrStronger(ordering) ? "acquire" : "relaxed";
    return llvm::isAcquireOrStronger(ordering) ? "acq_rel" : "release";
}

char register_of(const llvm::Type& type) {
    if (type.isFloatingPointTy()) return type.isFloatTy() ? 'f' : 'd';
    return type.isIntegerTy(32) ? 'r' : 'l';
}

/// `values` are the operands after the address. Returns the old value.
llvm::Value* create_atom(llvm::Instruction& atomic, llvm::AtomicOrdering ordering, detail::Scope scope,
                         const char* operation, llvm::SmallVector<llvm::Value*> values) {
    llvm::IRBuilder<> builder(&atomic);
    llvm::Value* pointer = atomic.getOperand(0);
    const unsigned space = pointer->getType()->getPointerAddressSpace();
    llvm::Type* type = values.front()->getType();
    const char* reach = scopes_in_ptx[std::to_underlying(scope)];
    const std::string code =
        text("{}atom.{}.{}{}.{}{} $0, [$1], $2{};",
             ordering == llvm::AtomicOrdering::SequentiallyConsistent ? text("fence.sc.{};\n\t", reach) : "",
             semantics_of(ordering), reach,
             space == global_space   ? ".global"
             : space == shared_space ? ".shared"
                                     : "",
             operation, type->getScalarSizeInBits(), values.size() == 2 ? ", $3" : "");

    values.insert(values.begin(),
                  builder.CreatePtrToInt(pointer, atomic.getDataLayout().getIntPtrType(pointer->getType())));
    std::string constraints = text("={}", register_of(*type));
    llvm::SmallVector<llvm::Type*> types;
    for (const llvm::Value* value : values)
        constraints += text(",{}", register_of(*types.emplace_back(value->getType())));
    auto* signature = llvm::FunctionType::get(type, types, false);
    return builder.CreateCall(llvm::InlineAsm::get(signature, code, constraints + ",~{memory}", true), values);
}

llvm::Value* spell(Update& update, detail::Scope scope) {
    llvm::Value* value = update.getValOperand();
    if (update.getOperation() == Update::Sub) value = llvm::IRBuilder<>(&update).CreateNeg(value);
    return create_atom(update, update.getOrdering(), scope, operation_of(update), {value});
}

llvm::Value* spell(llvm::AtomicCmpXchgInst& exchange, detail::Scope scope) {
    llvm::Value* expected = exchange.getCompareOperand();
    llvm::Value* old =
        create_atom(exchange, exchange.getMergedOrdering(), scope, "cas.b", {expected, exchange.getNewValOperand()});
    llvm::IRBuilder<> builder(&exchange);
    llvm::Value* result = builder.CreateInsertValue(llvm::PoisonValue::get(exchange.getType()), old, 0);
    return builder.CreateInsertValue(result, builder.CreateICmpEQ(old, expected), 1);
}

}  // namespace

void spell_scoped_atomics(llvm::Function& kernel) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        const std::optional<detail::Scope> scope = named_scope(instruction);
        if (!scope) continue;
        if (auto* update = llvm::dyn_cast<Update>(&instruction)) {
            update->replaceAllUsesWith(spell(*update, *scope));
        } else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
            exchange->replaceAllUsesWith(spell(*exchange, *scope));
        } else {
            const char* name = scopes_in_llvm[std::to_underlying(*scope)];
            llvm::setAtomicSyncScopeID(&instruction, kernel.getContext().getOrInsertSyncScopeID(name));
            continue;
        }
        instruction.eraseFromParent();
    }
}

}  // namespace lanewise::compiler::ptx
