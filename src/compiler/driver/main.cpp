#include "compiler/driver/driver.hpp"

#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>

int main(int argc, char** argv) {
    // It gives a crash its stack trace, and on Windows makes the arguments UTF-8.
    const llvm::InitLLVM process(argc, argv);
    llvm::setBugReportMsg("This is a bug in lanewise-cc.\n");
    return lanewise::compiler::run_driver({argv + 1, argv + argc});
}
