#include "dist/library.hpp"

#include "message/message.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace lanewise::dist::detail {

Result<Library> Library::open(const char* variable, const char* name, std::string_view product) {
    const char* const named = std::getenv(variable);
    Library library;
    library.path_ = named != nullptr && *named != '\0' ? named : name;
    // Open MPI's plug-ins need its symbols.
    library.handle_ = dlopen(library.path_.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (library.handle_ != nullptr) return library;
    return failure(ErrorKind::not_found, "{}; install {}, or name its library in {}", dlerror(), product, variable);
}

Result<void*> Library::find(const char* name) const {
    if (void* const symbol = dlsym(handle_, name)) return symbol;
    return failure(ErrorKind::unsupported, "{} lacks {}", path_, name);
}

}  // namespace lanewise::dist::detail
