#pragma once
// Between posix.cpp and the file of the system's own.

#include <cstddef>

namespace lanewise::host {

/// Private and zeroed, with `flags` for mmap. Null if there is no memory.
void* map_pages(std::size_t bytes, int flags = 0);
void name_this_thread(const char* name);

}  // namespace lanewise::host
