#pragma once

#include <string_view>

namespace lanewise::test {

/// examples/export_add.cpp, for sm_75.
extern const std::string_view exported_add_ptx;
/// exported_kernels.cpp, for sm_75, and as ptxas assembles that for sm_90.
extern const std::string_view exported_kernels_ptx;
extern const std::string_view exported_kernels_cubin;

}  // namespace lanewise::test
