#pragma once
// Invariant: a program in the cache is whole, and is named by a digest of everything that went into it.
// So runs that overlap need no lock.

#include "cli/compilation.hpp"

namespace lanewise::cli {

/// The program that `source` compiles to, built now unless the user's cache folder has it.
Result<std::filesystem::path> cached_program(const Source& source);

}  // namespace lanewise::cli
