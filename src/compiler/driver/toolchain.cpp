#include "compiler/driver/toolchain.hpp"

#include "installation/installation.hpp"
#include "message/message.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace lanewise::compiler {

namespace {

#ifdef _WIN32
constexpr const char* clang_among_tools = "bin/clang++.exe";
#else
constexpr const char* clang_among_tools = "bin/clang++";
#endif

std::string setting(const char* variable, const char* among_tools) {
    if (std::string value = llvm::sys::Process::GetEnv(variable).value_or(""); !value.empty()) return value;
    const std::u8string path = (installation::tools() / among_tools).u8string();
    return {path.begin(), path.end()};
}

}  // namespace

Result<int> run_clang(const std::vector<std::string>& arguments) {
    const std::string name = setting("LANEWISE_CLANG", clang_among_tools);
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

Result<void> check_libdevice() {
    if (llvm::sys::fs::exists(libdevice_path())) return {};
    return failure(ErrorKind::not_found,
                   "the PTX targets need NVIDIA's libdevice, and there is no {}; set LANEWISE_LIBDEVICE, or list only "
                   "other targets, as in --lanewise-targets=cpu,wgsl",
                   libdevice_path());
}

}  // namespace lanewise::compiler
