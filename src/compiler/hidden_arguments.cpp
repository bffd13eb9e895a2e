#include "compiler/hidden_arguments.hpp"

#include "compiler/placeholder.hpp"

namespace lanewise::compiler {

llvm::Value* HiddenArguments::slot(llvm::IRBuilderBase& builder, const HiddenArgument& argument) {
    const auto number = static_cast<std::size_t>(llvm::find(arguments, argument) - arguments.begin());
    if (number == arguments.size()) arguments.push_back(argument);
    llvm::Function& entry = *builder.GetInsertBlock()->getParent();
    return builder.CreateInBoundsPtrAdd(entry.getArg(0),
                                        builder.getInt64(first_slot + number * sizeof(detail::ViewSlot)));
}

llvm::Value* HiddenArguments::view(llvm::IRBuilderBase& builder, const HiddenArgument& argument) {
    const bool is_constant = argument.supply == detail::Supply::constant;
    const detail::Access access = is_constant ? detail::Access::read : detail::Access::write;
    llvm::CallInst* call = builder.CreateCall(declare(*builder.GetInsertBlock()->getModule(), Placeholder::view),
                                              {slot(builder, argument), builder.getInt32(std::to_underlying(access))});
    if (is_constant) call->addFnAttr(llvm::Attribute::get(builder.getContext(), constant_view));
    return call;
}

}  // namespace lanewise::compiler
