#include "compiler/driver/toolchain.hpp"

#include "installation/installation.hpp"
#include "message/message.hpp"

#include <llvm/Support/Program.h>

#include <cstdlib>

namespace lanewise::compiler {

namespace {

std::string setting(const char* variable, const char* among_tools) {
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0' ? value : (installation::tools() / among_tools).string();
}

}  // namespace

Result<int> run_clang(const std::vector<std::string>& arguments) {
    const std::string name = setting("LANEWISE_CLANG", "bin/clang++");
    const llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name);
    const std::string clang = found ? *found : name;
    std::vector<llvm::StringRef> words{clang};
    words.insert(words.end(), arguments.begin(), arguments.end());

    std::string reason;
    bool did_not_start = false;
    const int status = llvm::sys::ExecuteAndWait(clang, words, std::nullopt, {}, 0, 0, &reason, &did_not_start);
    if (did_not_start) {
        return failure(ErrorKind::not_found, "cannot run {}: {}; set LANEWISE_CLANG to a clang++ of release {}", clang,
                       reason, LLVM_VERSION_MAJOR);
    }
    if (status < 0) return failure(ErrorKind::io, "{} stopped: {}", clang, reason);
    return status;
}

std::string libdevice_path() { return setting("LANEWISE_LIBDEVICE", "nvvm/libdevice/libdevice.10.bc"); }

}  // namespace lanewise::compiler
