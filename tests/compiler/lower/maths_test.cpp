#include "compiler/lower/maths.hpp"

#include "compiler/lower/parsed_ir.hpp"

namespace lanewise::test {
namespace {

TEST_CASE("maths functions are known in float and double alone", "[lower]") {
    for (const char* name : {"sin", "sinf", "erf", "erff", "modf", "modff", "lround"}) {
        CHECK(compiler::is_maths_function(name));
    }
    for (const char* name : {"sinl", "sinff", "er", "printf", "f", ""}) CHECK_FALSE(compiler::is_maths_function(name));
}

TEST_CASE("library functions get bodies that call nothing but maths, and the user's own are kept", "[lower]") {
    ParsedIr ir(R"(declare i32 @bcmp(ptr, ptr, i64)
        declare { double, double } @cpow(double, double, double, double)
        declare { double, double } @casinh(double, double)
        define i64 @strlen(ptr %text) { ret i64 7 }
        define void @f() { ret void })");
    compiler::define_library_functions(*ir.module);
    CHECK_FALSE(llvm::verifyModule(*ir.module));
    for (const char* name : {"bcmp", "cpow", "casinh"}) CHECK(ir.module->getFunction(name)->hasInternalLinkage());
    CHECK(ir.module->getFunction("strlen")->getInstructionCount() == 1);
    CHECK(ir.module->getFunction("ctanh") == nullptr);
    for (const llvm::Function& function : *ir.module) {
        if (!function.isDeclaration() || function.isIntrinsic() || function.use_empty()) continue;
        CAPTURE(function.getName().str());
        CHECK(compiler::is_maths_function(function.getName()));
    }
}

}  // namespace
}  // namespace lanewise::test
