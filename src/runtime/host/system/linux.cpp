#if defined(__linux__)

#include "runtime/host/limits.hpp"
#include "runtime/host/round_up.hpp"
#include "runtime/host/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <utility>

namespace lanewise::host {
namespace {

constexpr std::size_t huge_page_bytes = 2 << 20;

void* map_pages(std::size_t bytes, int flags = 0) {
    void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return pages == MAP_FAILED ? nullptr : pages;
}

/// A huge page must be aligned to its size, so this maps more than it needs and trims both ends.
void* map_huge_pages(std::size_t bytes) {
    const std::size_t length = round_up(bytes, ::sysconf(_SC_PAGESIZE));
    auto* pages = static_cast<std::byte*>(map_pages(length + huge_page_bytes));
    if (pages == nullptr) return nullptr;
    const auto address = reinterpret_cast<std::uintptr_t>(pages);
    const std::size_t before = round_up(address, huge_page_bytes) - address;
    if (before > 0) ::munmap(pages, before);
    ::munmap(pages + before + length, huge_page_bytes - before);
    ::madvise(pages + before, length, MADV_HUGEPAGE);
    return pages + before;
}

struct Start {
    const char* name;
    std::function<void()> body;
};

void* run(void* erased) {
    const std::unique_ptr<Start> start(static_cast<Start*>(erased));
    ::pthread_setname_np(::pthread_self(), start->name);
    start->body();
    return nullptr;
}

sigset_t asynchronous_signals() {
    sigset_t signals;
    ::sigfillset(&signals);
    for (const int own : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP})
        ::sigdelset(&signals, own);
    return signals;
}

}  // namespace

Result<void*> open_library(const std::string& path) {
    if (void* library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
    const char* cause = ::dlerror();
    return std::unexpected(Error(ErrorKind::not_found, cause != nullptr ? cause : path));
}

void* loaded_library(const char* name) { return ::dlopen(name, RTLD_NOW | RTLD_NOLOAD); }
void* find_symbol(void* library, const char* name) { return ::dlsym(library, name); }

std::string path_of_symbol(const void* symbol) {
    Dl_info found;
    return ::dladdr(symbol, &found) != 0 ? found.dli_fname : "";
}

std::string program_path() {
    std::string path(PATH_MAX, '\0');
    path.resize(std::max<ssize_t>(::readlink("/proc/self/exe", path.data(), path.size()), 0));
    return path;
}

std::string program_name() { return program_invocation_short_name; }

void* map_zeroed(std::size_t bytes) { return bytes >= huge_page_bytes ? map_huge_pages(bytes) : map_pages(bytes); }
void* map_stack(std::size_t bytes) { return map_pages(bytes, MAP_NORESERVE | MAP_STACK); }
void unmap(void* pages, std::size_t bytes) { ::munmap(pages, bytes); }
void* allocate_aligned(std::size_t alignment, std::size_t bytes) { return std::aligned_alloc(alignment, bytes); }
void free_aligned(void* block) { std::free(block); }

std::uint64_t physical_memory() { return ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE); }

std::optional<std::size_t> available_memory() {
    return system_field("/proc/meminfo", "MemAvailable").transform([](const std::string& kibibytes) -> std::size_t {
        return std::strtoull(kibibytes.c_str(), nullptr, 10) * 1024;
    });
}

std::uint64_t cores_in_affinity() {
    cpu_set_t cores;
    if (::sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
    return std::max(::sysconf(_SC_NPROCESSORS_ONLN), 1L);
}

std::optional<std::string> processor_name() { return system_field("/proc/cpuinfo", "model name"); }

Result<Thread> start_thread(const char* name, std::function<void()> body) {
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstacksize(&attributes, thread_stack_bytes);
    // A thread inherits its creator's mask, so there is no moment at which it could take a signal.
    const sigset_t blocked = asynchronous_signals();
    sigset_t before;
    ::pthread_sigmask(SIG_BLOCK, &blocked, &before);
    auto* start = new Start{name, std::move(body)};
    pthread_t thread{};
    const int error = ::pthread_create(&thread, &attributes, run, start);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    ::pthread_attr_destroy(&attributes);
    if (error == 0) return std::bit_cast<Thread>(thread);
    delete start;
    return std::unexpected(Error(ErrorKind::io, "cannot start a thread: " + std::generic_category().message(error) +
                                                    "; use fewer streams, or raise the limit on threads"));
}

void join(Thread thread) { ::pthread_join(std::bit_cast<pthread_t>(thread), nullptr); }
void detach(Thread thread) { ::pthread_detach(std::bit_cast<pthread_t>(thread)); }
std::uintptr_t this_thread() { return ::pthread_self(); }
bool is_main_thread() { return ::syscall(SYS_gettid) == ::getpid(); }
void yield() { ::sched_yield(); }
void nap(std::uint32_t microseconds) { ::usleep(microseconds); }

std::uint32_t process_id() { return ::getpid(); }
const char* trusted_variable(const char* name) { return ::secure_getenv(name); }
char**& environment() { return environ; }

bool file_exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }
std::FILE* open_to_read(const std::string& path) { return std::fopen(path.c_str(), "rbe"); }

std::FILE* open_to_append(const std::string& path) {
    const int descriptor = ::open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC);
    std::FILE* file = descriptor >= 0 ? ::fdopen(descriptor, "rb") : nullptr;
    if (descriptor >= 0 && file == nullptr) ::close(descriptor);
    return file;
}

bool append(std::FILE* file, std::string_view bytes) {
    return ::write(::fileno(file), bytes.data(), bytes.size()) == std::ssize(bytes);
}

}  // namespace lanewise::host

#endif
