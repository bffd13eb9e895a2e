#pragma once

#include <lanewise/result.hpp>

#include "cli/profile/timeline.hpp"

#include <filesystem>

namespace lanewise::cli {

/// Writes JSON in the Trace Event format, which Perfetto and Chrome open, with a track for each stream.
Result<void> write_trace(const Timeline& timeline, const std::filesystem::path& destination);

}  // namespace lanewise::cli
