#pragma once

#include "compiler/wgsl/control/statement.hpp"
#include "compiler/wgsl/words.hpp"

namespace lanewise::compiler::wgsl {

struct Printed {
    std::string text;  ///< An image, as src/wgsl_interface/manifest.hpp describes it.
    std::uint32_t workgroup_bytes = 0;
};

/// Needs: lower_numbers, and the structure of `kernel.entry`. Refuses loops nested more deeply than WGSL allows.
Result<Printed> print_kernel(const Kernel& kernel, const Structure& structure, const std::vector<Root>& roots,
                             std::uint32_t threads);

}  // namespace lanewise::compiler::wgsl
