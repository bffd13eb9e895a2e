#pragma once

#include "runtime/backend.hpp"

#include <atomic>
#include <cstdint>
#include <cstring>
#include <vector>

namespace lanewise::cpu {

class HostProgram;

/// A launch that waits in a queue or a recording.
struct Call {
    const HostProgram* program;
    std::uint32_t count;
    detail::ArgumentCopy arguments;
    std::vector<detail::ViewBinding> views;  ///< Empty unless the program asks for them.
    std::uint32_t shared_bytes = 0;

    /// Puts `site` in a stream's fault word, unless that is already set.
    void report(std::uint32_t site, std::atomic<std::uint64_t>& fault) const {
        detail::LaunchHeader header{};
        std::memcpy(&header, arguments.bytes().data(), sizeof header);
        std::uint64_t none = 0;
        fault.compare_exchange_strong(none, std::uint64_t{header.image_tag} << 32 | site);
    }
};

/// A kernel that a stream's own thread runs.
class HostProgram : public detail::Program {
public:
    /// Runs a whole launch, and reports its first fault.
    virtual void run(const Call& call, std::atomic<std::uint64_t>& fault) const = 0;
    [[nodiscard]] virtual bool needs_views() const { return false; }
};

}  // namespace lanewise::cpu
