// Runs batches through a two-layer network. Each upload is on its way while the kernels before it run.

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <span>
#include <vector>

namespace lw = lanewise;
using Floats = std::vector<float>;
using LazyFloats = lw::Operation<lw::BufferSlice<float>>;

constexpr std::uint32_t width = 512;
constexpr std::uint32_t batch_count = 8;

/// Element `i` of relu(input · weights), where both have rows of `width`.
template <class View>
float neuron(std::uint32_t i, View input, View weights) {
    float sum = 0;
    for (std::uint32_t k = 0; k < width; ++k) sum += input[i / width * width + k] * weights[k * width + i % width];
    return std::max(sum, 0.F);
}

void dense(lw::Index i, lw::Slice<const float> input, lw::Slice<const float> weights, lw::Disjoint<float> output) {
    output[i] = neuron(i, input, weights);
}

LazyFloats layer(const lw::Device& device, std::size_t size, const LazyFloats& input, const LazyFloats& weights) {
    const LazyFloats output = lw::lazy::alloc<float>(device, size);
    return lw::lazy::launch(device, size, lw::kernel<dense>, input, weights, output).then(output);
}

Floats layer_on_host(std::span<const float> row, std::span<const float> weights) {
    Floats output(width);
    for (std::uint32_t i = 0; i < width; ++i) output[i] = neuron(i, row, weights);
    return output;
}

Floats random_floats(std::size_t count, float bound, std::uint32_t seed) {
    std::minstd_rand random(seed);
    std::uniform_real_distribution<float> distribution(-bound, bound);
    Floats values(count);
    for (float& value : values) value = distribution(random);
    return values;
}

lw::Result<bool> run_network() {
    const lw::Device device = LW_TRY(lw::Device::open());
    const std::size_t rows = device.info().is_software ? 8 : 8192;
    const std::size_t size = rows * width;
    const Floats first = random_floats(std::size_t{width} * width, 0.1F, 1);
    const Floats second = random_floats(std::size_t{width} * width, 0.1F, 2);
    const Floats inputs = random_floats(batch_count * size, 1.F, 3);

    // Nothing runs yet. Every batch uses the two uploads of weights, and each of those will run once.
    const LazyFloats first_weights = lw::lazy::upload(device, std::span(first));
    const LazyFloats second_weights = lw::lazy::upload(device, std::span(second));
    std::vector<LazyFloats> batches;
    for (std::size_t batch = 0; batch < batch_count; ++batch) {
        const LazyFloats input = lw::lazy::upload(device, std::span(inputs).subspan(batch * size, size));
        batches.push_back(layer(device, size, layer(device, size, input, first_weights), second_weights));
    }
    const std::vector<lw::BufferSlice<float>> outputs = LW_TRY(lw::when_all(std::move(batches)).wait());

    // The host is far slower, so it checks 8 rows of each batch.
    bool agrees = true;
    for (std::size_t batch = 0; batch < batch_count; ++batch) {
        const Floats output = LW_TRY(outputs[batch].read());
        for (std::size_t start = 0; start < size; start += size / 8) {
            const auto row = std::span(inputs).subspan(batch * size + start, width);
            agrees &= std::ranges::equal(
                layer_on_host(layer_on_host(row, first), second), std::span(output).subspan(start, width),
                [](float expected, float found) { return std::abs(expected - found) < 1e-4F; });
        }
    }
    std::printf("%u batches of %zu rows on %s %s the host\n", batch_count, rows, device.info().name.c_str(),
                agrees ? "agree with" : "DIFFER from");
    return agrees;
}

int main() {
    const lw::Result<bool> agrees = run_network();
    if (!agrees) std::fprintf(stderr, "%s\n", agrees.error().message().c_str());
    return agrees.value_or(false) ? 0 : 1;
}
