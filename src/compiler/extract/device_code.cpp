#include "compiler/extract/device_code.hpp"

#include "compiler/extract/host_floats.hpp"
#include "compiler/extract/reachable.hpp"
#include "compiler/location.hpp"
#include "compiler/placeholder.hpp"
#include "compiler/symbols.hpp"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lanewise::compiler {

namespace {

using llvm::Attribute;

llvm::StringRef callee_name(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && call->getCalledFunction() != nullptr ? call->getCalledFunction()->getName() : "";
}

void mark(llvm::Instruction& instruction, llvm::StringRef marker) {
    llvm::IRBuilder<> builder(&instruction);
    builder.CreateCall(instruction.getModule()->getOrInsertFunction(marker, builder.getVoidTy()));
}

/// The standard library catches only to tidy up and throw again, so its handlers do not count.
const llvm::Instruction* find_user_catch(llvm::Function& function) {
    const bool is_microsoft = function.getParent()->getTargetTriple().isWindowsMSVCEnvironment();
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
        const bool catches =
            is_microsoft ? llvm::isa<llvm::CatchPadInst>(instruction) : callee_name(instruction) == "__cxa_begin_catch";
        if (catches && !call_chain(instruction).empty()) return &instruction;
    }
    return nullptr;
}

/// The whole body gives way to the marker, since one inside it could vanish with a path that only throws.
void refuse_catching(llvm::Function& function) {
    const llvm::Instruction* handler = find_user_catch(function);
    if (handler == nullptr) return;
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", &function, &function.front()));
    builder.SetCurrentDebugLocation(handler->getDebugLoc());
    llvm::Type* type = function.getReturnType();
    mark(*builder.CreateRet(type->isVoidTy() ? nullptr : llvm::Constant::getNullValue(type)), catch_marker);
}

void drop_unwinding(llvm::Function& function) {
    for (llvm::BasicBlock& block : function) {
        if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(block.getTerminator())) llvm::changeToCall(invoke);
    }
    llvm::EliminateUnreachableBlocks(function);
    function.setPersonalityFn(nullptr);
}

/// After a fault a reference may lead nowhere, and other threads reach the same memory as a `restrict` pointer.
llvm::AttributeList without_promises(llvm::AttributeList attributes, unsigned parameters, llvm::LLVMContext& context) {
    llvm::AttributeMask promises;
    for (const auto kind : {Attribute::NonNull, Attribute::NoUndef, Attribute::NoAlias, Attribute::Dereferenceable,
                            Attribute::DereferenceableOrNull}) {
        promises.addAttribute(kind);
    }
    for (unsigned index = 0; index < parameters; ++index) {
        attributes = attributes.removeParamAttributes(context, index, promises);
    }
    return attributes.removeRetAttributes(context, promises);
}

/// std::stable_sort and its kin ask for spare memory in a way that may fail, and work in place when it does.
bool asks_for_spare_memory(const llvm::CallBase& call) {
    return callee_name(call).contains("nothrow_t") &&
           source_name(*call.getCalledFunction()).starts_with("operator new(") && call_chain(call).empty();
}

/// No kernel has memory from a heap, so the library never gets there. libc++'s std::function has such a path.
bool frees_for_the_library(const llvm::CallBase& call) {
    const llvm::Function* callee = call.getCalledFunction();
    return callee != nullptr && callee->isDeclaration() && !callee->isIntrinsic() &&
           source_name(*callee).starts_with("operator delete(") && call_chain(call).empty();
}

void clean_instructions(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        instruction.setMetadata(llvm::LLVMContext::MD_tbaa, nullptr);
        instruction.setMetadata(llvm::LLVMContext::MD_tbaa_struct, nullptr);
        auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
        if (call == nullptr) continue;
        if (llvm::isa<llvm::InstrProfInstBase>(call) || callee_name(*call).starts_with("__ubsan_handle_") ||
            asks_for_spare_memory(*call) || frees_for_the_library(*call)) {
            if (!call->use_empty()) call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
            call->eraseFromParent();
            continue;
        }
        if (call->isInlineAsm()) mark(*call, host_assembly_marker);
        call->setAttributes(without_promises(call->getAttributes(), call->arg_size(), call->getContext()));
        if (call->isIndirectCall()) call->setConvergent();
    }
}

void clean_attributes(llvm::Function& function) {
    const std::uint64_t referred_bytes = function.getAttributes().getRetDereferenceableBytes();
    function.setAttributes(without_promises(function.getAttributes(), function.arg_size(), function.getContext()));
    for (const Attribute attribute : function.getAttributes().getFnAttrs()) {
        if (attribute.isStringAttribute()) {
            // LLVM would else make each call of such a function fit its type, which is no real one.
            if (attribute.getKindAsString() != "thunk") function.removeFnAttr(attribute.getKindAsString());
        } else if (!function.isDeclaration() && !attribute.hasAttribute(Attribute::NoReturn)) {
            function.removeFnAttr(attribute.getKindAsEnum());
        }
    }
    function.setDoesNotThrow();
    if (function.isDeclaration()) return;
    function.eraseMetadata(llvm::LLVMContext::MD_func_sanitize);
    // replace_throws needs to know how much a returned reference covers, and then removes this too.
    if (referred_bytes > 0) {
        function.addRetAttr(Attribute::getWithDereferenceableBytes(function.getContext(), referred_bytes));
    }
}

void describe_entry(llvm::Function& entry, const Launch& launch) {
    entry.setName(launch.symbol);
    entry.setVisibility(llvm::GlobalValue::DefaultVisibility);
    llvm::AttrBuilder block(entry.getContext());
    block.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
    block.addAlignmentAttr(launch.argument_alignment).addDereferenceableAttr(launch.argument_bytes);
    entry.addParamAttrs(0, block);
}

}  // namespace

std::unique_ptr<llvm::Module> extract_device_code(llvm::ArrayRef<Launch> launches) {
    std::vector<const llvm::Function*> entries;
    for (const Launch& launch : launches) entries.push_back(launch.entry);
    std::unique_ptr<llvm::Module> module = clone_reachable(entries);
    llvm::stripNonLineTableDebugInfo(*module);

    for (llvm::Function& function : *module) {
        if (const std::optional<Placeholder> placeholder = placeholder_of(function)) {
            declare(*module, *placeholder);
        } else if (!function.isIntrinsic()) {
            clean_attributes(function);
        }
        if (function.isDeclaration()) continue;
        refuse_catching(function);
        drop_unwinding(function);
        clean_instructions(function);
        normalise_floats(function);
    }
    for (const Launch& launch : launches) {
        if (llvm::GlobalValue* namesake = module->getNamedValue(launch.symbol))
            namesake->setName(launch.symbol + ".host");
        describe_entry(*module->getFunction(launch.entry->getName()), launch);
    }
    return module;
}

}  // namespace lanewise::compiler
