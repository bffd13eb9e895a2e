#include "compiler/wgsl/launch.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/ptx/arguments.hpp"
#include "compiler/wgsl/refusal.hpp"
#include "compiler/wgsl/word_calls.hpp"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>
#include <set>

namespace lanewise::compiler::wgsl {

namespace {

/// WebGPU's least.
constexpr std::uint32_t fewest_lanes = 4;

void describe_arguments(llvm::Function& entry, const Kernel& kernel) {
    entry.addParamAttrs(0, llvm::AttrBuilder(entry.getContext())
                               .addDereferenceableAttr(kernel.argument_bytes)
                               .addAlignmentAttr(kernel.argument_alignment)
                               .addAttribute(llvm::Attribute::NoAlias)
                               .addAttribute(llvm::Attribute::ReadOnly));
}

void narrow_view_counts(llvm::Function& entry) {
    std::set<std::int64_t> counts;
    for (const llvm::CallInst* view : calls_to(entry, Placeholder::view)) {
        const std::optional<std::int64_t> slot = ptx::argument_offset(entry, view->getArgOperand(0));
        if (slot) counts.insert(*slot + std::int64_t{offsetof(detail::ViewSlot, count)});
    }
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        if (load == nullptr || !load->getType()->isIntegerTy(64)) continue;
        if (!counts.contains(ptx::argument_offset(entry, load->getPointerOperand()).value_or(-1))) continue;
        llvm::IRBuilder<> builder(load);
        llvm::Value* low = builder.CreateLoad(builder.getInt32Ty(), load->getPointerOperand(), "count");
        load->replaceAllUsesWith(builder.CreateZExt(low, load->getType()));
        load->eraseFromParent();
    }
}

void set_range(llvm::CallInst& call, std::uint32_t least, std::uint32_t most) {
    call.addRangeRetAttr({llvm::APInt(32, least), llvm::APInt(32, most + 1)});
}

/// Spells a subgroup's size as a shift, so that no lane's number needs a division.
void show_power_of_two(llvm::Function& entry) {
    for (llvm::CallInst* size : calls_to(entry, Placeholder::subgroup_size)) {
        llvm::IRBuilder<> builder(size);
        llvm::Value* lanes = builder.CreateCall(size->getCalledFunction());
        llvm::CallInst* shift = builder.CreateIntrinsic(lanes->getType(), llvm::Intrinsic::cttz,
                                                        {lanes, builder.getTrue()}, {}, "lane_bits");
        set_range(*shift, llvm::Log2_32(fewest_lanes), llvm::Log2_32(most_lanes));
        size->replaceAllUsesWith(builder.CreateShl(builder.getInt32(1), shift, "lanes", true, true));
        size->eraseFromParent();
    }
}

/// Also answers `lanewise_group_count`, which the size of a folded grid would overstate.
void skip_spare_groups(llvm::Function& entry, LaunchShape shape) {
    llvm::BasicBlock& start = entry.getEntryBlock();
    llvm::BasicBlock* rest = llvm::SplitBlock(&start, start.getFirstNonPHIOrDbgOrAlloca());
    llvm::BasicBlock* spare = llvm::BasicBlock::Create(entry.getContext(), "", &entry);
    llvm::ReturnInst::Create(entry.getContext(), spare);
    start.getTerminator()->eraseFromParent();

    llvm::IRBuilder<> builder(&start);
    llvm::Value* place = builder.CreatePtrAdd(entry.getArg(0), builder.getInt64(offsetof(detail::LaunchHeader, count)));
    llvm::Value* count = builder.CreateLoad(builder.getInt32Ty(), place, "count");
    for (llvm::CallInst* call : calls_to(entry, Placeholder::group_count)) {
        call->replaceAllUsesWith(count);
        call->eraseFromParent();
    }
    llvm::Value* group = builder.CreateCall(declare(*entry.getParent(), Placeholder::group_id));
    if (shape.indices_per_group == 0) {
        builder.CreateCondBr(builder.CreateICmpULT(group, count), rest, spare);
    } else {
        // No launch is empty. The first index of a spare group might overflow.
        llvm::Value* last_index = builder.CreateSub(count, builder.getInt32(1));
        llvm::Value* last = builder.CreateUDiv(last_index, builder.getInt32(shape.indices_per_group));
        builder.CreateCondBr(builder.CreateICmpULE(group, last), rest, spare);
    }
}

}  // namespace

Result<void> remove_foreign_operations(llvm::Function& entry) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call == nullptr) continue;
        const std::optional<Placeholder> placeholder = placeholder_of(*call);
        if (call->isInlineAsm() || placeholder == Placeholder::shared_address) {
            return refuse(*call,
                          "WebGPU cannot run inline PTX; put it under target::has(Feature::ptx), or declare the "
                          "kernel's targets with target::only");
        }
        if (placeholder == Placeholder::meet_groups) {
            return refuse(*call,
                          "it has a grid barrier, and WebGPU does not promise to run groups at once; split the kernel "
                          "into two launches, or declare its targets with target::only");
        }
        if (placeholder == Placeholder::clock_cycles || placeholder == Placeholder::clock_nanoseconds) {
            return refuse(*call,
                          "it reads a clock, and WebGPU has none; time the launch with events, or put the reading "
                          "under !target::has(Feature::wgsl)");
        }
        if (placeholder == Placeholder::wait_for_previous_launch || placeholder == Placeholder::allow_next_launch) {
            instruction.eraseFromParent();
        }
    }
    return {};
}

void retarget(Kernel& kernel) {
    // Of several specifications of the native widths, LLVM would keep all.
    llvm::SmallVector<llvm::StringRef> parts;
    llvm::StringRef(kernel.module->getDataLayoutStr()).split(parts, '-', -1, false);
    std::string layout;
    for (const llvm::StringRef part : parts) {
        if (!part.starts_with("n")) layout += part.str() + "-";
    }
    kernel.module->setDataLayout(layout + "n32");
    describe_arguments(*kernel.entry, kernel);
    narrow_view_counts(*kernel.entry);
}

LaunchShape build_entry(Kernel& kernel) {
    const LaunchShape shape = choose_launch_shape(kernel);
    auto* entry = llvm::Function::Create(kernel.entry->getFunctionType(), llvm::GlobalValue::ExternalLinkage, "",
                                         kernel.module.get());
    describe_arguments(*entry, kernel);
    const ThreadEnd end = move_into_launch(kernel, *entry, shape);
    llvm::IRBuilder<> builder(end.return_instruction);
    if (!kernel.sites.empty()) builder.CreateCall(declare(*kernel.module, Placeholder::report), {end.site});
    skip_spare_groups(*entry, shape);

    for (llvm::CallInst* call : calls_to(*entry, Placeholder::local_id))
        set_range(*call, 0, shape.threads_per_group - 1);
    show_power_of_two(*entry);
    return shape;
}

void hoist_arguments(llvm::Function& entry, const std::vector<Root>& roots) {
    std::map<std::pair<std::uint64_t, WordOperation>, llvm::Instruction*> firsts;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        const std::optional<WordCall> load = word_call_of(instruction);
        if (!load || roots[load->root].kind != RootKind::arguments) continue;
        const auto* index = llvm::dyn_cast<llvm::ConstantInt>(load->index);
        if (index == nullptr) continue;
        const auto [first, is_new] = firsts.try_emplace({index->getZExtValue(), load->operation}, &instruction);
        if (is_new) continue;
        instruction.replaceAllUsesWith(first->second);
        instruction.eraseFromParent();
    }
    for (const auto& [place, load] : llvm::reverse(firsts)) {
        if (load != &entry.getEntryBlock().front()) load->moveBefore(entry.getEntryBlock().begin());
        load->setDebugLoc({});
        if (!load->hasName()) load->setName("argument");
    }
}

}  // namespace lanewise::compiler::wgsl
