#pragma once
// The job that Open MPI's `mpirun` started. Its collectives go through the host's memory.

#include "dist/link.hpp"

#include <memory>
#include <span>

namespace lanewise::dist::detail {

/// This process's place, from its environment. With no job it is the only rank.
struct Seat {
    std::uint32_t rank = 0;
    std::uint32_t size = 1;
    std::uint32_t on_machine = 0;  ///< Its number among the ranks there.
    std::uint32_t machine_size = 1;
};
Result<Seat> find_seat();

class Mpi : public Link {
public:
    /// The process's one connection. It ends when the process exits with status 0; any other ends the whole job.
    static Result<std::shared_ptr<Mpi>> join();

    Result<Finish> start(const Stream& stream, const Exchange& exchange) override;
    /// On the host. A reduction to all and a broadcast use `out` alone.
    Result<void> exchange(const Exchange& how, const void* in, void* out, std::size_t count) const;

private:
    /// Open MPI's handles are the addresses of its own objects.
    using Handle = void*;

    Result<void> connect();
    Result<void> check(int status, const char* call) const;

    Handle world_ = nullptr;
    Handle types_[7] = {};
    Handle reductions_[3] = {};
    int (*all_reduce_)(const void*, void*, int, Handle, Handle, Handle) = nullptr;
    int (*reduce_scatter_)(const void*, void*, int, Handle, Handle, Handle) = nullptr;
    int (*all_gather_)(const void*, int, Handle, void*, int, Handle, Handle) = nullptr;
    int (*broadcast_)(void*, int, Handle, int, Handle) = nullptr;
    int (*describe_)(int, char*, int*) = nullptr;
};

}  // namespace lanewise::dist::detail
