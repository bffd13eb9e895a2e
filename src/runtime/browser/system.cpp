// One thread, a heap, and files in memory. What only the absent devices need is left undefined.

#include "runtime/host/system.hpp"

#include <emscripten/heap.h>

#include <cstdlib>
#include <cstring>

namespace lanewise::host {

std::string program_name() { return "page"; }

void* map_zeroed(std::size_t bytes) {
    constexpr std::size_t page_bytes = 4096;
    void* pages = nullptr;
    if (bytes > physical_memory() || ::posix_memalign(&pages, page_bytes, bytes) != 0) return nullptr;
    return std::memset(pages, 0, bytes);
}

void unmap(void* pages, std::size_t /*bytes*/) { std::free(pages); }
void* allocate_aligned(std::size_t alignment, std::size_t bytes) { return std::aligned_alloc(alignment, bytes); }
void free_aligned(void* block) { std::free(block); }

std::uint64_t physical_memory() { return emscripten_get_heap_max(); }
std::optional<std::size_t> available_memory() { return std::nullopt; }
std::uint64_t cores_in_affinity() { return 1; }

// NOLINTNEXTLINE(performance-unnecessary-value-param): other systems keep it.
Result<Thread> start_thread(const char* /*name*/, std::function<void()> /*body*/) {
    return std::unexpected(Error(ErrorKind::unsupported, "a browser starts no thread"));
}

void detach(Thread /*thread*/) {}
std::uintptr_t this_thread() { return 1; }
void yield() {}

std::uint32_t process_id() { return 1; }
const char* trusted_variable(const char* /*name*/) { return nullptr; }

std::FILE* open_to_read(const std::string& path) { return std::fopen(path.c_str(), "rb"); }
std::FILE* open_to_append(const std::string& path) { return std::fopen(path.c_str(), "a+b"); }

bool append(std::FILE* file, std::string_view bytes) {
    return std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
}

}  // namespace lanewise::host
