#include "dist/nccl.hpp"

#include "message/message.hpp"

#include <lanewise/raw/cuda.hpp>

namespace lanewise::dist::detail {
namespace {

/// It lasts as long as the process: to destroy it would wait for ranks that may have died.
class Nccl : public Link {
public:
    explicit Nccl(Device device) : device_(std::move(device)) {}

    Result<void> connect(const Library& library, const Seat& seat, const Mpi* mpi) {
        struct Identity {
            char bytes[128];
        } identity{};
        int (*make_identity)(Identity*) = nullptr;
        int (*join)(void**, int, Identity, int) = nullptr;
        LW_TRY(library.bind(make_identity, "ncclGetUniqueId"));
        LW_TRY(library.bind(join, "ncclCommInitRank"));
        LW_TRY(library.bind(describe_, "ncclGetErrorString"));
        LW_TRY(library.bind(all_reduce_, "ncclAllReduce"));
        LW_TRY(library.bind(reduce_scatter_, "ncclReduceScatter"));
        LW_TRY(library.bind(broadcast_, "ncclBroadcast"));
        LW_TRY(library.bind(all_gather_, "ncclAllGather"));
        side_ = LW_TRY(device_.create_stream());
        LW_TRY(raw::cuda_handle(device_));
        if (seat.rank == 0) LW_TRY(check(make_identity(&identity)));
        if (mpi != nullptr) LW_TRY(mpi->exchange({Collective::broadcast}, nullptr, &identity, sizeof identity));
        return check(join(&ranks_, static_cast<int>(seat.size), identity, static_cast<int>(seat.rank)));
    }

    Result<Finish> start(const Stream& stream, const Exchange& exchange) override {
        // ncclDataType_t and ncclRedOp_t, in the order of Element and Reduction.
        constexpr int types[] = {1, 2, 3, 4, 5, 7, 8};
        constexpr int reductions[] = {0, 3, 2};
        const int type = types[std::to_underlying(exchange.element)];
        const int reduction = reductions[std::to_underlying(exchange.reduction)];
        const std::size_t count = count_of(exchange);
        const void* const in = LW_TRY(raw::cuda_handle(exchange.in));
        void* const out = LW_TRY(raw::cuda_handle(exchange.out));
        CUstream_st* const side = LW_TRY(raw::cuda_handle(side_));
        LW_TRY(side_.wait_for(LW_TRY(stream.mark())));
        LW_TRY(raw::cuda_handle(device_));
        LW_TRY(check([&] {
            switch (exchange.collective) {
                case Collective::all_reduce: return all_reduce_(in, out, count, type, reduction, ranks_, side);
                case Collective::all_gather: return all_gather_(in, out, count, type, ranks_, side);
                case Collective::reduce_scatter: return reduce_scatter_(in, out, count, type, reduction, ranks_, side);
                default: return broadcast_(in, out, count, type, static_cast<int>(exchange.root), ranks_, side);
            }
        }()));
        return [stream, done = LW_TRY(side_.mark())] { return stream.wait_for(done); };
    }

private:
    using Call = int (*)(const void*, void*, std::size_t, int, int, void*, CUstream_st*);

    Result<void> check(int status) const {
        if (status == 0) return {};
        return failure(ErrorKind::driver, "NCCL on {}: {}; NCCL_DEBUG=WARN says more", device_.info().name,
                       describe_(status));
    }

    Device device_;
    Stream side_;
    void* ranks_ = nullptr;
    Call all_reduce_ = nullptr;
    Call reduce_scatter_ = nullptr;
    Call broadcast_ = nullptr;
    int (*all_gather_)(const void*, void*, std::size_t, int, void*, CUstream_st*) = nullptr;
    const char* (*describe_)(int) = nullptr;
};

}  // namespace

Result<Library> find_nccl() { return Library::open("LANEWISE_NCCL_LIBRARY", "libnccl.so.2", "NCCL"); }

Result<std::shared_ptr<Link>> connect_nccl(const Library& library, const Device& device, const Seat& seat,
                                           const Mpi* mpi) {
    auto nccl = std::make_shared<Nccl>(device);
    LW_TRY(nccl->connect(library, seat, mpi));
    return nccl;
}

}  // namespace lanewise::dist::detail
