// The kernels of the Python tests.

#include <lanewise/lanewise.hpp>

using namespace lanewise;

struct Line {
    float slope;
    std::int32_t offset;
};

namespace shapes {

void transpose(Point<2> point, Line line, std::uint8_t extra, View<const float, 2> in, Disjoint<float> out) {
    out[point] = line.slope * in[point[1], point[0]] + static_cast<float>(line.offset + extra);
}

}  // namespace shapes

template <class In, class Out>
void convert(Index i, Slice<const In> in, Disjoint<Out> out) {
    out[i] = static_cast<Out>(in[i] + 1);
}

template <std::uint32_t Threads>
void reverse(Group<Threads> group, Slice<Vec<float, 2>> pairs) {
    const auto held = group.template dynamic_shared<Vec<float, 2>>();
    held[group.local_id()] = pairs[group.global_id()];
    group.barrier();
    pairs[group.global_id()] = held[Threads - 1 - group.local_id()];
}

/// Adds 1, after as much other work as it is asked for.
void add_slowly(Index i, std::uint32_t rounds, Slice<float> values) {
    std::uint32_t noise = i;
    for (std::uint32_t round = 0; round < rounds; ++round) noise = (noise ^ noise >> 7 ^ round) * 2654435761U;
    values[i] += rounds != 0 && noise == 12345 ? 2 : 1;
}
