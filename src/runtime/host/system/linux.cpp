// What Linux, with Android, has beyond posix.cpp.

#if defined(__linux__)

#include "message/message.hpp"
#include "runtime/host/limits.hpp"
#include "runtime/host/round_up.hpp"
#include "runtime/host/system.hpp"
#include "runtime/host/system/posix.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

// NOLINTNEXTLINE(bugprone-reserved-identifier): glibc and Bionic both define it, and no header of both declares it.
extern "C" const char* __progname;

namespace lanewise::host {
namespace {

constexpr std::size_t huge_page_bytes = 2 << 20;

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

std::string target_of(const std::string& link) {
    std::string path(PATH_MAX, '\0');
    path.resize(std::max<ssize_t>(::readlink(link.c_str(), path.data(), path.size()), 0));
    return path;
}

}  // namespace

std::string program_path() { return target_of("/proc/self/exe"); }
std::string parent_program_path() { return target_of(text("/proc/{}/exe", ::getppid())); }
std::string program_name() { return __progname; }

void* map_zeroed(std::size_t bytes) { return bytes >= huge_page_bytes ? map_huge_pages(bytes) : map_pages(bytes); }
void* map_stack(std::size_t bytes) { return map_pages(bytes, MAP_NORESERVE | MAP_STACK); }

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

void name_this_thread(const char* name) { ::pthread_setname_np(::pthread_self(), name); }
bool is_main_thread() { return ::syscall(SYS_gettid) == ::getpid(); }

const char* trusted_variable(const char* name) { return ::getauxval(AT_SECURE) != 0 ? nullptr : std::getenv(name); }
char**& environment() { return environ; }

}  // namespace lanewise::host

#endif
