#include <lanewise/dist.hpp>

#include "dist/mpi.hpp"
#include "dist/nccl.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cstdlib>

namespace lanewise::dist {
namespace {

using namespace detail;

/// The GPUs among which a machine's ranks are dealt; none if `name` asks for one device.
std::vector<DeviceInfo> gpus_for(std::string_view name) {
    if (const char* variable = std::getenv("LANEWISE_DEVICE"); name.empty() && variable != nullptr) name = variable;
    if (!name.empty() && name != "cuda" && name != "webgpu") return {};
    std::vector<DeviceInfo> gpus = Device::list();
    std::erase_if(gpus, [&](const DeviceInfo& gpu) { return gpu.is_software || !gpu.name.starts_with(name); });
    if (gpus.empty()) return gpus;
    std::erase_if(gpus, [kind = gpus.front().kind](const DeviceInfo& gpu) { return gpu.kind != kind; });
    return gpus;
}

Result<bool> all_agree(const Mpi& mpi, bool vote) {
    std::uint32_t least = vote ? 1 : 0;
    LW_TRY(mpi.exchange({.collective = Collective::all_reduce, .element = Element::u32, .reduction = Reduction::min},
                        nullptr, &least, 1));
    return least == 1;
}

Result<void> check_exchange(const Exchange& exchange, std::uint32_t ranks) {
    const std::size_t in = exchange.in.size() / exchange.element_bytes;
    const std::size_t out = exchange.out.size() / exchange.element_bytes;
    if (exchange.collective == Collective::all_gather && out != in * ranks) {
        return failure(ErrorKind::invalid_argument,
                       "all_gather: in has {} elements and out {}, but with {} ranks out must have {}", in, out, ranks,
                       in * ranks);
    }
    if (exchange.collective == Collective::reduce_scatter && in != out * ranks) {
        return failure(ErrorKind::invalid_argument,
                       "reduce_scatter: in has {} elements and out {}, but with {} ranks in must have {}", in, out,
                       ranks, out * ranks);
    }
    if (exchange.root < ranks) return {};
    return failure(ErrorKind::invalid_argument, "broadcast: the root is {}, and there are {} ranks", exchange.root,
                   ranks);
}

}  // namespace

Result<Communicator> Communicator::open(std::string_view device, Transport transport) {
    const Seat seat = transport == Transport::none ? Seat{} : LW_TRY(find_seat());
    const std::vector<DeviceInfo> gpus = seat.size > 1 ? gpus_for(device) : std::vector<DeviceInfo>();
    Communicator joined(LW_TRY(Device::open(gpus.empty() ? device : gpus[seat.on_machine % gpus.size()].name)));
    joined.rank_ = seat.rank;
    joined.size_ = seat.size;

    std::shared_ptr<Mpi> mpi;
    if (seat.size > 1 || transport == Transport::mpi) mpi = LW_TRY(Mpi::join());
    if (transport == Transport::automatic && mpi) {
        // NCCL refuses two ranks on one GPU.
        const bool can = joined.device_.info().kind == DeviceKind::cuda &&
                         seat.machine_size <= std::max<std::size_t>(gpus.size(), 1) && find_nccl();
        transport = LW_TRY(all_agree(*mpi, can)) ? Transport::nccl : Transport::mpi;
    }
    joined.transport_ = transport == Transport::automatic ? Transport::none : transport;
    joined.link_ = mpi;
    if (transport == Transport::nccl) {
        joined.link_ = LW_TRY(connect_nccl(LW_TRY(find_nccl()), joined.device_, seat, mpi.get()));
    }
    return joined;
}

Result<Finish> Communicator::start(const Stream& stream, const Exchange& exchange) const {
    LW_TRY(check_exchange(exchange, size_));
    if (link_ && exchange.in.size() != 0) return link_->start(stream, exchange);
    if (exchange.collective == Collective::all_gather || exchange.collective == Collective::reduce_scatter) {
        LW_TRY(stream.copy(exchange.out, exchange.in));
    }
    return [] { return Result<void>{}; };
}

}  // namespace lanewise::dist
