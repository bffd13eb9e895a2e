#include "compiler/lower/device_globals.hpp"

#include "compiler/analysis/points_to.hpp"
#include "compiler/placeholder.hpp"

namespace lanewise::compiler {

namespace {

std::optional<Diagnostic> check_variables(const llvm::CallInst& use, const Pointees& variables) {
    const auto is_static = [](const llvm::Value* object) {
        const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
        return global != nullptr && !global->isThreadLocal();
    };
    if (variables.foreign || variables.objects.empty() ||
        !llvm::all_of(llvm::make_first_range(variables.objects), is_static)) {
        return error_at(use, "this kernel uses a Global or a Constant that it does not name",
                        "declare the variable at namespace scope, or static, and do not capture it; or pass "
                        "variable.on(device) as an argument");
    }
    if (llvm::any_of(llvm::make_second_range(variables.objects), [](Offsets at) { return at.stride != 0; })) {
        return error_at(use, "this kernel picks a Global or a Constant out of an array or a struct as it runs",
                        "make one variable of them all, such as a Global<float[4]>");
    }
    return std::nullopt;
}

/// Where the kernel chooses among variables, their addresses on the host choose among the views.
llvm::Value* choose_view(llvm::CallInst& use, const Pointees& variables, HiddenArguments& hidden) {
    const auto number = [&](unsigned position) {
        return llvm::cast<llvm::ConstantInt>(use.getArgOperand(position))->getZExtValue();
    };
    const bool is_constant = number(2) == std::to_underlying(detail::Access::read);
    const detail::Supply supply = is_constant ? detail::Supply::constant : detail::Supply::global;
    llvm::IRBuilder<> builder(&use);
    llvm::Value* chosen = nullptr;
    for (const auto& [object, at] : variables.objects) {
        llvm::Value* view = hidden.view(builder, {supply, object->getName().str(), at.first, number(1)});
        llvm::Value* address = builder.CreatePtrAdd(const_cast<llvm::Value*>(object), builder.getInt64(at.first));
        chosen = chosen == nullptr
                     ? view
                     : builder.CreateSelect(builder.CreateICmpEQ(use.getArgOperand(0), address), view, chosen);
    }
    return chosen;
}

}  // namespace

std::vector<Diagnostic> lower_device_globals(llvm::Function& entry, HiddenArguments& hidden) {
    std::vector<Diagnostic> errors;
    const std::vector<llvm::CallInst*> uses = calls_to(entry, Placeholder::global);
    if (uses.empty()) return errors;
    const PointsTo points_to(entry);
    for (llvm::CallInst* use : uses) {
        const Pointees variables = points_to.of(*use->getArgOperand(0));
        if (std::optional<Diagnostic> error = check_variables(*use, variables)) {
            errors.push_back(std::move(*error));
        } else {
            use->replaceAllUsesWith(choose_view(*use, variables, hidden));
        }
    }
    if (!errors.empty()) return errors;
    for (llvm::CallInst* use : uses) use->eraseFromParent();
    return errors;
}

}  // namespace lanewise::compiler
