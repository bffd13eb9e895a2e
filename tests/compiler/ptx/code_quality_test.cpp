// The PTX of the kernels in kernels.cpp, as lanewise-cc builds them and as ptxas takes them.

#include "support/temporary_folder.hpp"

#include <catch2/catch_test_macros.hpp>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

#include <map>

namespace lanewise::test {
namespace {

struct Outcome {
    int status;
    std::string messages;
    std::string output;
};

/// Adds `-o FILE` to `command`.
Outcome run(std::vector<std::string> command) {
    const TemporaryFolder folder;
    const std::string log = folder / "log";
    const std::string output = folder / "output";
    command.insert(command.end(), {"-o", output});
    const std::vector<llvm::StringRef> arguments(command.begin(), command.end());
    const int status = llvm::sys::ExecuteAndWait(arguments.front(), arguments, std::nullopt, {std::nullopt, log, log});
    return {status, read_file(log), std::filesystem::exists(output) ? read_file(output) : ""};
}

Outcome compile(const std::string& source, const std::string& target) {
    return run({LANEWISE_CC, "-std=c++23", "-O2", "-Iinclude", "--lanewise-emit=ptx", "--lanewise-arch=" + target, "-c",
                source});
}

using Kernels = std::map<std::string, std::string>;

const Kernels& kernels_for(const std::string& target) {
    static std::map<std::string, Kernels> known;
    if (known.contains(target)) return known[target];
    const Outcome built = compile("tests/compiler/ptx/kernels.cpp", target);
    INFO(built.messages);
    REQUIRE(built.messages.empty());
    for (const llvm::StringRef listing : llvm::drop_begin(llvm::split(built.output, "// lanewise kernel: "))) {
        const auto [name, ptx] = listing.split('\n');
        known[target][name.split(' ').first.str()] = ptx;
    }
    return known[target];
}

const std::string& ptx_of(const std::string& name, const std::string& target = "sm_90") {
    return kernels_for(target).at(name);
}

std::size_t count(const std::string& name, llvm::StringRef part) { return llvm::StringRef(ptx_of(name)).count(part); }

Outcome assemble(const std::string& ptx, const std::string& target) {
    if (!std::filesystem::exists(LANEWISE_PTXAS)) SKIP("ptxas is not installed");
    const TemporaryFolder folder;
    return run({LANEWISE_PTXAS, "-arch=" + target, folder.write("kernel.ptx", ptx)});
}

/// The mnemonics of the loads and stores of data: not those of arguments, or of the fault word.
std::vector<std::string> accesses_of(const std::string& name) {
    std::vector<std::string> accesses;
    for (const llvm::StringRef line : llvm::split(ptx_of(name), '\n')) {
        const llvm::StringRef mnemonic = line.trim().take_until(llvm::isSpace);
        if (!mnemonic.starts_with("ld.") && !mnemonic.starts_with("st.")) continue;
        if (!mnemonic.contains(".param") && !mnemonic.contains(".volatile")) accesses.push_back(mnemonic.str());
    }
    return accesses;
}

TEST_CASE("ptxas takes every kernel, for the oldest target and for Hopper", "[ptx]") {
    for (const std::string target : {"sm_75", "sm_90"}) {
        for (const auto& [name, ptx] : kernels_for(target)) {
            const Outcome assembled = assemble(ptx, target);
            CAPTURE(name, target);
            INFO(assembled.messages);
            CHECK(assembled.messages.empty());
            CHECK(assembled.status == 0);
        }
    }
}

TEST_CASE("aligned types move in 16-byte accesses of a known state space", "[ptx]") {
    for (const char* name : {"copy_vectors", "scale_vectors", "mix_words", "sum_through_reference", "move_particles",
                             "square_halves", "reverse_in_shared"}) {
        CHECK(accesses_of(name).size() >= 2);
        for (const std::string& access : accesses_of(name)) {
            CAPTURE(name, access);
            CHECK((access.ends_with(".v4.b32") || access.ends_with(".v2.b64")));
            CHECK((access.contains(".global") || access.contains(".shared")));
        }
    }
    CHECK(accesses_of("sum_bytes") == std::vector<std::string>{"ld.global.nc.v4.b32", "st.global.b32"});
    CHECK(count("shared_as_vectors", "ld.shared.v") == 1);
}

TEST_CASE("a pair of floats never shares a 64-bit register, half of which ptxas can lose", "[ptx]") {
    CHECK(count("half_replaced", "mov.b64") == 0);
    CHECK(count("half_replaced", "div.rn.f32") == 1);
}

TEST_CASE("only a large array, or a pointer that escapes, needs local memory", "[ptx]") {
    for (const auto& [name, ptx] : kernels_for("sm_90")) {
        CAPTURE(name);
        CHECK(ptx.contains(".local") == (name == "move_any_length" || name == "newer_instructions"));
        CHECK_FALSE(ptx.contains("call"));
    }
    CHECK_FALSE(ptx_of("choose_table", "sm_75").contains(".local"));
}

TEST_CASE("a whole tile issues its eight loads before its first store", "[ptx]") {
    for (const char* name : {"vector_add", "in_place"}) {
        std::string order;
        for (const std::string& access : accesses_of(name)) order += access.front();
        CAPTURE(name, order);
        CHECK(order.contains("llllllllssss"));
    }
}

TEST_CASE("loads bypass coherence only where nothing can write what they read", "[ptx]") {
    CHECK(count("vector_add", "ld.global.nc") == count("vector_add", "ld.global"));
    for (const char* name : {"in_place", "dependent", "packed_dot"}) CHECK(count(name, "ld.global.nc") == 0);
}

TEST_CASE("checks that cannot fail leave nothing behind", "[ptx]") {
    CHECK(count("reverse_in_shared", "setp") == 0);
    CHECK(count("shared_as_vectors", "volatile") == 0);
}

TEST_CASE("loops unroll as their pragmas say, and multiply-adds fuse", "[ptx]") {
    CHECK(count("unrolled_by_pragma", "ld.global") == 200);
    CHECK(count("kept_rolled", "ld.global") == 1);
    CHECK(count("kept_rolled", "\"nounroll\"") == 1);
    CHECK(count("tile_in_registers", "fma.rn.f32") >= 64);
}

TEST_CASE("atomics have the device's scope, and fences only where they are ordered", "[ptx]") {
    CHECK(count("relaxed_atomics", "atom.global.add.f32") == 1);
    CHECK(count("relaxed_atomics", "atom.shared.max.s32") == 1);
    CHECK(count("relaxed_atomics", "fence") + count("relaxed_atomics", ".sys") == 0);
    CHECK(count("ordered_atomics", "fence.acq_rel.gpu") > 0);
    CHECK(count("ordered_atomics", "fence.sc.gpu") > 0);
    CHECK(count("ordered_atomics", ".sys") == 0);
}

TEST_CASE("launch bounds and dependent launch reach the PTX", "[ptx]") {
    CHECK(count("dependent", ".reqntid 32\n.minnctapersm 4") == 1);
    CHECK(count("dependent", "griddepcontrol.launch_dependents") == 1);
    CHECK(count("dependent", "griddepcontrol.wait") >= 2);  // One is for the threads that leave early.
    CHECK_FALSE(ptx_of("dependent", "sm_75").contains("griddepcontrol"));
}

TEST_CASE("pure inline PTX is merged and dropped, and any other is kept", "[ptx]") {
    CHECK(count("pure_and_impure", "clz.b32") == 0);
    CHECK(count("pure_and_impure", "brev.b32") == 1);
    CHECK(count("pure_and_impure", "%clock;") == 1);
    CHECK(ptx_of("packed_dot", "sm_75").contains(".version 6.3"));
}

TEST_CASE("lines name the user's file, and do not make a debug build", "[ptx]") {
    CHECK(count("vector_add", ".loc") > 0);
    CHECK(count("vector_add", ".file") == 1);
    CHECK(count("vector_add", "kernels.cpp\"") == 1);
    CHECK(count("vector_add", ".target sm_90\n") == 1);
}

TEST_CASE("long double, and an operand that inline PTX lacks, are reported at the user's line", "[ptx]") {
    const TemporaryFolder folder;
    const auto messages_for = [&](const std::string& value) {
        const std::string source =
            "#include <lanewise/lanewise.hpp>\nusing namespace lanewise;\n"
            "auto launch(Device device, Buffer<float>& x) {\n"
            "    return device.launch(1, [](Index i, Disjoint<float> y) {\n"
            "        y[i] = " +
            value + ";\n    }, x);\n}\n";
        return compile(folder.write("user.cpp", source), "sm_75").messages;
    };
    const std::string wide = messages_for("y[i] * 0.1L");
    CAPTURE(wide);
    CHECK((wide.contains("user.cpp:5:") && wide.contains("has no 'long double'")));
    const std::string operand = messages_for(R"(pure_ptx<"abs.f32 %0, %2;", float>(y[i]))");
    CAPTURE(operand);
    CHECK((operand.contains("user.cpp:5:") && operand.contains("names %2")));
}

}  // namespace
}  // namespace lanewise::test
