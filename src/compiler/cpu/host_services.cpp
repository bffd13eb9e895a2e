#include "compiler/cpu/host_services.hpp"

#include "compiler/cpu/clock.hpp"
#include "compiler/placeholder.hpp"

namespace lanewise::compiler::cpu {

namespace {

void replace(llvm::CallInst& call, llvm::Value* value) {
    call.replaceAllUsesWith(value);
    call.eraseFromParent();
}

}  // namespace

void lower_clocks(llvm::Function& function) {
    for (llvm::CallInst* call : calls_to(function, Placeholder::clock_cycles)) {
        replace(*call, llvm::IRBuilder<>(call).CreateIntrinsic(llvm::Intrinsic::readcyclecounter, {}));
    }
    for (llvm::CallInst* call : calls_to(function, Placeholder::clock_nanoseconds)) {
        llvm::IRBuilder<> builder(call);
        replace(*call, read_nanoseconds(builder));
    }
}

void lower_grid_barriers(Kernel& kernel) {
    for (llvm::CallInst* call : calls_to(*kernel.entry, Placeholder::meet_groups)) {
        llvm::IRBuilder<> builder(call);
        llvm::Type* pointer = builder.getPtrTy();
        static_assert(offsetof(detail::ViewSlot, address) == 0 && offsetof(detail::CpuGrid, meet) == 0);
        llvm::Value* grid = builder.CreateLoad(pointer, kernel.hidden.slot(builder, {detail::Supply::grid}));
        llvm::CallInst* met = builder.CreateCall(llvm::FunctionType::get(builder.getInt32Ty(), pointer, false),
                                                 builder.CreateLoad(pointer, grid), grid);
        met->setDoesNotThrow();
        replace(*call, builder.CreateIsNotNull(met));
    }
}

}  // namespace lanewise::compiler::cpu
