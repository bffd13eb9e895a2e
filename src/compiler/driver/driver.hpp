#pragma once

#include <string>
#include <vector>

namespace lanewise::compiler {

/// Does what `clang++ arguments...` does, and also builds the kernels. Returns the exit status.
int run_driver(const std::vector<std::string>& arguments);

}  // namespace lanewise::compiler
