// Reads the machine code that lanewise-cc makes of kernels.cpp.

#include "support/temporary_folder.hpp"

#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <catch2/catch_test_macros.hpp>

#include <string>

namespace lanewise::compiler {
namespace {

class Assembly {
public:
    Assembly() {
        const test::TemporaryFolder folder;
        const std::string output = folder / "kernels.s";
        const int status = llvm::sys::ExecuteAndWait(
            LANEWISE_CC, {LANEWISE_CC, "--lanewise-targets=cpu,avx2,avx512", "-std=c++23", "-O2", "-Iinclude", "-S",
                          "tests/compiler/cpu/kernels.cpp", "-o", output});
        REQUIRE(status == 0);
        text_ = test::read_file(output);
    }

    /// Whether an instruction of the kernel named `kernel`, as built for `target`, matches `pattern`.
    [[nodiscard]] bool has(const std::string& kernel, const std::string& target, llvm::StringRef pattern) const {
        llvm::SmallVector<llvm::StringRef> label;
        REQUIRE(llvm::Regex("^[^[:space:]]*" + kernel + "[^[:space:]]*\\." + target + ":", llvm::Regex::Newline)
                    .match(text_, &label));
        const llvm::StringRef whole = text_;
        const llvm::StringRef code = whole.drop_front(label.front().begin() - whole.begin()).split(".Lfunc_end").first;
        return llvm::Regex(pattern, llvm::Regex::Newline).match(code);
    }

private:
    std::string text_;
};

const Assembly& assembly() {
#ifndef __x86_64__
    SKIP("these tests read x86-64 assembly");
#endif
    static const Assembly once;
    return once;
}

TEST_CASE("a checked vector add fills each level's vectors, and needs no masks", "[cpu]") {
    CHECK(assembly().has("add_vectors", "cpu", "\taddps"));
    CHECK_FALSE(assembly().has("add_vectors", "cpu", "%ymm"));
    CHECK(assembly().has("add_vectors", "avx2", "vaddps.*%ymm"));
    CHECK_FALSE(assembly().has("add_vectors", "avx2", "vmaskmov|%zmm"));
    CHECK(assembly().has("add_vectors", "avx512", "vaddps.*%zmm"));
}

TEST_CASE("a tiled product vectorises across threads, with its inner loop rolled or not", "[cpu]") {
    for (const char* kernel : {"multiply_rolled", "multiply_unrolled"}) {
        CAPTURE(kernel);
        CHECK(assembly().has(kernel, "cpu", "\tmulps"));
        CHECK(assembly().has(kernel, "avx2", "vfmadd...ps.*%ymm"));
        CHECK(assembly().has(kernel, "avx512", "vfmadd...ps.*%zmm"));
        CHECK_FALSE(assembly().has(kernel, "avx2", "vfmadd...ss|gather"));
    }
}

TEST_CASE("half is converted by F16C where there is one, and without a call elsewhere", "[cpu]") {
    CHECK(assembly().has("round_to_half", "avx2", "vcvtps2ph.*%ymm"));
    CHECK(assembly().has("round_to_half", "avx2", "vcvtph2ps.*%ymm"));
    CHECK_FALSE(assembly().has("round_to_half", "cpu", "call|vcvt"));
}

TEST_CASE("an intrinsic behind a target query reaches the levels that have it", "[cpu]") {
    CHECK(assembly().has("use_intrinsic", "avx2", "vpmaddubsw.*%ymm"));
    CHECK_FALSE(assembly().has("use_intrinsic", "cpu", "pmaddubsw"));
}

TEST_CASE("only atomics on buffers take a lock", "[cpu]") {
    CHECK_FALSE(assembly().has("count_in_shared", "avx2", "\tlock"));
    CHECK(assembly().has("count_in_buffer", "avx2", "\tlock"));
}

}  // namespace
}  // namespace lanewise::compiler
