#pragma once
// This process's part in a run of `lanewise profile`. A failure here is told on standard error, and never changes
// what the program does.

#include "runtime/profile/log.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string_view>

namespace lanewise::profile {

class Session {
public:
    /// Null unless the process is being profiled. It is never destroyed.
    static Session* current();

    /// Whether one more operation is within the limit. If so, it is outstanding until `settle`.
    bool admit();
    [[nodiscard]] bool is_full() const { return requests_.load() > settings.limit; }
    void settle(std::size_t operations) { outstanding_ -= operations; }

    /// Whole records. They are in the file on return, so they outlive a crash.
    void write(std::string_view records);
    /// A record about the process itself.
    void note(Kind kind, std::string_view name = "", std::uint64_t amount = 0);

    const Settings settings;

private:
    Session(std::FILE* log, Settings settings) : settings(settings), log_(log) {}
    static Session* open();

    std::FILE* log_;
    std::atomic<std::uint64_t> requests_ = 0;
    std::atomic<std::uint64_t> outstanding_ = 0;
    std::atomic<bool> broken_ = false;
};

}  // namespace lanewise::profile
