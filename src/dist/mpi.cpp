#include "dist/mpi.hpp"

#include "dist/library.hpp"
#include "message/message.hpp"
#include "runtime/host/system.hpp"

#include <charconv>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace lanewise::dist::detail {
namespace {

constexpr int thread_serialized = 2;
constexpr std::size_t longest_error = 256;
const void* const in_place = reinterpret_cast<const void*>(1);

/// Only glibc tells a handler the exit status.
int (*const call_at_exit)(void (*)(int, void*), void*) =
#if defined(__GLIBC__)
    ::on_exit;
#else
    nullptr;
#endif

std::uint32_t number_in(const char* variable, std::uint32_t fallback) {
    if (const char* value = std::getenv(variable)) std::from_chars(value, value + std::strlen(value), fallback);
    return fallback;
}

/// The one that belongs with the launcher, which is this process's parent; or else the system's.
std::string find_mpi_library() {
    constexpr const char* name = host::is_apple ? "libmpi.40.dylib" : "libmpi.so.40";
    std::error_code unseen;
    const std::filesystem::path launcher = host::parent_program_path();
    const auto beside = launcher.parent_path().parent_path() / "lib" / name;
    return beside.is_absolute() && std::filesystem::exists(beside, unseen) ? beside.string() : name;
}

}  // namespace

Result<Seat> find_seat() {
    if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr && number_in("PMI_SIZE", 1) > 1) {
        return failure(ErrorKind::unsupported, "this job was started by another MPI; use Open MPI's mpirun");
    }
    return Seat{number_in("OMPI_COMM_WORLD_RANK", 0), number_in("OMPI_COMM_WORLD_SIZE", 1),
                number_in("OMPI_COMM_WORLD_LOCAL_RANK", 0), number_in("OMPI_COMM_WORLD_LOCAL_SIZE", 1)};
}

Result<std::shared_ptr<Mpi>> Mpi::join() {
    static const auto joined = []() -> Result<std::shared_ptr<Mpi>> {
        auto mpi = std::make_shared<Mpi>();
        LW_TRY(mpi->connect());
        return mpi;
    }();
    return joined;
}

Result<void> Mpi::connect() {
    const Library library = LW_TRY(Library::open("LANEWISE_MPI_LIBRARY", find_mpi_library().c_str(), "Open MPI"));
    const char* const types[] = {"byte", "int32_t", "uint32_t", "int64_t", "uint64_t", "float", "double"};
    for (std::size_t i = 0; i < std::size(types); ++i)
        LW_TRY(library.bind(types_[i], text("ompi_mpi_{}", types[i]).c_str()));
    LW_TRY(library.bind(reductions_[0], "ompi_mpi_op_sum"));
    LW_TRY(library.bind(reductions_[1], "ompi_mpi_op_min"));
    LW_TRY(library.bind(reductions_[2], "ompi_mpi_op_max"));
    LW_TRY(library.bind(world_, "ompi_mpi_comm_world"));
    LW_TRY(library.bind(all_reduce_, "MPI_Allreduce"));
    LW_TRY(library.bind(reduce_scatter_, "MPI_Reduce_scatter_block"));
    LW_TRY(library.bind(all_gather_, "MPI_Allgather"));
    LW_TRY(library.bind(broadcast_, "MPI_Bcast"));
    LW_TRY(library.bind(describe_, "MPI_Error_string"));

    int (*initialised)(int*) = nullptr;
    int (*initialise)(int*, char***, int, int*) = nullptr;
    int (*set_handler)(Handle, Handle) = nullptr;
    static int (*finalise)() = nullptr;
    Handle return_errors = nullptr;
    LW_TRY(library.bind(initialised, "MPI_Initialized"));
    LW_TRY(library.bind(initialise, "MPI_Init_thread"));
    LW_TRY(library.bind(set_handler, "MPI_Comm_set_errhandler"));
    LW_TRY(library.bind(finalise, "MPI_Finalize"));
    LW_TRY(library.bind(return_errors, "ompi_mpi_errors_return"));
    int is_programs_own = 0;
    LW_TRY(check(initialised(&is_programs_own), "MPI_Initialized"));
    if (is_programs_own != 0) return {};
    if (call_at_exit == nullptr) {
        return failure(ErrorKind::unsupported, "on this system the program must call MPI_Init and MPI_Finalize itself");
    }
    int provided = 0;
    LW_TRY(check(initialise(nullptr, nullptr, thread_serialized, &provided), "MPI_Init_thread"));
    // A rank that fails must not wait there for the others, which may be waiting for it in a collective.
    call_at_exit(
        [](int status, void* /*unused*/) {
            if (status == 0) finalise();
        },
        nullptr);
    return check(set_handler(world_, return_errors), "MPI_Comm_set_errhandler");
}

Result<void> Mpi::check(int status, const char* call) const {
    if (status == 0) return {};
    char reason[longest_error] = {};
    int length = 0;
    describe_(status, reason, &length);
    return failure(ErrorKind::io, "{}: {}", call, std::string_view(reason, length));
}

Result<void> Mpi::exchange(const Exchange& how, const void* in, void* out, std::size_t count) const {
    const Handle type = types_[std::to_underlying(how.element)];
    const Handle reduction = reductions_[std::to_underlying(how.reduction)];
    const auto narrow = static_cast<int>(count);
    switch (how.collective) {
        case Collective::all_reduce:
            return check(all_reduce_(in_place, out, narrow, type, reduction, world_), "MPI_Allreduce");
        case Collective::all_gather:
            return check(all_gather_(in, narrow, type, out, narrow, type, world_), "MPI_Allgather");
        case Collective::reduce_scatter:
            return check(reduce_scatter_(in, out, narrow, type, reduction, world_), "MPI_Reduce_scatter_block");
        default: return check(broadcast_(out, narrow, type, static_cast<int>(how.root), world_), "MPI_Bcast");
    }
}

Result<Finish> Mpi::start(const Stream& stream, const Exchange& exchange) {
    if (count_of(exchange) > INT_MAX) {
        return failure(ErrorKind::unsupported, "MPI exchanges up to {} numbers, or bytes of anything else, at a time",
                       INT_MAX);
    }
    const Device device = LW_TRY(stream.device());
    const PinnedSlice<std::byte> in = LW_TRY(device.alloc_pinned<std::byte>(exchange.in.size()));
    PinnedSlice<std::byte> out = in;
    if (exchange.collective == Collective::all_gather || exchange.collective == Collective::reduce_scatter) {
        out = LW_TRY(device.alloc_pinned<std::byte>(exchange.out.size()));
    }
    LW_TRY(stream.copy(in, exchange.in));
    return [=, this, copied = LW_TRY(stream.mark())]() -> Result<void> {
        LW_TRY(copied.wait());
        LW_TRY(this->exchange(exchange, in.span().data(), out.span().data(), count_of(exchange)));
        return stream.copy(exchange.out, out);
    };
}

}  // namespace lanewise::dist::detail
