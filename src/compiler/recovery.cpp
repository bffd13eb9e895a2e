#include "compiler/recovery.hpp"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/raw_ostream.h>

namespace lanewise::compiler {

namespace {

/// LLVM has one handler of fatal errors for the whole process.
thread_local std::string first_error;

void on_fatal_error(void* /*unused*/, const char* reason, bool /*wants_crash_report*/) {
    llvm::CrashRecoveryContext* recovery = llvm::CrashRecoveryContext::GetCurrent();
    if (recovery == nullptr) {
        llvm::errs() << "LLVM ERROR: " << reason << '\n';
        return;
    }
    if (first_error.empty()) first_error = reason;
    recovery->HandleExit(1);
}

/// Warnings and remarks concern code that the user never wrote, and would repeat for each target.
struct KeepErrors : llvm::DiagnosticHandler {
    bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
        if (diagnostic.getSeverity() == llvm::DS_Error && first_error.empty()) {
            llvm::raw_string_ostream stream(first_error);
            llvm::DiagnosticPrinterRawOStream printer(stream);
            diagnostic.print(printer);
        }
        return true;
    }
};

}  // namespace

std::optional<std::string> catch_llvm_errors(llvm::LLVMContext& context, llvm::function_ref<void()> work) {
    [[maybe_unused]] static const bool installed = [] {
        llvm::CrashRecoveryContext::Enable();
        llvm::remove_fatal_error_handler();
        llvm::install_fatal_error_handler(on_fatal_error);
        return true;
    }();
    first_error.clear();
    std::unique_ptr<llvm::DiagnosticHandler> previous = context.getDiagnosticHandler();
    context.setDiagnosticHandler(std::make_unique<KeepErrors>());
    const bool finished = llvm::CrashRecoveryContext().RunSafely(work);
    context.setDiagnosticHandler(std::move(previous));
    if (!first_error.empty()) return llvm::StringRef(first_error).trim().str();
    if (!finished) return "it crashed";
    return std::nullopt;
}

}  // namespace lanewise::compiler
