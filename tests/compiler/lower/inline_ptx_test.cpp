#include "compiler/lower/inline_ptx.hpp"

#include "compiler/lower/parsed_ir.hpp"
#include "message/message.hpp"
#include "support/outcome.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>

namespace lanewise::test {
namespace {

/// Code with a float and a word as results, and a pointer as its operand.
std::string using_ptx(const std::string& code, bool pure) {
    return text(R"(@code = constant [{} x i8] c"{}\00"
        @kinds = constant [4 x i8] c"frp\00"
        define void @f(ptr %a, ptr %b, ptr %c) {{
        call void (ptr, ptr, i32, i32, ...) @lanewise_inline_ptx(ptr @code, ptr @kinds, i32 2, i32 {}, ptr %a, ptr %b, ptr %c)
        ret void }})",
                code.size() + 1, code, pure ? 1 : 0);
}

TEST_CASE("inline PTX becomes assembly between loads of its operands and stores of its results", "[lower]") {
    for (const bool pure : {false, true}) {
        ParsedIr ir(using_ptx("$top: op {%0, %1}, [%2], %laneid, %%tid.x;", pure));
        must(compiler::lower_inline_ptx(*ir.module));
        CHECK(ir.text().contains("load ptr, ptr %c"));
        CHECK(ir.all<llvm::StoreInst>().size() == 2);
        const llvm::CallInst& call = *ir.all<llvm::CallInst>().at(0);
        const auto& assembly = llvm::cast<llvm::InlineAsm>(*call.getCalledOperand());
        CHECK(assembly.getAsmString().str() == "$$top: op {$0, $1}, [$2], %laneid, %tid.x;");
        CHECK(assembly.getConstraintString().str() == (pure ? "=&f,=&r,l" : "=&f,=&r,l,~{memory}"));
        CHECK(call.mayHaveSideEffects() == !pure);
        CHECK(call.isConvergent() == !pure);
    }
}

TEST_CASE("inline PTX may name only the operands that it has", "[lower]") {
    for (const std::string number : {"3", "99999999999999999999999"}) {
        ParsedIr ir(using_ptx("mov.b32 %0, %" + number + ";", true));
        CHECK(error_of(compiler::lower_inline_ptx(*ir.module)).message().contains("names %" + number + ", but has 3"));
    }
}

}  // namespace
}  // namespace lanewise::test
