#include "compiler/cpu/host_services.hpp"

#include "compiler/placeholder.hpp"

#include <time.h>  // NOLINT(modernize-deprecated-headers): the clock's name is POSIX's.

namespace lanewise::compiler::cpu {

namespace {

llvm::Value* read_nanoseconds(llvm::CallInst& call) {
    llvm::IRBuilder<> builder(&call.getFunction()->getEntryBlock().front());
    llvm::Type* wide = builder.getInt64Ty();
    llvm::Value* time = builder.CreateAlloca(llvm::ArrayType::get(wide, 2), nullptr, "time");
    builder.SetInsertPoint(&call);
    const llvm::FunctionCallee read = call.getModule()->getOrInsertFunction("clock_gettime", builder.getInt32Ty(),
                                                                            builder.getInt32Ty(), builder.getPtrTy());
    builder.CreateCall(read, {builder.getInt32(CLOCK_MONOTONIC), time})->setDoesNotThrow();
    llvm::Value* seconds = builder.CreateLoad(wide, time);
    llvm::Value* nanoseconds = builder.CreateLoad(wide, builder.CreateConstInBoundsGEP1_64(wide, time, 1));
    return builder.CreateAdd(builder.CreateMul(seconds, builder.getInt64(1'000'000'000)), nanoseconds);
}

void replace(llvm::CallInst& call, llvm::Value* value) {
    call.replaceAllUsesWith(value);
    call.eraseFromParent();
}

}  // namespace

void lower_clocks(llvm::Function& function) {
    for (llvm::CallInst* call : calls_to(function, Placeholder::clock_cycles)) {
        replace(*call, llvm::IRBuilder<>(call).CreateIntrinsic(llvm::Intrinsic::readcyclecounter, {}));
    }
    for (llvm::CallInst* call : calls_to(function, Placeholder::clock_nanoseconds))
        replace(*call, read_nanoseconds(*call));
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
