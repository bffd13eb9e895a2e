#include "compiler/simplify/specialise.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/targets.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler {

namespace {

/// On every target but WGSL, where it is the adapter's.
constexpr std::uint32_t subgroup_size = 32;
constexpr std::uint32_t wgsl = feature_bit(target::Feature::wgsl);

std::optional<std::uint32_t> constant_argument(const llvm::CallInst& call) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(0));
    if (constant == nullptr) return std::nullopt;
    return static_cast<std::uint32_t>(constant->getZExtValue());
}

void fold_subgroup_size(llvm::Module& module) {
    for (llvm::CallInst* call : calls_to(module, Placeholder::subgroup_size)) {
        call->replaceAllUsesWith(llvm::ConstantInt::get(call->getType(), subgroup_size));
        call->eraseFromParent();
    }
}

}  // namespace

std::uint32_t queried_features(llvm::Module& module) {
    std::uint32_t features = calls_to(module, Placeholder::subgroup_size).empty() ? 0 : wgsl;
    for (const llvm::CallInst* call : calls_to(module, Placeholder::target_has)) {
        const std::optional<std::uint32_t> feature = constant_argument(*call);
        features |= feature && *feature < 32 ? 1U << *feature : ~0U;
    }
    return features;
}

void fold_target_queries(llvm::Module& module, std::uint32_t features) {
    if ((features & wgsl) == 0) fold_subgroup_size(module);
    for (llvm::CallInst* call : calls_to(module, Placeholder::target_has)) {
        llvm::IRBuilder<> builder(call);
        llvm::Value* feature = call->getArgOperand(0);
        llvm::Value* bit =
            builder.CreateTrunc(builder.CreateLShr(builder.getInt32(features), feature), call->getType());
        call->replaceAllUsesWith(builder.CreateLogicalAnd(builder.CreateICmpULT(feature, builder.getInt32(32)), bit));
        call->eraseFromParent();
    }
}

Declarations take_declarations(llvm::Function& entry) {
    Declarations declarations;
    for (llvm::CallInst* call : calls_to(entry, Placeholder::target_only)) {
        declarations.only.push_back(constant_argument(*call).value_or(~0U));
        call->eraseFromParent();
    }
    for (llvm::CallInst* call : calls_to(entry, Placeholder::launch_bounds)) {
        declarations.resident_groups = std::max(declarations.resident_groups, constant_argument(*call).value_or(0));
        call->eraseFromParent();
    }
    for (llvm::CallInst* call : calls_to(entry, Placeholder::cluster_size)) {
        declarations.cluster_size = std::max(declarations.cluster_size, constant_argument(*call).value_or(0));
        call->eraseFromParent();
    }
    return declarations;
}

}  // namespace lanewise::compiler
