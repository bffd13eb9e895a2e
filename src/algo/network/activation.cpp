#include <lanewise/algo/activation.hpp>
#include <lanewise/kernel.hpp>

#include "algo/network/operands.hpp"
#include "algo/network/pack.hpp"

#include <algorithm>

namespace lanewise::algo {
namespace {

using namespace detail;

template <class Use>
auto with_function(Activation function, Use use) {
    switch (function) {
        case Activation::relu: return use(Relu{});
        case Activation::sigmoid: return use(Sigmoid{});
        case Activation::tanh: return use(Tanh{});
        case Activation::silu: return use(Silu{});
        case Activation::gelu: return use(Gelu{});
        default: return use(GeluTanh{});
    }
}

/// With no `dy`, the function itself.
template <class Elements>
void activate_packs(Index index, Activation function, Slice<const Elements> x, Slice<const Elements> dy,
                    Slice<Elements> out) {
    const Elements input = x.unchecked()[index];
    if (dy.empty()) {
        out.unchecked()[index] =
            with_function(function, [&](auto f) { return Elements::of([&](std::uint32_t i) { return f(input[i]); }); });
    } else {
        const Elements gradient = dy.unchecked()[index];
        out.unchecked()[index] = with_function(function, [&](auto f) {
            return Elements::of([&](std::uint32_t i) { return gradient[i] * f.derivative(input[i]); });
        });
    }
}

template <class T>
Result<void> apply(const Stream& stream, std::string_view operation, Activation function, const BufferSlice<T>& x,
                   const BufferSlice<T>& dy, const BufferSlice<T>& out) {
    if (function > Activation::gelu_tanh) return bad_argument(operation, "the function is none of Activation's values");
    const auto launch = [&]<class Elements>(std::size_t first, std::size_t count) -> Result<void> {
        const auto part = [&](const BufferSlice<T>& whole) -> Result<BufferSlice<Elements>> {
            return LW_TRY(whole.size() == 0 ? x.slice(first, 0) : whole.slice(first, count)).template as<Elements>();
        };
        const BufferSlice<Elements> input = LW_TRY(part(x));
        return stream.launch(input.size(), kernel<activate_packs<Elements>>, function, input, LW_TRY(part(dy)),
                             LW_TRY(part(out)));
    };
    const bool is_aligned = x.is_aligned_to(wide_bytes) && out.is_aligned_to(wide_bytes) &&
                            (dy.size() == 0 || dy.is_aligned_to(wide_bytes));
    constexpr std::size_t most_in_a_launch = std::size_t{1} << 30;
    for (std::size_t first = 0; first < x.size(); first += most_in_a_launch) {
        const std::size_t count = std::min(most_in_a_launch, x.size() - first);
        const std::size_t packed = is_aligned ? count - count % wide<T> : 0;
        if (packed > 0) LW_TRY(launch.template operator()<Pack<T, wide<T>>>(first, packed));
        if (packed < count) LW_TRY(launch.template operator()<Pack<T, 1>>(first + packed, count - packed));
    }
    return {};
}

}  // namespace

template <NetworkFloat T>
Result<void> activate(const Stream& stream, Activation function, const BufferSlice<T>& x, const BufferSlice<T>& y) {
    LW_TRY(check_like("activate", {"y", y}, {{"x", x}}));
    return apply<T>(stream, "activate", function, x, {}, y);
}

template <NetworkFloat T>
Result<void> activate_backward(const Stream& stream, Activation function, const BufferSlice<T>& x,
                               const BufferSlice<T>& dy, const BufferSlice<T>& dx) {
    LW_TRY(check_like("activate_backward", {"dx", dx}, {{"x", x}, {"dy", dy}}));
    return apply(stream, "activate_backward", function, x, dy, dx);
}

#define LW_INSTANTIATE(T)                       \
    template decltype(activate<T>) activate<T>; \
    template decltype(activate_backward<T>) activate_backward<T>;
LW_FOR_NETWORK_FLOATS(LW_INSTANTIATE)

}  // namespace lanewise::algo
