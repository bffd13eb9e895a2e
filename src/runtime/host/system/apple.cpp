// What macOS and iOS have beyond posix.cpp.

#if defined(__APPLE__)

#include "runtime/host/system.hpp"
#include "runtime/host/system/posix.hpp"

#include <crt_externs.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <pthread.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

namespace lanewise::host {

std::string program_path() {
    char started[PATH_MAX];
    char real[PATH_MAX];
    std::uint32_t size = sizeof started;
    return ::_NSGetExecutablePath(started, &size) == 0 && ::realpath(started, real) != nullptr ? real : "";
}

/// iOS has no way to ask.
std::string parent_program_path() { return ""; }
std::string program_name() { return ::getprogname(); }

void* map_zeroed(std::size_t bytes) { return map_pages(bytes); }
void* map_stack(std::size_t bytes) { return map_pages(bytes); }

std::optional<std::size_t> available_memory() {
    static const mach_port_t machine = ::mach_host_self();
    vm_statistics64_data_t pages{};
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    if (::host_statistics64(machine, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count) != KERN_SUCCESS)
        return std::nullopt;
    return (std::size_t{pages.free_count} + pages.inactive_count) * ::sysconf(_SC_PAGESIZE);
}

/// A process cannot be bound to cores.
std::uint64_t cores_in_affinity() { return std::max(::sysconf(_SC_NPROCESSORS_ONLN), 1L); }

std::optional<std::string> processor_name() {
    char name[256]{};
    std::size_t size = sizeof name - 1;
    if (::sysctlbyname("machdep.cpu.brand_string", name, &size, nullptr, 0) != 0) return std::nullopt;
    return name;
}

void name_this_thread(const char* name) { ::pthread_setname_np(name); }
bool is_main_thread() { return ::pthread_main_np() != 0; }

const char* trusted_variable(const char* name) { return ::issetugid() != 0 ? nullptr : std::getenv(name); }
/// A shared library cannot refer to `environ` itself.
char**& environment() { return *::_NSGetEnviron(); }

}  // namespace lanewise::host

#endif
