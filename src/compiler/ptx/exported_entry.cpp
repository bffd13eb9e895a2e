#include "compiler/ptx/exported_entry.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/ptx/address_space.hpp"
#include "compiler/ptx/arguments.hpp"
#include "message/message.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler::ptx {

namespace {

using detail::CudaKind;
using detail::ExportedParameter;

/// As with nvcc, what is not a pointer or a number of the usual sizes is an array of bytes.
bool is_array(ExportedParameter parameter) {
    return parameter.kind == CudaKind::bytes || parameter.bytes > 8 ||
           (parameter.kind == CudaKind::floating && parameter.bytes < 4);
}

llvm::Type* type_of(ExportedParameter parameter, llvm::IRBuilder<>& builder) {
    if (is_array(parameter)) return builder.getPtrTy();
    if (parameter.kind == CudaKind::pointer) return builder.getPtrTy(global_space);
    if (parameter.kind == CudaKind::integer) return builder.getIntNTy(8 * parameter.bytes);
    return parameter.bytes == 4 ? builder.getFloatTy() : builder.getDoubleTy();
}

/// Moves the entry's body to a kernel that takes `leading` pointers and then the user's parameters.
/// The caller replaces the old entry's arguments, and erases it.
llvm::Function* move_body(Kernel& kernel, unsigned leading) {
    llvm::LLVMContext& context = kernel.entry->getContext();
    llvm::IRBuilder<> builder(context);
    std::vector<llvm::Type*> types(leading, builder.getPtrTy());
    for (const ExportedParameter parameter : kernel.exported->parameters) types.push_back(type_of(parameter, builder));
    auto* function = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), types, false),
                                            llvm::GlobalValue::ExternalLinkage, "", kernel.module.get());
    function->setCallingConv(llvm::CallingConv::PTX_Kernel);
    function->setConvergent();
    function->setDoesNotThrow();
    if (kernel.group_size != 0) function->addFnAttr("nvvm.maxntid", std::to_string(kernel.group_size));
    if (kernel.resident_groups != 0) function->addFnAttr("nvvm.minctasm", std::to_string(kernel.resident_groups));
    if (kernel.cluster_size != 0) function->addFnAttr("nvvm.cluster_dim", std::to_string(kernel.cluster_size) + ",1,1");
    for (const auto [position, parameter] : llvm::enumerate(kernel.exported->parameters)) {
        if (!is_array(parameter)) continue;
        function->addParamAttrs(leading + position,
                                llvm::AttrBuilder(context)
                                    .addByValAttr(llvm::ArrayType::get(builder.getInt8Ty(), parameter.bytes))
                                    .addAlignmentAttr(parameter.alignment)
                                    .addAttribute(llvm::Attribute::NoAlias)
                                    .addAttribute(llvm::Attribute::ReadOnly));
    }
    function->splice(function->end(), kernel.entry);
    function->takeName(kernel.entry);
    function->setSubprogram(kernel.entry->getSubprogram());
    return function;
}

void replace_call(llvm::CallInst& call, llvm::Value* value) {
    call.replaceAllUsesWith(value);
    call.eraseFromParent();
}

/// See detail::ExportedEntry::parameter.
void bind_parameters(llvm::Function& entry, llvm::ArrayRef<ExportedParameter> parameters) {
    llvm::IRBuilder<> builder(&entry.getEntryBlock().front());
    std::vector<llvm::Value*> addresses;
    for (const auto [parameter, argument] : llvm::zip_equal(parameters, llvm::drop_begin(entry.args()))) {
        if (is_array(parameter) || parameter.kind == CudaKind::pointer) {
            addresses.push_back(builder.CreateAddrSpaceCast(&argument, builder.getPtrTy()));
        } else {
            addresses.push_back(builder.CreateAlloca(argument.getType()));
            builder.CreateStore(&argument, addresses.back());
        }
    }
    for (llvm::CallInst* view : calls_to(entry, Placeholder::view)) {
        const std::optional<std::int64_t> slot = argument_offset(entry, view->getArgOperand(0));
        if (!slot) llvm::report_fatal_error("a parameter's slot is not a constant");
        replace_call(*view, addresses[(*slot - sizeof(detail::LaunchHeader)) / sizeof(detail::ViewSlot)]);
    }
}

llvm::Value* read_register(llvm::IRBuilder<>& builder, llvm::StringRef name, char axis) {
    const std::string intrinsic = text("llvm.nvvm.read.ptx.sreg.{}.{}", name.str(), axis);
    return builder.CreateIntrinsic(llvm::Intrinsic::lookupIntrinsicID(intrinsic), {});
}

/// As intrinsics, the optimiser knows their ranges, and they need no recent PTX.
void lower_register_reads(llvm::Function& entry) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call == nullptr || !call->isInlineAsm() || !call->getType()->isIntegerTy(32)) continue;
        llvm::StringRef code = llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString();
        if (!code.consume_front("mov.u32 $0, %")) continue;
        const auto [name, axis] = code.split('.');
        if (!llvm::is_contained({"tid", "ntid", "ctaid", "nctaid"}, name) ||
            !llvm::is_contained({"x;", "y;", "z;"}, axis)) {
            continue;
        }
        llvm::IRBuilder<> builder(call);
        replace_call(*call, read_register(builder, name, axis.front()));
    }
}

/// x varies fastest, which is also how the hardware puts threads into warps.
void number_threads(llvm::Function& entry, std::uint32_t group_size) {
    llvm::IRBuilder<> builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    const auto flatten = [&](llvm::StringRef index, llvm::StringRef size) {
        llvm::Value* number = read_register(builder, index, 'z');
        for (const char axis : {'y', 'x'}) {
            llvm::Value* whole_rows = builder.CreateMul(number, read_register(builder, size, axis));
            number = builder.CreateAdd(whole_rows, read_register(builder, index, axis));
        }
        return number;
    };
    llvm::Value* local = flatten("tid", "ntid");
    if (group_size != 0) builder.CreateAssumption(builder.CreateICmpULT(local, builder.getInt32(group_size)));
    llvm::Value* group = flatten("ctaid", "nctaid");
    llvm::Value* groups = builder.getInt32(1);
    for (const char axis : {'x', 'y', 'z'}) groups = builder.CreateMul(groups, read_register(builder, "nctaid", axis));
    llvm::Value* global = builder.CreateAdd(builder.CreateMul(group, builder.getInt32(group_size)), local);
    for (const auto& [placeholder, value] : {std::pair{Placeholder::local_id, local},
                                             {Placeholder::group_id, group},
                                             {Placeholder::group_count, groups},
                                             {Placeholder::global_id, global}}) {
        for (llvm::CallInst* call : calls_to(entry, placeholder)) replace_call(*call, value);
    }
}

/// The driver provides `__assertfail`: it prints its arguments, and ends the launch with CUDA_ERROR_ASSERT.
void report_by_asserting(Kernel& kernel, llvm::CallInst& report) {
    llvm::Value* site = report.getArgOperand(0);
    llvm::IRBuilder<> builder(&report);
    llvm::MDNode* rare = llvm::MDBuilder(report.getContext()).createUnlikelyBranchWeights();
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(site), report.getIterator(), false, rare));
    llvm::StringMap<llvm::Value*> strings;
    const auto string = [&](const std::string& contents) {
        llvm::Value*& known = strings[contents];
        if (known == nullptr) known = builder.CreateGlobalString(contents, "fault_text");
        return known;
    };
    std::array<llvm::Value*, 3> chosen{};
    for (const auto [index, each] : llvm::enumerate(kernel.sites)) {
        llvm::Value* is_this = builder.CreateICmpEQ(site, builder.getInt32(index + 1));
        const std::array<llvm::Value*, 3> own{string(each.what), string(each.location.file),
                                              builder.getInt32(each.location.line)};
        for (auto [value, part] : llvm::zip_equal(chosen, own)) {
            value = value == nullptr ? part : builder.CreateSelect(is_this, part, value);
        }
    }
    llvm::Type* pointer = builder.getPtrTy();
    const llvm::FunctionCallee fail = kernel.module->getOrInsertFunction(
        "__assertfail", builder.getVoidTy(), pointer, pointer, builder.getInt32Ty(), pointer, builder.getInt64Ty());
    llvm::Value* bytes_per_character = builder.getInt64(1);
    builder.CreateCall(fail, {chosen[0], chosen[1], chosen[2], string(kernel.exported->name), bytes_per_character});
    report.eraseFromParent();
}

}  // namespace

LaunchShape build_exported_entry(Kernel& kernel) {
    llvm::Function* entry = move_body(kernel, 1);
    kernel.entry->getArg(0)->replaceAllUsesWith(entry->getArg(0));
    std::exchange(kernel.entry, entry)->eraseFromParent();

    bind_parameters(*entry, kernel.exported->parameters);
    lower_register_reads(*entry);
    number_threads(*entry, kernel.group_size);
    for (llvm::CallInst* report : calls_to(*entry, Placeholder::report)) report_by_asserting(kernel, *report);
    return {.threads_per_group = kernel.group_size != 0 ? kernel.group_size : detail::max_group_size};
}

Result<void> finish_exported_entry(Kernel& kernel, std::uint32_t dynamic_shared_bytes) {
    if (dynamic_shared_bytes != 0) {
        return failure(ErrorKind::unsupported,
                       "its shared arrays take {} bytes, and PTX declares 48 KiB at most; use dynamic shared memory",
                       dynamic_shared_bytes);
    }
    if (!kernel.entry->getArg(0)->use_empty()) {
        return failure(ErrorKind::unsupported, "it uses an operation that needs Lanewise's runtime");
    }
    llvm::Function* entry = move_body(kernel, 0);
    for (auto [old, argument] : llvm::zip_equal(llvm::drop_begin(kernel.entry->args()), entry->args())) {
        old.replaceAllUsesWith(&argument);
    }
    std::exchange(kernel.entry, entry)->eraseFromParent();
    if (llvm::GlobalValue* namesake = kernel.module->getNamedValue(kernel.exported->name)) {
        namesake->setName(kernel.exported->name + "_other");
    }
    entry->setName(kernel.exported->name);
    return {};
}

}  // namespace lanewise::compiler::ptx
