#pragma once
// The environment variables that Hugging Face's own clients read.

#include <lanewise/result.hpp>

#include <chrono>
#include <filesystem>
#include <string>

namespace lanewise::llm::hub {

struct Settings {
    std::filesystem::path cache;
    std::string endpoint;  ///< An http or https URL that does not end in a slash.
    std::string token;     ///< Printable ASCII, so it cannot end a header. May be empty.
    bool offline = false;
    std::chrono::seconds answer_timeout{};  ///< For a question about a file.
    std::chrono::seconds stall_timeout{};   ///< For a download that receives nothing.
    std::string certificates;               ///< A file of trusted authorities that the user named, or empty.
};

Result<Settings> read_settings();

}  // namespace lanewise::llm::hub
