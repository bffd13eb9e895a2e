#include "compiler/lower/recursion.hpp"

#include "compiler/analysis/liveness.hpp"
#include "compiler/placeholder.hpp"
#include "message/message.hpp"

#include <lanewise/target.hpp>

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <algorithm>

namespace lanewise::compiler {

namespace {

constexpr std::uint64_t stack_bytes = 16 * 1024;
constexpr std::uint64_t fewest_frames = 64;
constexpr std::uint64_t most_frames = 1024;
// WGSL fills a thread's arrays with zeros, and lavapipe takes minutes to compile that for a stack of the usual size.
constexpr std::uint64_t wgsl_stack_bytes = 2 * 1024;
constexpr std::uint64_t most_wgsl_frames = 256;
/// Metadata on a column of the stack: its length on WGSL.
constexpr llvm::StringRef wgsl_length = "lanewise.wgsl_length";

/// A value that a caller needs after a call.
struct Saved {
    llvm::Type* type;
    llvm::AllocaInst* variable = nullptr;
    llvm::AllocaInst* column = nullptr;
};

struct SelfCall {
    llvm::CallInst* call;
    llvm::BasicBlock* after = nullptr;
    std::vector<std::size_t> saved;
};

std::vector<SelfCall> find_self_calls(llvm::Function& function) {
    std::vector<SelfCall> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call != nullptr && call->getCalledFunction() == &function) calls.push_back({call});
    }
    return calls;
}

/// Drops what was promised of one activation, and is untrue once a single activation holds them all.
void forget_activation_facts(llvm::Function& function) {
    function.removeFnAttr(llvm::Attribute::Memory);
    for (llvm::Argument& argument : function.args()) {
        argument.removeAttr(llvm::Attribute::NoAlias);
        argument.removeAttr(llvm::Attribute::Captures);
    }
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        instruction.setMetadata(llvm::LLVMContext::MD_alias_scope, nullptr);
        instruction.setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
        if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) call->setTailCall(false);
        if (instruction.isLifetimeStartOrEnd() || llvm::isa<llvm::NoAliasScopeDeclInst>(instruction)) {
            instruction.eraseFromParent();
        }
    }
}

/// The stack is a set of columns, each an array with an element for every frame.
class RecursionLowering {
public:
    RecursionLowering(llvm::Function& function, std::vector<SelfCall> calls)
        : function_(function), calls_(std::move(calls)), builder_(function.getContext()) {}

    void run() {
        open_prologue();
        bind_arguments();
        isolate_calls();
        find_saved_values();
        lay_out_stack();
        llvm::SwitchInst* dispatch = redirect_returns();
        for (const SelfCall& call : calls_) replace_call(call, *dispatch);
        llvm::DominatorTree dominators(function_);
        llvm::PromoteMemToReg(variables_, dominators);
    }

private:
    llvm::AllocaInst* allocate(llvm::Type* type, const char* name) {
        return llvm::IRBuilder<>(&function_.getEntryBlock().front()).CreateAlloca(type, nullptr, name);
    }
    llvm::AllocaInst* add_variable(llvm::Type* type, const char* name) {
        return variables_.emplace_back(allocate(type, name));
    }
    llvm::Value* load(llvm::AllocaInst* variable) {
        return builder_.CreateLoad(variable->getAllocatedType(), variable);
    }
    llvm::AllocaInst* add_column(llvm::Type* type) {
        llvm::AllocaInst* column = allocate(llvm::ArrayType::get(type, frames_), "stack");
        llvm::Metadata* length = llvm::ConstantAsMetadata::get(builder_.getInt64(wgsl_frames_));
        column->setMetadata(wgsl_length, llvm::MDNode::get(function_.getContext(), length));
        return column;
    }
    /// What `for_frames` makes of the stack's length on the target.
    llvm::Value* by_target(llvm::function_ref<llvm::Value*(std::uint64_t)> for_frames) {
        llvm::Value* is_wgsl = builder_.CreateCall(declare(*function_.getParent(), Placeholder::target_has),
                                                   builder_.getInt32(std::to_underlying(target::Feature::wgsl)));
        llvm::Value* on_wgsl = for_frames(wgsl_frames_);
        return builder_.CreateSelect(is_wgsl, on_wgsl, for_frames(frames_));
    }
    llvm::Value* in_frame(llvm::AllocaInst* column) {
        return builder_.CreateInBoundsGEP(column->getAllocatedType()->getArrayElementType(), column, load(depth_));
    }

    /// Leaves the entry block to what happens once, and `start_` to what each call does first.
    void open_prologue() {
        llvm::BasicBlock& entry = function_.getEntryBlock();
        for (llvm::Instruction& instruction : entry) {
            auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
            if (local != nullptr && local->isStaticAlloca()) locals_.push_back(local);
        }
        start_ = entry.splitBasicBlock(entry.begin(), "start");
        for (llvm::AllocaInst* local : locals_) local->moveBefore(entry.begin());
        // The stack of another recursion, inlined here, is empty at each of our own calls: all frames can share it.
        std::erase_if(locals_, [](const llvm::AllocaInst* local) { return local->hasMetadata(wgsl_length); });
        depth_ = add_variable(builder_.getInt32Ty(), "depth");
        overflowed_ = add_variable(builder_.getInt1Ty(), "overflowed");
        if (!function_.getReturnType()->isVoidTy()) result_ = add_variable(function_.getReturnType(), "result");
        builder_.SetInsertPoint(entry.getTerminator());
        builder_.CreateStore(builder_.getInt32(0), depth_);
        builder_.CreateStore(builder_.getFalse(), overflowed_);
    }

    /// An argument that every call hands on unchanged stays as it is, so that later passes can still trace it.
    void bind_arguments() {
        for (llvm::Argument& argument : function_.args()) {
            const auto hands_on = [&](const SelfCall& self) {
                return self.call->getArgOperand(argument.getArgNo()) == &argument;
            };
            if (!argument.hasByValAttr() && llvm::all_of(calls_, hands_on)) continue;
            llvm::AllocaInst* variable = add_variable(argument.getType(), "argument");
            parameters_.emplace_back(argument.getArgNo(), variable);
            builder_.SetInsertPoint(start_, start_->begin());
            llvm::Value* current = load(variable);
            if (argument.hasByValAttr()) current = copy_to_local(argument, current);
            argument.replaceAllUsesWith(current);
            builder_.SetInsertPoint(function_.getEntryBlock().getTerminator());
            builder_.CreateStore(&argument, variable);
        }
    }

    llvm::AllocaInst* copy_to_local(const llvm::Argument& argument, llvm::Value* source) {
        llvm::AllocaInst* copy = locals_.emplace_back(allocate(argument.getParamByValType(), "copy"));
        copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
        builder_.CreateMemCpy(copy, copy->getAlign(), source, llvm::MaybeAlign(), size_of(copy->getAllocatedType()));
        return copy;
    }

    [[nodiscard]] std::uint64_t size_of(llvm::Type* type) const {
        return function_.getDataLayout().getTypeAllocSize(type);
    }
    [[nodiscard]] std::uint64_t stride_of(const llvm::AllocaInst& local) const {
        return llvm::alignTo(*local.getAllocationSize(function_.getDataLayout()), local.getAlign());
    }

    void isolate_calls() {
        for (SelfCall& self : calls_) {
            self.after = self.call->getParent()->splitBasicBlock(self.call->getNextNode(), "returned");
            builder_.SetInsertPoint(self.after, self.after->begin());
            if (result_ != nullptr) self.call->replaceAllUsesWith(load(result_));
        }
    }

    /// An answer that was saved on the stack would no longer fold, and would keep other targets' code alive.
    void repeat_target_queries() {
        for (llvm::CallInst* query : calls_to(function_, Placeholder::target_has)) {
            for (llvm::Use& use : llvm::make_early_inc_range(query->uses())) {
                auto* user = llvm::cast<llvm::Instruction>(use.getUser());
                if (auto* phi = llvm::dyn_cast<llvm::PHINode>(user)) {
                    user = phi->getIncomingBlock(use)->getTerminator();
                    if (llvm::count(phi->blocks(), user->getParent()) > 1) continue;
                }
                llvm::Instruction* copy = query->clone();
                copy->insertBefore(user->getIterator());
                use.set(copy);
            }
        }
    }

    void find_saved_values() {
        repeat_target_queries();
        std::vector<llvm::Instruction*> values;
        for (llvm::Instruction& value : llvm::instructions(function_)) {
            if (value.getParent()->isEntryBlock()) continue;
            const llvm::SetVector<llvm::BasicBlock*> live = blocks_needing(value);
            bool is_saved = false;
            for (SelfCall& self : calls_) {
                if (!live.contains(self.after)) continue;
                self.saved.push_back(values.size());
                is_saved = true;
            }
            if (is_saved) values.push_back(&value);
        }
        for (llvm::Instruction* value : values) {
            saved_.push_back({value->getType(), variables_.emplace_back(llvm::DemoteRegToStack(*value))});
        }
    }

    void lay_out_stack() {
        std::uint64_t frame_bytes = sizeof(std::uint32_t);
        for (const Saved& saved : saved_) frame_bytes += size_of(saved.type);
        for (const llvm::AllocaInst* local : locals_) frame_bytes += stride_of(*local);
        frames_ = std::clamp(stack_bytes / frame_bytes, fewest_frames, most_frames);
        wgsl_frames_ = std::clamp(wgsl_stack_bytes / frame_bytes, fewest_frames, most_wgsl_frames);

        callers_ = add_column(builder_.getInt32Ty());
        for (Saved& saved : saved_) saved.column = add_column(saved.type);
        for (llvm::AllocaInst* local : locals_) {
            llvm::AllocaInst* column = add_column(llvm::ArrayType::get(builder_.getInt8Ty(), stride_of(*local)));
            column->setAlignment(local->getAlign());
            llvm::DenseMap<llvm::BasicBlock*, llvm::Value*> addresses;
            for (llvm::Use& use : llvm::make_early_inc_range(local->uses())) {
                llvm::BasicBlock* block = block_of(use);
                builder_.SetInsertPoint(block->getFirstInsertionPt());
                llvm::Value*& address = addresses[block];
                if (address == nullptr) address = in_frame(column);
                use.set(address);
            }
            local->eraseFromParent();
        }
    }

    /// Returns the switch that takes a finished call back to its caller.
    llvm::SwitchInst* redirect_returns() {
        llvm::BasicBlock* leave = add_block("leave");
        for (llvm::BasicBlock& block : function_) {
            auto* exit = llvm::dyn_cast_or_null<llvm::ReturnInst>(block.getTerminator());
            if (exit == nullptr) continue;
            builder_.SetInsertPoint(exit);
            if (result_ != nullptr) builder_.CreateStore(exit->getReturnValue(), result_);
            builder_.CreateBr(leave);
            exit->eraseFromParent();
        }
        llvm::BasicBlock* finish = add_block("finish");
        llvm::BasicBlock* pop = add_block("pop");
        builder_.SetInsertPoint(leave);
        builder_.CreateCondBr(builder_.CreateIsNull(load(depth_)), finish, pop);
        builder_.SetInsertPoint(finish);
        if (result_ != nullptr) {
            builder_.CreateRet(load(result_));
        } else {
            builder_.CreateRetVoid();
        }
        builder_.SetInsertPoint(pop);
        builder_.CreateStore(builder_.CreateNUWSub(load(depth_), builder_.getInt32(1)), depth_);
        // The last call's way back takes the place of this default.
        return builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), in_frame(callers_)), finish);
    }

    void replace_call(const SelfCall& self, llvm::SwitchInst& dispatch) {
        llvm::BasicBlock* push = add_block("push");
        llvm::BasicBlock* refuse = add_block("overflow");
        llvm::BasicBlock* resume = add_block("resume");
        llvm::ConstantInt* number = builder_.getInt32(dispatch.getNumCases());

        // After one overflow every call fails: runaway recursion that forks would otherwise never end.
        self.call->getParent()->getTerminator()->eraseFromParent();
        builder_.SetInsertPoint(self.call->getParent());
        builder_.SetCurrentDebugLocation(self.call->getDebugLoc());
        llvm::Value* last = by_target([&](std::uint64_t frames) { return builder_.getInt32(frames - 1); });
        llvm::Value* is_full = builder_.CreateICmpUGE(load(depth_), last);
        llvm::Value* overflowed = load(overflowed_);
        builder_.CreateCondBr(builder_.CreateOr(is_full, overflowed), refuse, push);

        builder_.SetInsertPoint(push);
        for (const std::size_t index : self.saved) {
            llvm::Value* address = in_frame(saved_[index].column);
            builder_.CreateStore(load(saved_[index].variable), address);
        }
        builder_.CreateStore(number, in_frame(callers_));
        for (const auto& [position, variable] : parameters_) {
            builder_.CreateStore(self.call->getArgOperand(position), variable);
        }
        builder_.CreateStore(builder_.CreateNUWAdd(load(depth_), builder_.getInt32(1)), depth_);
        builder_.CreateBr(start_);

        builder_.SetInsertPoint(resume);
        for (const std::size_t index : self.saved) {
            const Saved& saved = saved_[index];
            builder_.CreateStore(builder_.CreateLoad(saved.type, in_frame(saved.column)), saved.variable);
        }
        builder_.CreateBr(self.after);
        if (&self == &calls_.back()) {
            dispatch.setDefaultDest(resume);
        } else {
            dispatch.addCase(number, resume);
        }

        builder_.SetInsertPoint(refuse);
        report_overflow(*self.call, overflowed);
        builder_.CreateBr(self.after);
        self.call->eraseFromParent();
    }

    void report_overflow(const llvm::CallInst& call, llvm::Value* is_reported) {
        llvm::Value* what = by_target([&](std::uint64_t frames) {
            return builder_.CreateGlobalString(text("recursion is deeper than {} calls", frames));
        });
        builder_.CreateCall(declare(*function_.getParent(), Placeholder::require), {is_reported, what});
        builder_.CreateStore(builder_.getTrue(), overflowed_);
        if (result_ != nullptr) builder_.CreateStore(llvm::Constant::getNullValue(call.getType()), result_);
        for (const llvm::Argument& argument : function_.args()) {
            if (!argument.hasStructRetAttr()) continue;
            builder_.CreateMemSet(call.getArgOperand(argument.getArgNo()), builder_.getInt8(0),
                                  size_of(argument.getParamStructRetType()), argument.getParamAlign());
        }
    }

    llvm::BasicBlock* add_block(const char* name) {
        return llvm::BasicBlock::Create(function_.getContext(), name, &function_);
    }

    llvm::Function& function_;
    std::vector<SelfCall> calls_;
    llvm::IRBuilder<> builder_;
    llvm::BasicBlock* start_ = nullptr;
    std::uint64_t frames_ = 0;
    std::uint64_t wgsl_frames_ = 0;
    std::vector<llvm::AllocaInst*> locals_;     ///< The function's own, of which each frame has a copy.
    std::vector<llvm::AllocaInst*> variables_;  ///< Made here, and promoted to registers at the end.
    std::vector<std::pair<unsigned, llvm::AllocaInst*>> parameters_;
    std::vector<Saved> saved_;
    llvm::AllocaInst* depth_ = nullptr;
    llvm::AllocaInst* overflowed_ = nullptr;
    llvm::AllocaInst* result_ = nullptr;
    llvm::AllocaInst* callers_ = nullptr;  ///< The column that says which call a frame waits for.
};

}  // namespace

void lower_recursion(llvm::Function& function) {
    if (function.isVarArg() || find_self_calls(function).empty()) return;
    llvm::removeUnreachableBlocks(function);
    std::vector<SelfCall> calls = find_self_calls(function);
    if (calls.empty()) return;
    forget_activation_facts(function);
    RecursionLowering(function, std::move(calls)).run();
}

void shorten_stacks_for_wgsl(llvm::Function& entry) {
    for (llvm::Instruction& instruction : entry.getEntryBlock()) {
        auto* column = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        const llvm::MDNode* length = column != nullptr ? column->getMetadata(wgsl_length) : nullptr;
        if (length == nullptr) continue;
        const std::uint64_t frames = llvm::mdconst::extract<llvm::ConstantInt>(length->getOperand(0))->getZExtValue();
        column->setAllocatedType(llvm::ArrayType::get(column->getAllocatedType()->getArrayElementType(), frames));
    }
}

}  // namespace lanewise::compiler
