#include "compiler/lower/inline_ptx.hpp"

#include "compiler/location.hpp"
#include "compiler/placeholder.hpp"
#include "message/message.hpp"

#include <lanewise/detail/placeholders.hpp>

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

namespace lanewise::compiler {

namespace {

enum Argument : unsigned { code_argument, kinds_argument, results_argument, effect_argument, first_operand };

/// Before inlining, the call sits in a library's template, and the user's line is that of a caller.
SourceLocation written_at(const llvm::CallInst& call) {
    llvm::SetVector<const llvm::Instruction*> calls;
    calls.insert(&call);
    for (std::size_t next = 0; next < calls.size(); ++next) {
        const llvm::Instruction* at = calls[next];
        if (!call_chain(*at).empty()) return user_location(*at);
        for (const llvm::User* user : at->getFunction()->users()) {
            if (const auto* caller = llvm::dyn_cast<llvm::CallBase>(user)) calls.insert(caller);
        }
    }
    return user_location(call);
}

std::unexpected<Error> refuse(const llvm::CallInst& call, const std::string& why) {
    SourceLocation location = written_at(call);
    std::string message = text("{}: error: {}", to_string(location), why);
    return std::unexpected(Error(ErrorKind::invalid_argument, std::move(message), std::move(location)));
}

/// LLVM names an operand `$N`, and gives `%` no meaning.
Result<std::string> to_llvm_syntax(const llvm::CallInst& call, llvm::StringRef code, std::size_t operand_count) {
    std::string assembly;
    while (!code.empty()) {
        if (code.consume_front("%%")) {
            assembly += '%';
        } else if (code.consume_front("$")) {
            assembly += "$$";
        } else if (code.size() > 1 && code[0] == '%' && llvm::isDigit(code[1])) {
            const llvm::StringRef digits = code.drop_front().take_while(llvm::isDigit);
            std::size_t number = 0;
            if (digits.getAsInteger(10, number) || number >= operand_count) {
                return refuse(call, text("this inline PTX names %{}, but has {} results and operands, numbered from %0",
                                         digits.str(), operand_count));
            }
            assembly += text("${}", number);
            code = code.drop_front(1 + digits.size());
        } else {
            assembly += code.front();
            code = code.drop_front();
        }
    }
    return assembly;
}

llvm::Type* type_of(char kind, llvm::IRBuilder<>& builder) {
    switch (kind) {
        case 'h': return builder.getInt16Ty();
        case 'r': return builder.getInt32Ty();
        case 'l': return builder.getInt64Ty();
        case 'f': return builder.getFloatTy();
        case 'd': return builder.getDoubleTy();
        default: return builder.getPtrTy();
    }
}

Result<void> lower(llvm::CallInst& call) {
    llvm::StringRef code;
    llvm::StringRef kinds;
    const auto* results = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(results_argument));
    const auto* effect_number = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(effect_argument));
    if (results == nullptr || effect_number == nullptr ||
        !llvm::getConstantStringInfo(call.getArgOperand(code_argument), code) ||
        !llvm::getConstantStringInfo(call.getArgOperand(kinds_argument), kinds) ||
        kinds.size() != call.arg_size() - first_operand || results->getZExtValue() > kinds.size()) {
        return refuse(call, "inline PTX must be written with lanewise::ptx or lanewise::pure_ptx");
    }
    const std::string assembly = LW_TRY(to_llvm_syntax(call, code, kinds.size()));
    const auto effect = static_cast<detail::PtxEffect>(effect_number->getZExtValue());
    const bool is_ordered = effect != detail::PtxEffect::pure;

    llvm::IRBuilder<> builder(&call);
    std::vector<std::string> constraints;
    std::vector<llvm::Type*> result_types;
    std::vector<llvm::Type*> input_types;
    std::vector<llvm::Value*> inputs;
    const auto add_input = [&](unsigned operand, std::string constraint) {
        constraints.push_back(std::move(constraint));
        input_types.push_back(type_of(kinds[operand], builder));
        inputs.push_back(
            builder.CreateAlignedLoad(input_types.back(), call.getArgOperand(first_operand + operand), llvm::Align(1)));
    };
    for (unsigned i = 0; i < kinds.size(); ++i) {
        const std::string letter(1, kinds[i] == 'p' ? 'l' : kinds[i]);
        if (i < results->getZExtValue()) {
            // Code of several instructions may write a result before it has read every operand.
            constraints.push_back("=&" + letter);
            result_types.push_back(type_of(kinds[i], builder));
        } else {
            add_input(i, letter);
        }
    }
    if (effect == detail::PtxEffect::updates) {
        for (unsigned i = 0; i < result_types.size(); ++i) add_input(i, std::to_string(i));
    }
    if (is_ordered) constraints.emplace_back("~{memory}");

    llvm::Type* output = result_types.empty()       ? builder.getVoidTy()
                         : result_types.size() == 1 ? result_types.front()
                                                    : llvm::StructType::get(call.getContext(), result_types);
    llvm::CallInst* run = builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(output, input_types, false),
                                                                  assembly, llvm::join(constraints, ","), is_ordered),
                                             inputs);
    run->setDoesNotThrow();
    if (is_ordered) {
        run->setConvergent();
    } else {
        run->setDoesNotAccessMemory();
        run->addFnAttr(llvm::Attribute::WillReturn);
    }
    for (unsigned i = 0; i < result_types.size(); ++i) {
        llvm::Value* result = result_types.size() == 1 ? run : builder.CreateExtractValue(run, i);
        builder.CreateAlignedStore(result, call.getArgOperand(first_operand + i), llvm::Align(1));
    }
    call.eraseFromParent();
    return {};
}

}  // namespace

Result<void> lower_inline_ptx(llvm::Module& module) {
    for (llvm::CallInst* call : calls_to(module, Placeholder::inline_ptx)) LW_TRY(lower(*call));
    return {};
}

}  // namespace lanewise::compiler
