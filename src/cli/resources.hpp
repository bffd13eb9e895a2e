#pragma once
// What each kernel takes of an NVIDIA GPU, by ptxas's account.

#include "cli/scratch_folder.hpp"

#include <string>
#include <string_view>

namespace lanewise::cli {

/// A table with a row for each image in `listing`, which is the compiler's `ptx-images` stage.
Result<std::string> tabulate_resources(std::string_view listing, const ScratchFolder& scratch);

}  // namespace lanewise::cli
