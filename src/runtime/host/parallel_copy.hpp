#pragma once

#include <cstddef>

namespace lanewise::host {

/// memcpy on the thread pool: one core alone copies, or faults in a mapped file, far slower than memory or PCIe allow.
void parallel_copy(void* to, const void* from, std::size_t bytes);

}  // namespace lanewise::host
