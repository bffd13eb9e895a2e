#include "dist/library.hpp"

#include "message/message.hpp"
#include "runtime/host/system.hpp"

#include <cstdlib>

namespace lanewise::dist::detail {

Result<Library> Library::open(const char* variable, const char* name, std::string_view product) {
    const char* const named = std::getenv(variable);
    Library library;
    library.path_ = named != nullptr && *named != '\0' ? named : name;
    const Result<void*> opened = host::open_library_with_plug_ins(library.path_);
    if (!opened) {
        return failure(ErrorKind::not_found, "{}; install {}, or name its library in {}", opened.error().message(),
                       product, variable);
    }
    library.handle_ = *opened;
    return library;
}

Result<void*> Library::find(const char* name) const {
    if (void* const symbol = host::find_symbol(handle_, name)) return symbol;
    return failure(ErrorKind::unsupported, "{} lacks {}", path_, name);
}

}  // namespace lanewise::dist::detail
