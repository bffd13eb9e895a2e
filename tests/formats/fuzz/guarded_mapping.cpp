// ASan sees a mapped file as whole pages, so it would miss a read just past the file's end.

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

/// Stands for `mmap` in MappedFile. ASan's own `munmap` lifts the poison.
extern "C" void* guarded_mmap(void* address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    void* mapping = ::mmap(address, size, protection, flags, descriptor, offset);
    if (mapping != MAP_FAILED) __asan_poison_memory_region(static_cast<char*>(mapping) + size, -size % ::getpagesize());
    return mapping;
}
