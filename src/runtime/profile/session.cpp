#include "runtime/profile/session.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace lanewise::profile {

Session* Session::current() {
    static Session* const session = open();
    return session;
}

Session* Session::open() {
    const char* path = ::secure_getenv(log_variable);
    if (path == nullptr || *path == '\0') return nullptr;
    const int descriptor = ::open(path, O_RDWR | O_APPEND | O_CLOEXEC);
    std::string heading(64, '\0');
    heading.resize(std::max<ssize_t>(::pread(descriptor, heading.data(), heading.size(), 0), 0));
    const std::optional<Settings> settings = read_heading(heading);
    if (!settings) {
        if (descriptor >= 0) ::close(descriptor);
        std::fprintf(stderr,
                     "lanewise: warning: %s is not profiled: %s names no log of this release's `lanewise profile`\n",
                     program_invocation_short_name, log_variable);
        return nullptr;
    }
    static const pid_t owner = ::getpid();
    // A driver may be half gone by then, so the device is not asked for these times.
    std::atexit([] {
        const std::uint64_t left = current()->outstanding_.load();
        if (left > 0 && ::getpid() == owner) current()->note(Kind::unawaited, "", left);
    });
    return new Session(descriptor, *settings);
}

bool Session::admit() {
    const std::uint64_t earlier = requests_++;
    if (earlier == settings.limit) note(Kind::over_limit);
    if (earlier >= settings.limit) return false;
    ++outstanding_;
    return true;
}

void Session::write(std::string_view records) {
    // One call, so that the records of several processes do not mingle.
    if (records.empty() || ::write(descriptor_, records.data(), records.size()) == std::ssize(records)) return;
    if (broken_.exchange(true)) return;
    std::fputs("lanewise: warning: the profile is incomplete: its log cannot be written; make room in TMPDIR\n",
               stderr);
}

void Session::note(Kind kind, std::string_view name, std::uint64_t amount) {
    std::string record;
    append_record(record,
                  {.kind = kind, .process = static_cast<std::uint32_t>(::getpid()), .amount = amount, .name = name});
    write(record);
}

}  // namespace lanewise::profile
