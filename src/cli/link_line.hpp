#pragma once

#include "cli/process.hpp"

namespace lanewise::cli {

struct LinkLine {
    Arguments flags;                    ///< For Clang, after the program's object.
    std::vector<std::string> archives;  ///< The static libraries among them.
};

/// Links the core library, and each other one whose public header is among `included_files`. So a program that only
/// launches kernels needs no shared library but glibc's.
LinkLine link_line_for(const std::vector<std::string>& included_files);

}  // namespace lanewise::cli
