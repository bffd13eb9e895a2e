// The front half's passes, on small modules.

#include "compiler/analysis/points_to.hpp"
#include "compiler/images.hpp"
#include "compiler/placeholder.hpp"
#include "compiler/simplify/flatten.hpp"
#include "compiler/simplify/throws.hpp"
#include "compiler/targets.hpp"
#include "compiler/verify/verify.hpp"
#include "message/message.hpp"
#include "support/outcome.hpp"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Support/SourceMgr.h>

#include <llvm/IR/Verifier.h>
#include <catch2/catch_test_macros.hpp>

namespace lanewise::compiler {
namespace {

using test::must;

constexpr std::string_view declarations = R"(
    target triple = "x86_64-linux-gnu"
    declare ptr @lanewise_view(ptr, i32)
    declare ptr @lanewise_shared(i64, i64)
    declare i1 @lanewise_target_has(i32)
    declare void @lanewise_target_only(i32)
    declare void @lanewise_wait_for_previous_launch()
    declare void @lanewise_barrier()
    declare void @abort() noreturn
    declare void @host_function()
)";

/// A module whose kernel is `@entry`.
struct Source {
    explicit Source(std::string_view body) {
        llvm::SMDiagnostic flaw;
        module = llvm::parseAssemblyString(text("{}{}", declarations, body), flaw, context);
        if (module == nullptr) FAIL(flaw.getMessage().str() << " in " << flaw.getLineContents().str());
        entry = module->getFunction("entry");
    }

    /// Each kernel that reaches the back end is kept in `kernels`.
    BuiltKernel build() {
        const Launch launch{
            .entry = entry, .argument_bytes = 64, .argument_alignment = 8, .group_size = 32, .symbol = "k"};
        const auto keep = [&](Kernel kernel, const Target& /*target*/) -> Result<Image> {
            CHECK(!llvm::verifyModule(*kernel.module, &llvm::errs()));
            kernels.push_back(std::move(kernel));
            return Image{};
        };
        return build_images(*must(flatten_kernels(launch)), launch, must(select_targets("", module->getTargetTriple())),
                            keep);
    }

    /// The targets that get code.
    std::string built_targets() {
        std::string names;
        for (const TargetImage& built : build().images) {
            if (built.refusal.empty()) names += text("{} ", built.target.name);
        }
        return names;
    }

    llvm::LLVMContext context;
    std::unique_ptr<llvm::Module> module;
    llvm::Function* entry;
    std::vector<Kernel> kernels;
};

std::string entry_with(std::string_view lines) {
    return text(
        "define void @entry(ptr %block) {{\n %out = call ptr @lanewise_view(ptr %block, i32 1)\n{}\n ret void }}",
        lines);
}

TEST_CASE("a higher PTX target is built only where the kernel differs", "[pipeline]") {
    CHECK(Source(entry_with("")).built_targets() == "sm_75 cpu avx2 avx512 wgsl ");
    CHECK(Source(entry_with("%has = call i1 @lanewise_target_has(i32 4)\n store i1 %has, ptr %out")).built_targets() ==
          "sm_75 sm_90a cpu avx2 avx512 wgsl ");
    CHECK(Source(entry_with("call void @lanewise_wait_for_previous_launch()")).built_targets() ==
          "sm_75 sm_90 cpu avx2 avx512 wgsl ");
    CHECK(Source(entry_with("call void @lanewise_target_only(i32 68)")).built_targets() == "sm_80 avx512 ");
}

TEST_CASE("what a target query rules out is not verified", "[pipeline]") {
    const std::string guarded = R"(
        %is_ptx = call i1 @lanewise_target_has(i32 1)
        br i1 %is_ptx, label %done, label %host
      host:
        call void @host_function()
        br label %done
      done:)";
    CHECK(Source(entry_with(guarded)).build().failed);
    CHECK(Source(entry_with("call void @lanewise_target_only(i32 2)" + guarded)).built_targets() == "sm_75 ");
}

TEST_CASE("each call path has its own shared array", "[pipeline]") {
    Source source(entry_with("call void @share(i32 1)\n call void @share(i32 2)") + R"(
        define void @share(i32 %value) noinline optnone {
          %array = call ptr @lanewise_shared(i64 40, i64 16)
          store i32 %value, ptr %array
          ret void
        })");
    REQUIRE(!source.build().failed);
    const llvm::Module& module = *source.kernels.front().module;
    CHECK(module.global_size() == 2);
    for (const llvm::GlobalVariable& array : module.globals()) {
        CHECK(array.getSection() == llvm::StringRef(shared_section));
        CHECK(array.getValueType()->getArrayNumElements() == 40);
    }
}

TEST_CASE("calls that multiply without bound end in an error", "[pipeline]") {
    std::string functions = "define internal void @level0() { call void @lanewise_barrier()\n ret void }\n";
    for (int level = 1; level <= 40; ++level) {
        functions +=
            text("define internal void @level{0}() {{ call void @level{1}()\n call void @level{1}()\n ret void }}\n",
                 level, level - 1);
    }
    const Source source(entry_with("call void @level40()") + functions);
    Simplifier simplifier;
    flatten(*source.module, simplifier, 100);
    CHECK(source.entry->getInstructionCount() <= 100);
    const std::vector<Diagnostic> errors = verify(*source.entry);
    REQUIRE(!errors.empty());
    CHECK(errors.front().message.contains("instructions"));
}

TEST_CASE("after a throw a function returns, unless it is convergent", "[pipeline]") {
    const auto fault_returns = [](std::string_view attribute) {
        Source source(text(R"(
            define i32 @entry(i1 %bad) {} {{
              br i1 %bad, label %prepare, label %fine
            prepare:
              call void @host_function()
              br label %throw
            throw:
              call void @abort()
              unreachable
            fine:
              ret i32 7
            }})",
                           attribute));
        replace_throws(*source.module);
        CHECK(!llvm::verifyModule(*source.module, &llvm::errs()));
        CHECK(source.module->getFunction("host_function")->use_empty());
        const std::vector<llvm::CallInst*> faults = calls_to(*source.entry, Placeholder::require);
        REQUIRE(faults.size() == 1);
        return llvm::isa<llvm::ReturnInst>(faults[0]->getNextNode());
    };
    CHECK(fault_returns(""));
    CHECK(!fault_returns("convergent"));
}

TEST_CASE("the fields of a local array keep their pointers apart", "[pipeline]") {
    const Source source(entry_with(R"(
        %pairs = alloca [4 x { ptr, ptr }]
        %copy = alloca { ptr, ptr }
        %host = load ptr, ptr %block
        %index = load i64, ptr %out
        %first = getelementptr { ptr, ptr }, ptr %pairs, i64 %index, i32 0
        %second = getelementptr { ptr, ptr }, ptr %pairs, i64 %index, i32 1
        store ptr %out, ptr %first
        store ptr %host, ptr %second
        call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %first, i64 16, i1 false)
        %number = load i64, ptr %copy
        %near = inttoptr i64 %number to ptr
        %copied_second = getelementptr i8, ptr %copy, i64 8
        %far = load ptr, ptr %copied_second
        %forged = inttoptr i64 %index to ptr)"));
    const PointsTo points_to(*source.entry);
    const auto value = [&](llvm::StringRef name) { return source.entry->getValueSymbolTable()->lookup(name); };
    CHECK(!points_to.of(*value("near")).foreign);
    CHECK(points_to.of(*value("near")).objects.contains(value("out")));
    CHECK(points_to.of(*value("far")).foreign);
    CHECK(points_to.of(*value("forged")).foreign);
}

}  // namespace
}  // namespace lanewise::compiler
