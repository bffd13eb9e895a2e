#include "compiler/ptx/libdevice.hpp"

#include "compiler/lower/maths.hpp"
#include "message/message.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

namespace lanewise::compiler::ptx {

namespace {

constexpr llvm::StringRef prefix = "__nv_";

/// LLVM's intrinsics that its back end lacks, or only approximates.
constexpr llvm::StringLiteral missing_intrinsics[] = {
    "acos", "asin",  "atan", "atan2", "cos",    "cosh", "exp", "exp10", "exp2", "frexp",  "ldexp", "llrint", "llround",
    "log",  "log10", "log2", "lrint", "lround", "modf", "pow", "powi",  "sin",  "sincos", "sinh",  "tan",    "tanh",
};

/// The double form's name, for an operation that needs libdevice. Otherwise empty.
llvm::StringRef operation_of(const llvm::Instruction& instruction) {
    if (instruction.getOpcode() == llvm::Instruction::FRem) return "fmod";
    const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (intrinsic == nullptr) return {};
    llvm::StringRef name = llvm::Intrinsic::getBaseName(intrinsic->getIntrinsicID());
    name.consume_front("llvm.");
    return llvm::is_contained(missing_intrinsics, name) ? name : llvm::StringRef();
}

/// `long` is as wide as `long long`, and libdevice has only the latter.
std::string libdevice_name(llvm::StringRef name) {
    return (prefix + (name.starts_with("lrint") || name.starts_with("lround") ? "l" : "") + name).str();
}

llvm::Value* call(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                  llvm::ArrayRef<llvm::Value*> arguments) {
    const auto types = llvm::map_to_vector(arguments, [](llvm::Value* argument) { return argument->getType(); });
    llvm::Module& module = *builder.GetInsertBlock()->getModule();
    return builder.CreateCall(
        module.getOrInsertFunction(libdevice_name(name), llvm::FunctionType::get(result, types, false)), arguments);
}

/// C hands back a second result through a pointer, where LLVM returns a pair.
llvm::Value* call_for_pair(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::StructType* pair,
                           llvm::Value* argument) {
    llvm::IRBuilder<> at_start(&builder.GetInsertBlock()->getParent()->getEntryBlock().front());
    llvm::Value* slot = at_start.CreateAlloca(pair);
    llvm::Value* second = builder.CreateStructGEP(pair, slot, 1);
    if (name.starts_with("sincos")) {
        call(builder, name, builder.getVoidTy(), {argument, slot, second});
    } else {
        builder.CreateStore(call(builder, name, argument->getType(), {argument, second}), slot);
    }
    return builder.CreateLoad(pair, slot);
}

llvm::Value* lower_scalar(llvm::IRBuilder<>& builder, llvm::StringRef operation, llvm::Type* result,
                          llvm::SmallVector<llvm::Value*> arguments) {
    for (llvm::Value*& argument : arguments) {
        if (argument->getType()->is16bitFPTy()) argument = builder.CreateFPExt(argument, builder.getFloatTy());
    }
    llvm::Type* real = arguments.front()->getType();
    const std::string name = (operation + (real->isFloatTy() ? "f" : "")).str();
    if (auto* pair = llvm::dyn_cast<llvm::StructType>(result))
        return call_for_pair(builder, name, pair, arguments.front());
    if (result->isIntegerTy()) return builder.CreateTrunc(call(builder, name, builder.getInt64Ty(), arguments), result);
    return builder.CreateFPTrunc(call(builder, name, real, arguments), result);
}

void lower(llvm::Instruction& instruction, llvm::StringRef operation) {
    llvm::Type* real = instruction.getOperand(0)->getType();
    const bool is_scalar = real->isFloatTy() || real->isDoubleTy();
    // What is left here is refused later, with its line.
    if (real->getScalarSizeInBits() > 64 || (instruction.getType()->isStructTy() && !is_scalar)) return;

    const auto* intrinsic = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::SmallVector<llvm::Value*> arguments(instruction.op_begin(),
                                                    instruction.op_end() - (intrinsic != nullptr ? 1 : 0));
    llvm::IRBuilder<> builder(&instruction);
    llvm::Value* result = llvm::PoisonValue::get(instruction.getType());
    if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType())) {
        for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
            const auto scalars = llvm::map_to_vector<6>(arguments, [&](llvm::Value* argument) {
                return argument->getType()->isVectorTy() ? builder.CreateExtractElement(argument, lane) : argument;
            });
            result = builder.CreateInsertElement(
                result, lower_scalar(builder, operation, vector->getElementType(), scalars), lane);
        }
    } else {
        result = lower_scalar(builder, operation, instruction.getType(), arguments);
    }
    instruction.replaceAllUsesWith(result);
    instruction.eraseFromParent();
}

/// Returns whether any call now leads to libdevice.
bool redirect_calls(llvm::Function& kernel) {
    bool needed = false;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
        if (callee != nullptr && is_maths_function(callee->getName())) {
            call->setCalledFunction(
                kernel.getParent()->getOrInsertFunction(libdevice_name(callee->getName()), call->getFunctionType()));
            call->setAttributes({});
            needed = true;
        } else if (const llvm::StringRef operation = operation_of(instruction); !operation.empty()) {
            lower(instruction, operation);
            needed = true;
        }
    }
    return needed;
}

/// libdevice asks for its settings. These are nvcc's defaults: subnormals are kept, and roots and quotients are exact.
void answer_queries(llvm::Module& module, const Target& target) {
    llvm::Function* query = module.getFunction("__nvvm_reflect");
    if (query == nullptr) return;
    for (llvm::User* user : llvm::make_early_inc_range(query->users())) {
        auto* call = llvm::cast<llvm::CallInst>(user);
        llvm::StringRef setting;
        llvm::getConstantStringInfo(call->getArgOperand(0)->stripPointerCasts(), setting);
        const std::uint32_t answer = setting == "__CUDA_ARCH"              ? target.level * 10
                                     : setting.starts_with("__CUDA_PREC_") ? 1
                                                                           : 0;
        call->replaceAllUsesWith(llvm::ConstantInt::get(call->getType(), answer));
        call->eraseFromParent();
    }
}

}  // namespace

Result<void> link_libdevice(llvm::Function& kernel, const Target& target, const std::string& path) {
    if (!redirect_calls(kernel)) return {};
    llvm::Module& module = *kernel.getParent();
    llvm::SMDiagnostic problem;
    std::unique_ptr<llvm::Module> library = llvm::getLazyIRFileModule(path, problem, module.getContext());
    if (library == nullptr) {
        return failure(ErrorKind::not_found, "{}: cannot read NVIDIA's libdevice: {}", path,
                       problem.getMessage().str());
    }
    library->setTargetTriple(module.getTargetTriple());
    library->setDataLayout(module.getDataLayout());
    const auto internalise = [](llvm::Module& linked, const llvm::StringSet<>& added) {
        for (llvm::GlobalObject& object : linked.global_objects()) {
            if (!object.isDeclaration() && added.contains(object.getName()))
                object.setLinkage(llvm::GlobalValue::InternalLinkage);
        }
    };
    if (llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded, internalise)) {
        return failure(ErrorKind::bad_data, "{}: cannot link NVIDIA's libdevice", path);
    }
    answer_queries(module, target);
    return {};
}

}  // namespace lanewise::compiler::ptx
