#pragma once
// Clocks that a kernel can read. Only the difference between two readings means anything. WebGPU has neither.

#include <lanewise/detail/placeholders.hpp>

#include <cstdint>

namespace lanewise {

/// The cycle counter of the multiprocessor, or the core, that runs the thread.
inline std::uint64_t clock_cycles() { return detail::lanewise_clock_cycles(); }

/// A timer that the whole device shares. A GPU's may advance in steps of a microsecond.
inline std::uint64_t clock_nanoseconds() { return detail::lanewise_clock_nanoseconds(); }

}  // namespace lanewise
