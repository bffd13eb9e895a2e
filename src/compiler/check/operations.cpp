#include "compiler/check/operations.hpp"

#include "compiler/placeholder.hpp"

#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::check {

namespace {

using interface::Meeting;
using interface::ThreadState;

/// The value that stands for `call`, or null for a call that is simply dropped.
llvm::Value* lower(llvm::CallInst& call, Placeholder placeholder, DeviceCalls& device) {
    llvm::IRBuilder<> builder(&call);
    const auto member = [&](std::size_t offset) { return device.member(call, call.getType(), offset); };
    switch (placeholder) {
        case Placeholder::global_id: return member(offsetof(ThreadState, global_id));
        case Placeholder::local_id: return member(offsetof(ThreadState, local_id));
        case Placeholder::group_id: return member(offsetof(ThreadState, group_id));
        case Placeholder::group_count: return member(offsetof(ThreadState, group_count));
        case Placeholder::barrier: return device.meet(call, Meeting::barrier);
        case Placeholder::subgroup_barrier: return device.meet(call, Meeting::subgroup_barrier);
        case Placeholder::meet_groups: return builder.CreateIsNotNull(device.meet(call, Meeting::groups));
        case Placeholder::ballot:
            return device.meet(call, Meeting::ballot, builder.CreateZExt(call.getArgOperand(0), builder.getInt32Ty()));
        case Placeholder::shuffle: {
            const auto mode =
                static_cast<Meeting>(llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue());
            return builder.CreateTrunc(device.meet(call, mode, call.getArgOperand(1), call.getArgOperand(2)),
                                       call.getType());
        }
        case Placeholder::wait_for_previous_launch:
        case Placeholder::allow_next_launch: return nullptr;
        default: return &call;
    }
}

}  // namespace

void lower_operations(llvm::Function& entry, DeviceCalls& device) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        const std::optional<Placeholder> placeholder = placeholder_of(instruction);
        if (!placeholder) continue;
        llvm::Value* value = lower(llvm::cast<llvm::CallInst>(instruction), *placeholder, device);
        if (value == &instruction) continue;
        if (!instruction.use_empty()) instruction.replaceAllUsesWith(value);
        instruction.eraseFromParent();
    }
}

}  // namespace lanewise::compiler::check
