// Launches each probe. abi_test.py compiles this file for other platforms.

#include "probes.hpp"
#include "request.hpp"

#include <lanewise/global.hpp>

#include <bit>

/// Stands in for the runtime's, whose result is of another standard library. The stream is really a Request.
lanewise::Result<void> lanewise::detail::submit(StreamState& stream, const Launch& launch) {
    auto& request = reinterpret_cast<Request&>(stream);
    request.submit(&request, &launch);
    return {};
}

namespace {

using namespace lanewise;

struct Words {
    using value_type = std::uint32_t;
    detail::Region region;
    friend detail::Region region_of(const Words& words) { return words.region; }
};

Constant<std::uint32_t> last_thread{group_size - 1};

/// Each thread works for the one opposite, and hands the result over in shared memory.
template <class Function>
struct Mirrored {
    Function function;

    void operator()(Group<group_size> group, Slice<const std::uint32_t> in, Slice<std::uint32_t> out) const {
        const auto results = group.shared<std::uint32_t, group_size>();
        const std::uint32_t first = group.id() * group_size;
        const std::uint32_t opposite = *last_thread - group.local_id();
        results[opposite] = std::bit_cast<std::uint32_t>(function(in[first + opposite]));
        group.barrier();
        out[first + group.local_id()] = results[group.local_id()];
    }
};

}  // namespace

void launch_probe(Request* request) {
    auto& stream = reinterpret_cast<detail::StreamState&>(*request);
    std::uint32_t position = 0;
    probes::for_each_probe([&](const char* /*name*/, probes::Outcome /*outcome*/, auto function) {
        if (position++ != request->probe) return;
        const Words in{request->input};
        const Words out{request->output};
        if constexpr (std::is_empty_v<decltype(function)>) {
            const auto each = [function](Index i, Slice<const std::uint32_t> x, Disjoint<std::uint32_t> y) {
                y[i] = std::bit_cast<std::uint32_t>(function(x[i]));
            };
            std::ignore = detail::launch(stream, input_count, each, in, out);
        } else {
            std::ignore =
                detail::launch(stream, Groups<group_size>{input_count / group_size}, Mirrored{function}, in, out);
        }
    });
}
