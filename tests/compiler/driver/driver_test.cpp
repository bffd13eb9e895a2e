#include "compiler/driver/command_line.hpp"
#include "message/message.hpp"
#include "support/outcome.hpp"
#include "support/temporary_folder.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

#include <catch2/catch_test_macros.hpp>

namespace lanewise::compiler {
namespace {

using test::error_of;
using test::must;

struct Outcome {
    int status;
    std::string output;
    std::string errors;
};

Outcome run_compiler(std::vector<llvm::StringRef> arguments) {
    const test::TemporaryFolder folder;
    const std::string output = folder / "output";
    const std::string errors = folder / "errors";
    arguments.insert(arguments.begin(), {LANEWISE_CC, "-std=c++23", "-Iinclude"});
    const int status = llvm::sys::ExecuteAndWait(LANEWISE_CC, arguments, std::nullopt, {std::nullopt, output, errors});
    return {status, test::read_file(output), test::read_file(errors)};
}

std::vector<std::string> lines_with(llvm::StringRef lines, llvm::StringRef part) {
    std::vector<std::string> found;
    for (const llvm::StringRef line : llvm::split(lines, '\n')) {
        if (line.contains(part)) found.push_back(line.str());
    }
    return found;
}

constexpr const char* accepted = "tests/compiler/programs/accepted.cpp";

TEST_CASE("every bad kernel of a file is refused at its line", "[driver]") {
    const std::string path = "tests/compiler/programs/refused.cpp";
    const test::TemporaryFolder folder;
    const Outcome outcome = run_compiler({"-c", path, "-o", (folder / "refused.o").c_str()});
    INFO(outcome.errors);
    CHECK(outcome.status == 1);
    CHECK(!std::filesystem::exists(folder / "refused.o"));

    const std::string source = test::read_file(path);
    std::size_t marked = 0;
    std::size_t number = 0;
    for (const llvm::StringRef line : llvm::split(source, '\n')) {
        ++number;
        const llvm::StringRef words = line.split("// error: ").second;
        if (words.empty()) continue;
        ++marked;
        const std::string there = llvm::join(lines_with(outcome.errors, text("{}:{}:", path, number)), "\n");
        INFO(line.str());
        CHECK(
            llvm::any_of(lines_with(there, ": error: "), [&](llvm::StringRef error) { return error.contains(words); }));
    }
    CHECK(lines_with(outcome.errors, "note: the kernel is launched here").size() == marked);
    CHECK(lines_with(outcome.errors, "note: in 'helper', called from here").size() == 1);
}

TEST_CASE("a listing names each kernel and shows its lowest target", "[driver]") {
    const Outcome outcome = run_compiler({"--lanewise-emit=ptx", accepted});
    INFO(outcome.errors);
    REQUIRE(outcome.status == 0);
    CHECK(lines_with(outcome.output, "lanewise kernel:") ==
          std::vector<std::string>{"// lanewise kernel: copy", "// lanewise kernel: Lookup",
                                   "// lanewise kernel: hopper", "// lanewise kernel: lambda at accepted.cpp:27"});
    CHECK(lines_with(outcome.output, ".target") ==
          std::vector<std::string>{".target sm_75", ".target sm_75", ".target sm_90", ".target sm_75"});
    // A captured table is read where it is, and not copied by each thread.
    CHECK(!outcome.output.contains(".local"));
}

TEST_CASE("an object comes with its dependencies, and one warning for a kernel that lacks a target", "[driver]") {
    const test::TemporaryFolder folder;
    const std::string object = folder / "a b.o";
    const Outcome outcome = run_compiler(
        {"-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-MMD", "-c", accepted, "-o", object});
    INFO(outcome.errors);
    REQUIRE(outcome.status == 0);
    const std::vector<std::string> warnings = lines_with(outcome.errors, "warning:");
    REQUIRE(warnings.size() == 1);
    CHECK(warnings[0].starts_with(text("{}:27:", accepted)));
    CHECK(warnings[0].contains("not built for cpu: it uses inline PTX"));

    const std::string dependencies = test::read_file(folder / "a b.d");
    CHECK(dependencies.starts_with((folder / "a\\ b.o:").string()));
    CHECK(dependencies.contains("launcher.hpp"));
    const std::string contents = test::read_file(object);
    CHECK(contents.contains("it is built only for sm_90"));
    CHECK(!contents.contains(".debug_line"));
}

TEST_CASE("a mistake on the command line is named", "[driver]") {
    CHECK(error_of(read_command_line({"--lanewise-emit=spirv"})).message().contains("--lanewise-emit=spirv"));
    CHECK(error_of(read_command_line({"a.cpp", "-o"})).message().contains("'-o' needs a value"));
    const test::TemporaryFolder folder;
    const Outcome outcome = run_compiler({"--lanewise-targets=sm_70", "-c", folder.write("empty.cpp", "").c_str()});
    CHECK(outcome.status == 1);
    CHECK(outcome.errors.contains("there is no target 'sm_70'"));
}

TEST_CASE("only C++ sources are parsed, and all else keeps its place", "[driver]") {
    const CommandLine command = must(read_command_line(
        {"-include", "first.cpp", "a.cpp", "b.o", "-x", "c++", "c.txt", "-x", "none", "d.c", "-lm", "-o", "out.cpp"}));
    CHECK(command.sources() == std::vector<std::string>{"a.cpp", "c.txt"});
    CHECK(command.output == "out.cpp");
    CHECK(llvm::join(command.finish_command({"a.bc", "c.bc"}), " ")
              .contains("-x ir a.bc -x none b.o -x c++ -x ir c.bc -x none -x none d.c -lm -o out.cpp"));
    CHECK(!must(read_command_line({"-E", "a.cpp"})).generates_code);
    CHECK(!must(read_command_line({"-g", "-g0"})).has_debug_info);
}

}  // namespace
}  // namespace lanewise::compiler
