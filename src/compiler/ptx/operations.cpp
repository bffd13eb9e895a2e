#include "compiler/ptx/operations.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/ptx/address_space.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <lanewise/detail/placeholders.hpp>

namespace lanewise::compiler::ptx {

namespace {

constexpr std::uint32_t all_lanes = 0xFFFF'FFFF;
constexpr std::uint32_t last_lane = 31;
constexpr std::uint64_t most_groups_in_a_grid = 0x7FFF'FFFF;

/// A special register whose value is from `least` to `most`.
llvm::Value* read_register(llvm::IRBuilder<>& builder, llvm::Intrinsic::ID name, std::uint64_t least,
                           std::uint64_t most) {
    llvm::CallInst* value = builder.CreateIntrinsic(name, {});
    value->addRangeRetAttr({llvm::APInt(32, least), llvm::APInt(32, most + 1)});
    return value;
}

llvm::Value* shuffle(llvm::IRBuilder<>& builder, const llvm::CallInst& call) {
    const auto mode =
        static_cast<detail::Shuffle>(llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue());
    const llvm::Intrinsic::ID name = mode == detail::Shuffle::index       ? llvm::Intrinsic::nvvm_shfl_sync_idx_i32
                                     : mode == detail::Shuffle::butterfly ? llvm::Intrinsic::nvvm_shfl_sync_bfly_i32
                                     : mode == detail::Shuffle::up        ? llvm::Intrinsic::nvvm_shfl_sync_up_i32
                                                                          : llvm::Intrinsic::nvvm_shfl_sync_down_i32;
    llvm::Value* furthest_source = builder.getInt32(mode == detail::Shuffle::up ? 0 : last_lane);
    return builder.CreateIntrinsic(
        name, {builder.getInt32(all_lanes), call.getArgOperand(1), call.getArgOperand(2), furthest_source});
}

/// LLVM's own intrinsics for these instructions would let loads and stores cross them.
llvm::Value* ordered_instruction(llvm::IRBuilder<>& builder, llvm::StringRef code) {
    auto* type = llvm::FunctionType::get(builder.getVoidTy(), false);
    llvm::CallInst* call = builder.CreateCall(llvm::InlineAsm::get(type, code, "~{memory}", true));
    call->setDoesNotThrow();
    return call;
}

/// No load or store crosses the reading.
llvm::Value* read_clock(llvm::IRBuilder<>& builder, llvm::Intrinsic::ID name) {
    ordered_instruction(builder, "");
    llvm::Value* time = builder.CreateIntrinsic(name, {});
    ordered_instruction(builder, "");
    return time;
}

/// Null for an operation that does nothing on this target.
llvm::Value* lower(llvm::CallInst& call, Placeholder placeholder, const Target& target, LaunchShape shape) {
    llvm::IRBuilder<> builder(&call);
    const std::uint64_t group_span = std::max(shape.threads_per_group, shape.indices_per_group);
    const std::uint64_t most_groups =
        std::min(most_groups_in_a_grid, llvm::divideCeil(std::uint64_t{1} << 32, group_span));
    switch (placeholder) {
        case Placeholder::view: {
            static_assert(offsetof(detail::ViewSlot, address) == 0);
            llvm::Value* address = builder.CreateLoad(builder.getPtrTy(global_space), call.getArgOperand(0));
            return builder.CreateAddrSpaceCast(address, builder.getPtrTy());
        }
        case Placeholder::local_id:
            return read_register(builder, llvm::Intrinsic::nvvm_read_ptx_sreg_tid_x, 0, shape.threads_per_group - 1);
        case Placeholder::group_id:
            return read_register(builder, llvm::Intrinsic::nvvm_read_ptx_sreg_ctaid_x, 0, most_groups - 1);
        case Placeholder::group_count:
            return read_register(builder, llvm::Intrinsic::nvvm_read_ptx_sreg_nctaid_x, 1, most_groups);
        case Placeholder::barrier:
            return builder.CreateIntrinsic(llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
        case Placeholder::subgroup_barrier:
            return builder.CreateIntrinsic(llvm::Intrinsic::nvvm_bar_warp_sync, {builder.getInt32(all_lanes)});
        case Placeholder::shuffle: return shuffle(builder, call);
        case Placeholder::ballot:
            return builder.CreateZExt(builder.CreateIntrinsic(llvm::Intrinsic::nvvm_vote_ballot_sync,
                                                              {builder.getInt32(all_lanes), call.getArgOperand(0)}),
                                      call.getType());
        case Placeholder::wait_for_previous_launch:
            return has_dependent_launch(target) ? ordered_instruction(builder, "griddepcontrol.wait;") : nullptr;
        case Placeholder::allow_next_launch:
            return has_dependent_launch(target) ? ordered_instruction(builder, "griddepcontrol.launch_dependents;")
                                                : nullptr;
        case Placeholder::clock_cycles: return read_clock(builder, llvm::Intrinsic::nvvm_read_ptx_sreg_clock64);
        case Placeholder::clock_nanoseconds:
            return read_clock(builder, llvm::Intrinsic::nvvm_read_ptx_sreg_globaltimer);
        case Placeholder::shared_address:
            return builder.CreatePtrToInt(
                builder.CreateAddrSpaceCast(call.getArgOperand(0), builder.getPtrTy(shared_space)), call.getType());
        default: llvm::report_fatal_error(call.getCalledFunction()->getName() + " reached the PTX back end");
    }
}

}  // namespace

bool has_dependent_launch(const Target& target) { return target.level >= 90; }

void lower_operations(llvm::Function& kernel, const Target& target, LaunchShape shape) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        const std::optional<Placeholder> placeholder = call != nullptr ? placeholder_of(*call) : std::nullopt;
        if (!placeholder) continue;
        llvm::Value* value = lower(*call, *placeholder, target, shape);
        if (!call->use_empty()) call->replaceAllUsesWith(value);
        call->eraseFromParent();
    }
}

}  // namespace lanewise::compiler::ptx
