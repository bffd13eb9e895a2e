#include "runtime/cuda/fence.hpp"

#include "runtime/host/system.hpp"
#include "runtime/host/wakeup.hpp"

namespace lanewise::cuda {
namespace {

/// A wait as short as a token's is spun through. A longer one naps, and so ends under 1% late without holding a core.
constexpr host::Microseconds spin{20'000};
constexpr std::uint32_t nap_microseconds = 100;

}  // namespace

Result<std::shared_ptr<Fence>> Fence::record(Context& context, StreamHandle stream, unsigned flags) {
    OwnedEvent event(context);
    const Api& api = context.enter();
    LW_TRY(context.check(api.cuEventCreate(event.out(), flags), "create an event"));
    LW_TRY(context.check(api.cuEventRecord(event.get(), stream), "mark a stream"));
    return std::make_shared<Fence>(context, std::move(event));
}

bool Fence::reached() { return context_.enter().cuEventQuery(event()) != Status::not_ready; }

Result<void> Fence::wait() {
    const Api& api = context_.enter();
    Status status{};
    const auto settled = [&] {
        status = api.cuEventQuery(event());
        return status != Status::not_ready;
    };
    if (!host::spin_until(settled, spin)) {
        while (!settled()) host::nap(nap_microseconds);
    }
    return context_.check(status, "wait for an event");
}

Result<double> Fence::seconds_since(detail::Fence& earlier) {
    float milliseconds = 0;
    const Status status =
        context_.enter().cuEventElapsedTime(&milliseconds, static_cast<Fence&>(earlier).event(), event());
    LW_TRY(context_.check(status, "time two events"));
    return milliseconds / 1000.0;
}

}  // namespace lanewise::cuda
