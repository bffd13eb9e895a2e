#pragma once
// LLVM IR from text, for testing one pass at a time.

#include <catch2/catch_test_macros.hpp>

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <memory>
#include <string>
#include <vector>

namespace lanewise::test {

/// A module that defines `@f`. The placeholders that tests use are declared for it.
class ParsedIr {
public:
    explicit ParsedIr(const std::string& source) {
        llvm::SMDiagnostic problem;
        module = llvm::parseAssemblyString(source + declarations, problem, context);
        if (module == nullptr) FAIL("line " << problem.getLineNo() << ": " << problem.getMessage().str());
    }

    [[nodiscard]] llvm::Function& function() const { return *module->getFunction("f"); }

    /// Fails the test if the module is not valid.
    [[nodiscard]] std::string text() const {
        std::string printed;
        llvm::raw_string_ostream stream(printed);
        if (llvm::verifyModule(*module, &stream)) FAIL(printed);
        stream << function();
        return printed;
    }

    template <class Kind>
    [[nodiscard]] std::vector<Kind*> all() const {
        std::vector<Kind*> found;
        for (llvm::Instruction& instruction : llvm::instructions(function())) {
            if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
        }
        return found;
    }

    llvm::LLVMContext context;
    std::unique_ptr<llvm::Module> module;

private:
    static constexpr const char* declarations = R"(
        declare ptr @lanewise_view(ptr, i32)
        declare ptr @lanewise_checked(ptr, i1, i64) memory(none) nounwind
        declare void @lanewise_require(i1, ptr)
        declare i32 @lanewise_global_id()
        declare void @lanewise_report(i32)
        declare void @lanewise_wait_for_previous_launch() convergent
        declare void @lanewise_inline_ptx(ptr, ptr, i32, i32, ...)
    )";
};

}  // namespace lanewise::test
