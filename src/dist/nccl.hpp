#pragma once
// Collectives between NVIDIA GPUs, on a stream of their own. The host never waits.

#include "dist/library.hpp"
#include "dist/link.hpp"
#include "dist/mpi.hpp"

#include <memory>

namespace lanewise::dist::detail {

Result<Library> find_nccl();

/// Every rank calls it. `mpi`, by which they meet, is null where there is only one.
Result<std::shared_ptr<Link>> connect_nccl(const Library& library, const Device& device, const Seat& seat,
                                           const Mpi* mpi);

}  // namespace lanewise::dist::detail
