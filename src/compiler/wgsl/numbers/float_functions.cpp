#include "compiler/lower/maths.hpp"
#include "compiler/wgsl/numbers/float_bits.hpp"
#include "compiler/wgsl/numbers/rewrite.hpp"
#include "compiler/wgsl/numbers/steps.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lanewise::compiler::wgsl {

namespace {

using llvm::CmpInst;
using llvm::Value;

alignas(4) constexpr unsigned char wgsl_library[] = {
#embed "wgsl_library.bc"
};

/// Starts the name of each function in library/.
constexpr llvm::StringRef library_prefix = "wgsl.library.";

std::unique_ptr<llvm::Module> open_library(llvm::LLVMContext& context) {
    const llvm::MemoryBufferRef bitcode({reinterpret_cast<const char*>(wgsl_library), sizeof(wgsl_library)}, "wgsl");
    return llvm::cantFail(llvm::getLazyBitcodeModule(bitcode, context));
}

/// "sin" for both `sinf` and `llvm.sin.f32`. Empty for a call of anything but maths on floats.
llvm::StringRef function_of(const llvm::CallInst& call) {
    if (llvm::none_of(call.args(), [](const Value* operand) { return operand->getType()->isFloatTy(); })) return {};
    if (call.getIntrinsicID() != llvm::Intrinsic::not_intrinsic) {
        return llvm::Intrinsic::getBaseName(call.getIntrinsicID()).drop_front(llvm::StringRef("llvm.").size());
    }
    const llvm::StringRef name = call.getCalledOperand()->getName();
    return is_maths_function(name) ? name.drop_back() : "";
}

/// Only where WGSL promises enough.
llvm::StringRef built_in_for(llvm::StringRef function) {
    return llvm::StringSwitch<llvm::StringRef>(function)
        .Cases("ceil", "floor", "trunc", function)
        .Cases("exp", "exp2", "sqrt", function)
        .Cases("nearbyint", "rint", "roundeven", "round")
        .Cases("fma", "fmuladd", "fma")
        .Case("fabs", "abs")
        .Default({});
}

/// The library's `function`, or null where it has none. The C library's integers are cast to and from its own.
Value* call_library(Builder& builder, const llvm::Module& library, const llvm::Twine& function, llvm::Type* result,
                    Parts operands) {
    const llvm::Function* body = library.getFunction((library_prefix + function).str());
    if (body == nullptr) return nullptr;
    for (auto [operand, type] : llvm::zip(operands, body->getFunctionType()->params())) {
        if (type->isIntegerTy()) operand = builder.CreateSExtOrTrunc(operand, type);
    }
    Value* value = builder.pure_call(body->getName(), body->getReturnType(), operands);
    return result->isIntegerTy() ? builder.CreateSExtOrTrunc(value, result) : value;
}

Value* lower_call(Builder& builder, const llvm::Module& library, llvm::CallInst& call) {
    const llvm::StringRef function = function_of(call);
    if (function.empty()) return nullptr;
    if (call.use_empty()) return llvm::PoisonValue::get(call.getType());
    const Parts operands(call.args());
    if (const llvm::StringRef name = built_in_for(function); !name.empty()) {
        return builder.built_in(name + ".f32", call.getType(), operands);
    }
    const bool is_lowest = llvm::is_contained({"fmin", "minnum", "minimumnum"}, function);
    if (is_lowest || llvm::is_contained({"fmax", "maxnum", "maximumnum"}, function)) {
        return choose_number(builder, is_lowest, operands[0], operands[1]);
    }
    if (function == "copysign") return copy_sign(builder, operands[0], operands[1]);
    if (function == "canonicalize" || function == "arithmetic.fence") return operands[0];
    if (function == "is.fpclass") {
        return is_in_class(builder, operands[0], llvm::cast<llvm::ConstantInt>(operands[1])->getZExtValue());
    }
    return call_library(builder, library, function, call.getType(), operands);
}

/// A comparison with an infinity is a test of the class, which drivers that assume finite values would fold.
Value* lower_comparison(Builder& builder, const llvm::FCmpInst& comparison) {
    const auto* limit = llvm::dyn_cast<llvm::ConstantFP>(comparison.getOperand(1));
    if (limit == nullptr || !limit->isInfinity()) return nullptr;
    const llvm::FPClassTest equal = limit->isNegative() ? llvm::fcNegInf : llvm::fcPosInf;
    const unsigned outcomes = comparison.getPredicate();
    llvm::FPClassTest classes = llvm::fcNone;
    if ((outcomes & CmpInst::FCMP_OEQ) != 0) classes |= equal;
    if ((outcomes & CmpInst::FCMP_UNO) != 0) classes |= llvm::fcNan;
    const unsigned towards_zero = limit->isNegative() ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT;
    if ((outcomes & towards_zero) != 0) classes |= ~equal & ~llvm::fcNan;
    return is_in_class(builder, comparison.getOperand(0), classes);
}

Value* lower(Builder& builder, const llvm::Module& library, llvm::Instruction& instruction) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return lower_call(builder, library, *call);
    if (const auto* comparison = llvm::dyn_cast<llvm::FCmpInst>(&instruction))
        return lower_comparison(builder, *comparison);
    if (instruction.getOpcode() == llvm::Instruction::FRem) {
        return call_library(builder, library, "fmod", instruction.getType(), Parts(instruction.operands()));
    }
    // A function with two results is two functions in the library.
    const auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction);
    auto* call = field != nullptr ? llvm::dyn_cast<llvm::CallInst>(instruction.getOperand(0)) : nullptr;
    if (call == nullptr) return nullptr;
    return call_library(builder, library, function_of(*call) + (field->getIndices()[0] == 0 ? "_first" : "_second"),
                        field->getType(), Parts(call->args()));
}

/// Returns whether the kernel called the library.
bool inline_library(llvm::Module& module) {
    const auto is_ours = [](const llvm::Function& function) { return function.getName().starts_with(library_prefix); };
    if (llvm::none_of(module,
                      [&](const llvm::Function& function) { return is_ours(function) && function.isDeclaration(); })) {
        return false;
    }
    std::unique_ptr<llvm::Module> library = open_library(module.getContext());
    llvm::cantFail(library->materializeMetadata());
    library->setTargetTriple(module.getTargetTriple());
    library->setDataLayout(module.getDataLayout());
    if (llvm::NamedMDNode* flags = library->getModuleFlagsMetadata()) flags->clearOperands();
    llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded);
    for (llvm::Function& function : llvm::make_early_inc_range(module)) {
        if (!is_ours(function) || function.isDeclaration()) continue;
        while (!function.use_empty()) {
            llvm::InlineFunctionInfo information;
            llvm::InlineFunction(*llvm::cast<llvm::CallInst>(function.user_back()), information);
        }
        function.eraseFromParent();
    }
    return true;
}

}  // namespace

void lower_float_functions(llvm::Function& kernel) {
    const std::unique_ptr<llvm::Module> library = open_library(kernel.getContext());
    do {
        rewrite(kernel, [&](Builder& builder, llvm::Instruction& instruction) {
            return lower(builder, *library, instruction);
        });
    } while (inline_library(*kernel.getParent()));
}

}  // namespace lanewise::compiler::wgsl
