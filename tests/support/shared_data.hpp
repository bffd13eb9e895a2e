#pragma once

#include <catch2/catch_test_macros.hpp>

#include <cstdlib>
#include <filesystem>

namespace lanewise::test {

/// A path under the shared test material. Skips the test where that folder is absent.
inline std::filesystem::path shared_path(const std::filesystem::path& relative) {
    const char* named = std::getenv("LANEWISE_SHARED");
    const std::filesystem::path root = named != nullptr ? named : "../shared";
    if (!std::filesystem::is_directory(root)) SKIP("no shared test material at " << root << "; set LANEWISE_SHARED");
    return std::filesystem::absolute(root / relative);
}

}  // namespace lanewise::test
