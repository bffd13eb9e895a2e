#pragma once

#include "runtime/host/system.hpp"

namespace lanewise::host {

/// Fills pointers to the functions of an open library.
struct SymbolBinder {
    void* library;
    const char* missing = nullptr;  ///< The last name that it lacked.

    template <class Function>
    void operator()(Function& function, const char* name) {
        function = reinterpret_cast<Function>(find_symbol(library, name));
        if (function == nullptr) missing = name;
    }
};

}  // namespace lanewise::host
