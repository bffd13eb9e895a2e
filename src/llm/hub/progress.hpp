#pragma once
// Shows one download on standard error: a bar on a terminal, and a line every tenth elsewhere.

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

namespace indicators {
class ProgressBar;
}

namespace lanewise::llm::hub {

/// "269.1 MB".
std::string readable_size(std::uint64_t bytes);

class Progress {
public:
    Progress(std::string label, std::uint64_t done, std::uint64_t total);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    void update(std::uint64_t done);

private:
    std::string label_;
    std::uint64_t total_;
    std::size_t shown_percent_ = 0;
    std::chrono::steady_clock::time_point shown_at_;
    std::unique_ptr<indicators::ProgressBar> bar_;  ///< Null where standard error is not a terminal.
};

}  // namespace lanewise::llm::hub
