#pragma once
// The programs and files that lanewise-cc relies on.

#include <lanewise/result.hpp>

#include <string>
#include <vector>

namespace lanewise::compiler {

/// Runs LANEWISE_CLANG, or else the installation's Clang, and returns its exit status.
Result<int> run_clang(const std::vector<std::string>& arguments);

/// LANEWISE_LIBDEVICE, or else the installation's.
std::string libdevice_path();

/// Fails if that file is absent, as it is on macOS, for which NVIDIA has no tools.
Result<void> check_libdevice();

}  // namespace lanewise::compiler
