// Finds wgpu-native at run time, so that a program still starts where it is absent.

#include "message/message.hpp"
#include "runtime/host/symbol_binder.hpp"
#include "runtime/webgpu/api.hpp"

#include <lanewise/detail/wgpu_location.hpp>

#if !defined(LANEWISE_LINKS_WGPU)

namespace lanewise::webgpu {
namespace {

constexpr const char* library_name = host::wgpu_library;

std::string folder_of(std::string_view path) { return std::string(path.substr(0, path.rfind('/'))); }

/// Where a packaged program has its libraries.
std::string beside_program() {
    const std::string program = host::program_path();
    return program.empty() ? library_name : text("{}/../lib/{}", folder_of(program), library_name);
}

std::string among_tools() { return lanewise_wgpu_library != nullptr ? lanewise_wgpu_library : library_name; }

Result<void*> open_library() {
    std::string first_cause;
    // By name first: a program that links the library must share that copy.
    for (const std::string& path : {std::string(library_name), beside_program(), among_tools()}) {
        Result<void*> opened = host::open_library(path);
        if (opened) return opened;
        if (first_cause.empty()) first_cause = opened.error().message();
    }
    return failure(ErrorKind::not_found,
                   "webgpu: wgpu-native is not here ({}); put version 27 of it on the library path or in ../lib beside "
                   "the program, or use the cpu device",
                   first_cause);
}

Result<Api> bind_library() {
    host::SymbolBinder bind{LW_TRY(open_library())};
    Api bound;
#define LW_BIND(name) bind(bound.name, "wgpu" #name);
    LW_WEBGPU_FUNCTIONS(LW_BIND)
    LW_WGPU_NATIVE_FUNCTIONS(LW_BIND)
#undef LW_BIND
    if (bind.missing != nullptr) {
        return failure(ErrorKind::unsupported, "webgpu: this {} lacks {}; use version 27 of wgpu-native", library_name,
                       bind.missing);
    }
    bound.folder = folder_of(host::path_of_symbol(reinterpret_cast<void*>(bound.CreateInstance)));
    return bound;
}

}  // namespace

const Result<Api>& library() {
    static const Result<Api>& bound = *new Result<Api>(bind_library());
    return bound;
}

}  // namespace lanewise::webgpu

#endif
