// What Linux, Android and Apple's systems have in common.

#if defined(__linux__) || defined(__APPLE__)

#include "runtime/host/system/posix.hpp"

#include "runtime/host/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <utility>

namespace lanewise::host {
namespace {

Result<void*> load(const std::string& path, int scope) {
    if (void* library = ::dlopen(path.c_str(), RTLD_NOW | scope)) return library;
    const char* cause = ::dlerror();
    return std::unexpected(Error(ErrorKind::not_found, cause != nullptr ? cause : path));
}

std::FILE* open_stream(const std::string& path, int flags) {
    const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC);
    std::FILE* file = descriptor >= 0 ? ::fdopen(descriptor, "rb") : nullptr;
    if (descriptor >= 0 && file == nullptr) ::close(descriptor);
    return file;
}

struct Start {
    const char* name;
    std::function<void()> body;
};

void* run(void* erased) {
    const std::unique_ptr<Start> start(static_cast<Start*>(erased));
    name_this_thread(start->name);
    start->body();
    return nullptr;
}

sigset_t asynchronous_signals() {
    sigset_t signals;
    // Apple has these two as macros.
    sigfillset(&signals);
    for (const int own : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP}) sigdelset(&signals, own);
    return signals;
}

}  // namespace

Result<void*> open_library(const std::string& path) { return load(path, RTLD_LOCAL); }
Result<void*> open_library_with_plug_ins(const std::string& path) { return load(path, RTLD_GLOBAL); }
void* loaded_library(const char* name) { return ::dlopen(name, RTLD_NOW | RTLD_NOLOAD); }
void* find_symbol(void* library, const char* name) { return ::dlsym(library, name); }

std::string path_of_symbol(const void* symbol) {
    Dl_info found;
    return ::dladdr(symbol, &found) != 0 ? found.dli_fname : "";
}

void* map_pages(std::size_t bytes, int flags) {
    void* pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | flags, -1, 0);
    return pages == MAP_FAILED ? nullptr : pages;
}

void unmap(void* pages, std::size_t bytes) { ::munmap(pages, bytes); }
void* allocate_aligned(std::size_t alignment, std::size_t bytes) { return std::aligned_alloc(alignment, bytes); }
void free_aligned(void* block) { std::free(block); }

std::uint64_t physical_memory() { return ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE); }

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
std::uintptr_t this_thread() { return std::bit_cast<std::uintptr_t>(::pthread_self()); }
void yield() { ::sched_yield(); }
void nap(std::uint32_t microseconds) { ::usleep(microseconds); }

std::uint32_t process_id() { return ::getpid(); }

bool file_exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }
std::FILE* open_to_read(const std::string& path) { return open_stream(path, O_RDONLY); }
std::FILE* open_to_append(const std::string& path) { return open_stream(path, O_RDWR | O_APPEND); }

bool append(std::FILE* file, std::string_view bytes) {
    return ::write(::fileno(file), bytes.data(), bytes.size()) == std::ssize(bytes);
}

}  // namespace lanewise::host

#endif
