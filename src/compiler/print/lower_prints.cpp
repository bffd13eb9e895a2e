#include "compiler/print/lower_prints.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/print/c_output.hpp"
#include "compiler/print/log.hpp"

#include <lanewise/detail/placeholders.hpp>

#include <llvm/Analysis/ValueTracking.h>

namespace lanewise::compiler {

namespace {

Line read_print(llvm::CallInst& call, llvm::StringRef format) {
    llvm::StringRef kinds;
    llvm::getConstantStringInfo(call.getArgOperand(1), kinds);
    Line line{.site = {format.str(), kinds.str(), detail::PrintStyle::line}};
    llvm::IRBuilder<> builder(&call);
    for (const auto [number, letter] : llvm::enumerate(kinds)) {
        const auto load = [&](llvm::Type* type, std::size_t offset) -> llvm::Value* {
            llvm::Value* place = builder.getInt64(number * sizeof(detail::PrintValue) + offset);
            return builder.CreateLoad(type, builder.CreateInBoundsPtrAdd(call.getArgOperand(2), place));
        };
        const detail::PrintKind kind{letter};
        llvm::Value* bits = load(builder.getInt64Ty(), offsetof(detail::PrintValue, bits));
        line.values.push_back({
            is_wide(kind) ? bits : builder.CreateTrunc(bits, builder.getInt32Ty()),
            kind == detail::PrintKind::text ? load(builder.getPtrTy(), offsetof(detail::PrintValue, text)) : nullptr,
        });
    }
    return line;
}

std::optional<Diagnostic> lower(llvm::CallInst& call, HiddenArguments& hidden) {
    llvm::StringRef format;
    if (!llvm::getConstantStringInfo(call.getArgOperand(0), format)) {
        return error_at(call, "this kernel prints with a format that is not a constant",
                        "give each call a string literal, and pass a string that varies as an argument");
    }
    const std::expected<Line, std::string> line =
        placeholder_of(call) == Placeholder::print ? read_print(call, format) : read_printf(call, format);
    if (!line)
        return error_at(call, "in this kernel's printf, " + line.error(), "lanewise::print knows each value's type");
    append_to_log(call, *line, hidden);
    call.eraseFromParent();
    return std::nullopt;
}

}  // namespace

std::vector<Diagnostic> lower_prints(llvm::Function& entry, HiddenArguments& hidden) {
    std::vector<Diagnostic> errors;
    for (const Placeholder placeholder : {Placeholder::print, Placeholder::printf}) {
        for (llvm::CallInst* call : calls_to(entry, placeholder)) {
            if (std::optional<Diagnostic> error = lower(*call, hidden)) errors.push_back(std::move(*error));
        }
    }
    return errors;
}

}  // namespace lanewise::compiler
