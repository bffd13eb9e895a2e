#include "compiler/lower/mutual_recursion.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lanewise::compiler {

namespace {

/// The merged function takes a member's number, and then the parameters of every member. Its result has a field for
/// each member that returns a value.
class Merger {
public:
    explicit Merger(llvm::ArrayRef<llvm::Function*> members)
        : members_(members), builder_(members.front()->getContext()) {
        std::vector<llvm::Type*> parameters{builder_.getInt32Ty()};
        std::vector<llvm::Type*> results;
        for (const llvm::Function* member : members) {
            slots_.try_emplace(member, slots_.size(), parameters.size(), results.size());
            llvm::append_range(parameters, member->getFunctionType()->params());
            if (!member->getReturnType()->isVoidTy()) results.push_back(member->getReturnType());
        }
        llvm::Type* result =
            results.empty() ? builder_.getVoidTy() : llvm::StructType::get(builder_.getContext(), results);
        llvm::Function& first = *members.front();
        merged_ = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                         llvm::GlobalValue::InternalLinkage, first.getName(), first.getParent());
        merged_->addFnAttrs(llvm::AttrBuilder(builder_.getContext(), first.getAttributes().getFnAttrs()));
        merged_->removeFnAttr(llvm::Attribute::Memory);
        merged_->removeFnAttr(llvm::Attribute::NoReturn);
    }

    llvm::Function& run() {
        for (llvm::CallInst* call : dispatch()) {
            llvm::InlineFunctionInfo info;
            llvm::InlineFunction(*call, info);
        }
        for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(*merged_))) {
            auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            if (call != nullptr && slots_.contains(call->getCalledFunction())) redirect(*call);
        }
        for (llvm::Function* member : members_) replace_body(*member);
        return *merged_;
    }

private:
    struct Slots {
        unsigned number;
        unsigned first_parameter;
        unsigned result;
    };

    llvm::BasicBlock* start_block(llvm::Function& function) {
        builder_.SetInsertPoint(llvm::BasicBlock::Create(builder_.getContext(), "", &function));
        return builder_.GetInsertBlock();
    }

    std::vector<llvm::CallInst*> dispatch() {
        llvm::BasicBlock* entry = start_block(*merged_);
        llvm::SwitchInst* choice = nullptr;
        std::vector<llvm::CallInst*> calls;
        for (llvm::Function* member : members_) {
            const Slots slots = slots_.at(member);
            llvm::BasicBlock* arm = start_block(*merged_);
            if (choice == nullptr) {
                choice = llvm::SwitchInst::Create(merged_->getArg(0), arm, members_.size(), entry);
            } else {
                choice->addCase(builder_.getInt32(slots.number), arm);
            }
            std::vector<llvm::Value*> arguments;
            arguments.reserve(member->arg_size());
            for (unsigned position = 0; position < member->arg_size(); ++position) {
                arguments.push_back(merged_->getArg(slots.first_parameter + position));
            }
            llvm::CallInst* call = calls.emplace_back(builder_.CreateCall(member, arguments));
            call->setCallingConv(member->getCallingConv());
            llvm::Type* type = merged_->getReturnType();
            llvm::Value* result = type->isVoidTy() ? nullptr : llvm::Constant::getNullValue(type);
            builder_.CreateRet(call->getType()->isVoidTy() ? result
                                                           : builder_.CreateInsertValue(result, call, slots.result));
        }
        return calls;
    }

    /// Returns the member's result, if it has one.
    llvm::Value* call_merged(const llvm::Function& member, llvm::ArrayRef<llvm::Value*> own) {
        const Slots slots = slots_.at(&member);
        auto arguments = llvm::to_vector_of<llvm::Value*>(
            llvm::map_range(merged_->getFunctionType()->params(), llvm::Constant::getNullValue));
        arguments.front() = builder_.getInt32(slots.number);
        llvm::copy(own, arguments.begin() + slots.first_parameter);
        llvm::Value* results = builder_.CreateCall(merged_, arguments);
        return member.getReturnType()->isVoidTy() ? nullptr : builder_.CreateExtractValue(results, slots.result);
    }

    void redirect(llvm::CallInst& call) {
        builder_.SetInsertPoint(&call);
        const llvm::Function& member = *call.getCalledFunction();
        // A call that overflows the stack yields zero, and the merged function does not know where such a result lies.
        for (const llvm::Argument& parameter : member.args()) {
            if (!parameter.hasStructRetAttr()) continue;
            builder_.CreateMemSet(call.getArgOperand(parameter.getArgNo()), builder_.getInt8(0),
                                  member.getDataLayout().getTypeAllocSize(parameter.getParamStructRetType()),
                                  parameter.getParamAlign());
        }
        llvm::Value* result = call_merged(member, llvm::to_vector_of<llvm::Value*>(call.args()));
        if (result != nullptr) call.replaceAllUsesWith(result);
        call.eraseFromParent();
    }

    void replace_body(llvm::Function& member) {
        for (llvm::BasicBlock& block : member) block.dropAllReferences();
        member.erase(member.begin(), member.end());
        start_block(member);
        llvm::DISubprogram* scope = member.getSubprogram();
        builder_.SetCurrentDebugLocation(
            scope != nullptr ? llvm::DILocation::get(builder_.getContext(), scope->getLine(), 0, scope) : nullptr);
        builder_.CreateRet(
            call_merged(member, llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(member.args()))));
    }

    llvm::ArrayRef<llvm::Function*> members_;
    llvm::IRBuilder<> builder_;
    llvm::DenseMap<const llvm::Function*, Slots> slots_;
    llvm::Function* merged_;
};

}  // namespace

llvm::Function& merge_recursive_functions(llvm::ArrayRef<llvm::Function*> members) { return Merger(members).run(); }

}  // namespace lanewise::compiler
