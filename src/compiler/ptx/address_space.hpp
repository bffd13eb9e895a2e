#pragma once

#include <cstdint>

namespace lanewise::compiler::ptx {

/// NVPTX's numbers for the state spaces of PTX.
enum AddressSpace : std::uint8_t { generic_space = 0, global_space = 1, shared_space = 3 };

}  // namespace lanewise::compiler::ptx
