#include "algo/fft/power_of_two.hpp"

#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/kernel.hpp>

#include <algorithm>

namespace lanewise::algo::fourier {
namespace {

TilePlan plan_tile(const Pass& pass, std::uint32_t threads) {
    const std::uint32_t seat_bits = std::countr_zero(pass.length) - radix_bits;
    const std::uint32_t line_bits = std::countr_zero(threads) - seat_bits;
    const Seating seating =
        pass.in.is_row() ? Seating{seat_bits, line_bits, 0, seat_bits} : Seating{0, line_bits, line_bits, seat_bits};
    const std::uint32_t end = seating.seat_position + seat_bits;
    TilePlan plan{.seating = seating, .last_radix = pass.length, .natural = Spread(end)};
    for (std::uint32_t position = seating.seat_position; position < end; position += radix_bits) {
        plan.exchanges[plan.exchange_count++] = {.phase_mask = (1U << end) - (1U << position),
                                                 .phase_shift = 32 - radix_bits - end,
                                                 .write = Spread(position),
                                                 .read = plan.natural};
        plan.last_radix >>= radix_bits;
    }
    return plan;
}

template <std::uint32_t Threads>
Result<void> launch(const Stream& stream, const Pass& pass, const Signals& in, const Signals& out, Fusion fusion,
                    const Chirp& chirp) {
    using Table = Slice<const Complex>;
    const TilePlan plan = plan_tile(pass, Threads);
    const Groups<Threads> groups{detail::divide_up(pass.lines, 1U << plan.seating.line_bits)};
    switch (fusion) {
        case Fusion::none:
            return stream.launch(groups, kernel<power_of_two<Threads, Fusion::none>>, pass, plan, in, out);
        case Fusion::real_forward:
            return stream.launch(groups, kernel<power_of_two<Threads, Fusion::real_forward>>, pass, plan, in, out);
        case Fusion::real_inverse:
            return stream.launch(groups, kernel<power_of_two<Threads, Fusion::real_inverse>>, pass, plan, in, out);
        case Fusion::convolution:
            return stream.launch(groups, kernel<power_of_two<Threads, Fusion::convolution, Table, Table>>, pass, plan,
                                 in, out, chirp.signal, chirp.spectrum);
    }
    std::unreachable();
}

}  // namespace

Result<void> run_power_of_two(const Context& context, const Pass& pass, const Signals& in, const Signals& out,
                              Fusion fusion, const Chirp& chirp) {
    const Tuning& tuning = context.tuning;
    const std::uint32_t wanted = pass.length * (pass.in.is_row() ? 1 : tuning.wanted_columns);
    switch (std::clamp(wanted, tuning.smallest_tile, tuning.largest_tile) / points_per_thread) {
        case 128: return launch<128>(context.stream, pass, in, out, fusion, chirp);
        case 256: return launch<256>(context.stream, pass, in, out, fusion, chirp);
        case 512: return launch<512>(context.stream, pass, in, out, fusion, chirp);
        default: return launch<1024>(context.stream, pass, in, out, fusion, chirp);
    }
}

}  // namespace lanewise::algo::fourier
