#include "compiler/cpu/clock.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

namespace lanewise::compiler::cpu {

namespace {

constexpr std::uint64_t nanoseconds_per_second = 1'000'000'000;
/// CLOCK_MONOTONIC.
constexpr std::uint32_t linux_clock = 1;
constexpr std::uint32_t apple_clock = 6;

/// Calls a C function whose last parameter points to where it writes its `answer`.
llvm::Value* ask(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* answer,
                 llvm::SmallVector<llvm::Value*> arguments = {}) {
    llvm::Function& caller = *builder.GetInsertBlock()->getParent();
    arguments.push_back(llvm::IRBuilder<>(&caller.getEntryBlock().front()).CreateAlloca(answer, nullptr, "time"));
    const auto parameters = llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType));
    auto* type = llvm::FunctionType::get(builder.getInt32Ty(), parameters, false);
    builder.CreateCall(caller.getParent()->getOrInsertFunction(name, type), arguments)->setDoesNotThrow();
    return builder.CreateLoad(answer, arguments.back());
}

}  // namespace

llvm::Value* read_nanoseconds(llvm::IRBuilder<>& builder) {
    const llvm::Triple& host = builder.GetInsertBlock()->getModule()->getTargetTriple();
    llvm::Type* wide = builder.getInt64Ty();
    llvm::Value* scale = builder.getInt64(nanoseconds_per_second);
    if (host.isOSWindows()) {
        llvm::Value* ticks = ask(builder, "QueryPerformanceCounter", wide);
        llvm::Value* rate = ask(builder, "QueryPerformanceFrequency", wide);
        llvm::Value* fraction = builder.CreateUDiv(builder.CreateMul(builder.CreateURem(ticks, rate), scale), rate);
        return builder.CreateAdd(builder.CreateMul(builder.CreateUDiv(ticks, rate), scale), fraction);
    }
    llvm::Value* time = ask(builder, "clock_gettime", llvm::ArrayType::get(wide, 2),
                            {builder.getInt32(host.isOSDarwin() ? apple_clock : linux_clock)});
    llvm::Value* whole = builder.CreateMul(builder.CreateExtractValue(time, 0), scale);
    return builder.CreateAdd(whole, builder.CreateExtractValue(time, 1));
}

}  // namespace lanewise::compiler::cpu
