#include "runtime/profile/session.hpp"

#include "runtime/host/system.hpp"

#include <cstdio>
#include <cstdlib>
#include <string>

namespace lanewise::profile {

Session* Session::current() {
    static Session* const session = open();
    return session;
}

Session* Session::open() {
    const char* path = host::trusted_variable(log_variable);
    if (path == nullptr || *path == '\0') return nullptr;
    std::FILE* log = host::open_to_append(path);
    std::string heading(64, '\0');
    heading.resize(log != nullptr ? std::fread(heading.data(), 1, heading.size(), log) : 0);
    const std::optional<Settings> settings = read_heading(heading);
    if (!settings) {
        if (log != nullptr) std::fclose(log);
        std::fprintf(stderr,
                     "lanewise: warning: %s is not profiled: %s names no log of this release's `lanewise profile`\n",
                     host::program_name().c_str(), log_variable);
        return nullptr;
    }
    static const std::uint32_t owner = host::process_id();
    // A driver may be half gone by then, so the device is not asked for these times.
    std::atexit([] {
        const std::uint64_t left = current()->outstanding_.load();
        if (left > 0 && host::process_id() == owner) current()->note(Kind::unawaited, "", left);
    });
    return new Session(log, *settings);
}

bool Session::admit() {
    const std::uint64_t earlier = requests_++;
    if (earlier == settings.limit) note(Kind::over_limit);
    if (earlier >= settings.limit) return false;
    ++outstanding_;
    return true;
}

void Session::write(std::string_view records) {
    if (records.empty() || host::append(log_, records)) return;
    if (broken_.exchange(true)) return;
    std::fputs("lanewise: warning: the profile is incomplete: its log cannot be written; make room in TMPDIR\n",
               stderr);
}

void Session::note(Kind kind, std::string_view name, std::uint64_t amount) {
    std::string record;
    append_record(record, {.kind = kind, .process = host::process_id(), .amount = amount, .name = name});
    write(record);
}

}  // namespace lanewise::profile
