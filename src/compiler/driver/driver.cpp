#include "compiler/driver/driver.hpp"

#include "compiler/driver/command_line.hpp"
#include "compiler/driver/toolchain.hpp"
#include "compiler/driver/translate.hpp"
#include "compiler/targets.hpp"
#include "message/message.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/SourceMgr.h>

namespace lanewise::compiler {

namespace {

/// Atomically. "-" is standard output.
Result<void> write_file(const std::string& path, llvm::function_ref<void(llvm::raw_ostream&)> write) {
    llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& stream) {
        write(stream);
        return llvm::Error::success();
    });
    if (error) return failure(ErrorKind::io, "cannot write {}", llvm::toString(std::move(error)));
    return {};
}

/// Rewrites the bitcode with its kernels embedded, or else adds them to `listing`.
Result<void> translate(const std::string& bitcode, const CommandLine& command, std::string& listing) {
    llvm::LLVMContext context;
    llvm::SMDiagnostic flaw;
    const std::unique_ptr<llvm::Module> host = llvm::parseIRFile(bitcode, flaw, context);
    if (host == nullptr) {
        return failure(ErrorKind::bad_data, "cannot read Clang's output: {}; LANEWISE_CLANG must be of release {}",
                       flaw.getMessage().str(), LLVM_VERSION_MAJOR);
    }
    LW_TRY(check_host(host->getTargetTriple()));
    host->setModuleIdentifier(host->getSourceFileName());
    if (command.stage != Stage::object) {
        listing += LW_TRY(list_kernels(*host, command));
        return {};
    }
    LW_TRY(embed_kernels(*host, command));
    return write_file(bitcode, [&](llvm::raw_ostream& stream) { llvm::WriteBitcodeToFile(*host, stream); });
}

Result<int> compile(const CommandLine& command, const std::string& scratch) {
    std::vector<std::string> bitcodes;
    std::string listing;
    for (const std::string& source : command.sources()) {
        // Clang names a default output after its input, so the stem is kept, in a folder of its own.
        const std::string folder = text("{}/{}", scratch, bitcodes.size());
        if (const std::error_code error = llvm::sys::fs::create_directory(folder)) {
            return failure(ErrorKind::io, "cannot create {}: {}", folder, error.message());
        }
        bitcodes.push_back(text("{}/{}.bc", folder, llvm::sys::path::stem(source).str()));
        llvm::sys::RemoveFileOnSignal(bitcodes.back());
        if (const int status = LW_TRY(run_clang(command.parse_command(source, bitcodes.back())))) return status;
        LW_TRY(translate(bitcodes.back(), command, listing));
    }
    if (command.stage == Stage::object) return run_clang(command.finish_command(bitcodes));
    LW_TRY(write_file(command.output.empty() ? "-" : command.output,
                      [&](llvm::raw_ostream& stream) { stream << listing; }));
    return 0;
}

Result<int> run(const std::vector<std::string>& arguments) {
    const CommandLine command = LW_TRY(read_command_line(arguments));
    if (command.sources().empty() && command.stage != Stage::object) {
        return failure(ErrorKind::invalid_argument, "--lanewise-emit needs a C++ source file");
    }
    if (command.sources().empty() || !command.generates_code) return run_clang(command.unchanged());

    llvm::SmallString<128> scratch;
    if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("lanewise-cc", scratch)) {
        return failure(ErrorKind::io, "cannot create a temporary folder: {}; check TMPDIR", error.message());
    }
    const auto clean_up = llvm::make_scope_exit([&] { std::ignore = llvm::sys::fs::remove_directories(scratch); });
    return compile(command, scratch.str().str());
}

}  // namespace

int run_driver(const std::vector<std::string>& arguments) {
    const Result<int> status = run(arguments);
    if (!status) llvm::errs() << "lanewise-cc: error: " << status.error().message() << '\n';
    return status.value_or(1);
}

}  // namespace lanewise::compiler
