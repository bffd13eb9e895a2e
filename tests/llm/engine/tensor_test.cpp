// Batches on tensor cores. They round their factors to f16, which sets the bounds here.

#include "llm/engine/activations.hpp"
#include "llm/engine/attention_cases.hpp"
#include "llm/engine/kernels/tensor/attention.hpp"
#include "llm/engine/kernels/tensor/division.hpp"
#include "llm/engine/kernels/tensor/narrowing.hpp"
#include "llm/engine/kernels/tensor/product.hpp"

#include <numeric>
#include <set>

namespace lanewise::test {
namespace {

using namespace llm::tensor;

constexpr double tensor_tolerance = 8e-4;

Device hopper() {
    for (const DeviceInfo& info : Device::list()) {
        if (info.compute_capability == 90) return must(Device::open(info.name));
    }
    SKIP("there is no Hopper GPU");
    std::unreachable();
}

/// Every word is NaN until it is written.
HalfBatch poisoned_batch(const Device& device, std::uint32_t count, std::uint32_t width) {
    return {count, must(device.upload(std::vector(HalfLayout::words(count, width), ~0U))),
            must(device.upload(std::vector<float>(count, NAN)))};
}

/// Each vector, with the columns that pad it.
std::vector<std::vector<float>> vectors_of(const HalfBatch& batch) {
    const std::vector<std::uint32_t> words = must(batch.words.read());
    const std::vector<float> factors = must(batch.factors.read());
    std::vector vectors(batch.count, std::vector<float>(2 * words.size() / batch.count));
    for (std::uint32_t vector = 0; vector < batch.count; ++vector) {
        for (std::uint32_t column = 0; column < vectors[vector].size(); ++column) {
            const std::uint32_t word = words[HalfLayout{batch.count}.word_of(vector, column)];
            vectors[vector][column] = factors[vector] * half::from_bits(word >> column % 2 * 16);
        }
    }
    return vectors;
}

void check_product(const Device& device, ElementType type, std::uint32_t count, std::uint32_t rows, std::uint32_t least,
                   std::uint32_t multiprocessors) {
    const std::uint32_t columns = llm::round_up(least, formats::layout_of(type).block_values);
    CAPTURE(formats::layout_of(type).name, count, rows, columns, multiprocessors);
    std::vector<std::shared_ptr<const void>> storage;
    const llm::Tensor weights = random_tensor(storage, type, rows, columns);
    const std::optional bias = random_tensor(storage, ElementType::f32, 1, rows);
    const llm::Linear linear =
        packed_on(device, [&](llm::Packer& packer) { return packer.add_linear(llm::rows_of(weights, bias)); });
    const std::vector<float> inputs = normal_values(std::size_t{count} * columns, count);
    const Doubles offsets = decoded_row(*bias);
    Doubles want;
    for (std::size_t vector = 0; vector < count; ++vector) {
        for (const double sum : multiply(weights, widened(std::span(inputs).subspan(vector * columns, columns))))
            want.push_back(sum + offsets[want.size() % rows]);
    }

    llm::Launcher launcher = llm::Launcher::for_device(device);
    launcher.compute_units = std::min(launcher.compute_units, multiprocessors);
    Product product{.matrix = linear.matrix,
                    .input = poisoned_batch(device, count, columns),
                    .bias = linear.bias,
                    .stride = rows,
                    .progress = must(device.alloc<llm::Progress>(1)),
                    .exchange = must(Exchange::create(device, count))};
    must(narrow(launcher, FloatVectors::plain(must(device.upload(inputs)), columns), false, product.input));
    const auto run = [&] {
        product.output = must(device.upload(std::vector<float>(want.size(), NAN)));
        must(multiply(launcher, product));
        return must(product.output.read());
    };
    const std::vector<float> first = run();
    CHECK(relative_error(first, want) < tensor_tolerance);
    const bool repeats = run() == first;
    CHECK(repeats);
}

}  // namespace

TEST_CASE("the shares of a product cover each step once, and a block has few enough parts", "[engine]") {
    std::mt19937 random(1);
    for (int trial = 0; trial < 2000; ++trial) {
        const std::uint32_t most = 1 + random() % 140;
        const auto division = Division::of(1 + random() % (trial % 2 == 0 ? 8 : 600), 1 + random() % 150, most);
        CAPTURE(division.blocks, division.block_steps, division.shares, most);
        REQUIRE(division.shares <= most);
        REQUIRE(division.first_step(division.shares) == division.blocks * division.block_steps);
        bool holds = true;
        for (std::uint32_t share = 0; share < division.shares; ++share) {
            holds &= division.share_of(division.first_step(share)) == share &&
                     division.share_of(division.first_step(share + 1) - 1) == share;
        }
        for (std::uint32_t first = 0; first < division.blocks * division.block_steps; first += division.block_steps)
            holds &= division.share_of(first + division.block_steps - 1) - division.share_of(first) < 32;
        REQUIRE(holds);
    }
}

TEST_CASE("each pair of columns of a batch in f16 has a word of its own", "[engine]") {
    std::set<std::uint32_t> words;
    for (std::uint32_t vector = 0; vector < 11; ++vector) {
        for (std::uint32_t column = 0; column < 384; column += 2) words.insert(HalfLayout{11}.word_of(vector, column));
    }
    CHECK(words.size() == HalfLayout::words(11, 384));
    CHECK(*words.rbegin() == words.size() - 1);
}

TEST_CASE("a product on tensor cores matches double precision, and repeats, for each weight type", "[engine]") {
    const Device device = hopper();
    const ElementType type = GENERATE(from_range(every_weight_type));
    if (type == ElementType::f32) return;
    check_product(device, type, 2, 51, 4, 132);
    check_product(device, type, 37, 300, 2100, 132);
    check_product(device, type, 131, 70, 700, 132);
}

TEST_CASE("a product on tensor cores is right however its work is divided", "[engine]") {
    check_product(hopper(), ElementType::q4_0, GENERATE(9, 70), 1290, 2048, GENERATE(1, 4, 5, 11, 17, 132));
}

TEST_CASE("narrowing keeps the digits of vectors of any size", "[engine]") {
    const Device device = hopper();
    llm::Launcher launcher = llm::Launcher::for_device(device);
    const std::uint32_t width = GENERATE(4, 300, 20'000, 56 * 1024);
    const std::vector deviations{1.F, 1e-12F, 1e12F};
    std::vector<float> inputs;
    for (const float deviation : deviations) inputs.append_range(normal_values(width, 1, deviation));
    const HalfBatch batch = poisoned_batch(device, deviations.size(), width);
    must(narrow(launcher, FloatVectors::plain(must(device.upload(inputs)), width), false, batch));
    for (std::size_t first = 0; const std::vector<float>& got : vectors_of(batch)) {
        Doubles want = widened(std::span(inputs).subspan(std::exchange(first, first + width), width));
        want.resize(got.size());
        CHECK(relative_error(got, want) < tensor_tolerance);
    }
}

TEST_CASE("attention on tensor cores matches double precision", "[engine]") {
    const Device device = hopper();
    llm::Launcher launcher = llm::Launcher::for_device(device);
    const auto [cap, window] = GENERATE(std::pair(0.F, 0U), std::pair(4.F, 45U));
    const AttentionCase test{.layout = {.heads = 6,
                                        .kv_heads = 2,
                                        .size = GENERATE(2U, 48U, 64U, 100U, 128U, 256U),
                                        .format = GENERATE(llm::CacheFormat::f16, llm::CacheFormat::q8)},
                             .positions = {0, 63, 700, 20, 150},
                             .run_lengths = {1, 1, 1, 21, 13},
                             .cap = cap,
                             .window = window};
    CAPTURE(test.layout.size, test.layout.format, window);
    auto [attention, want] = prepare_attention(device, test);
    std::vector<TokenRun> runs;
    runs.reserve(test.run_lengths.size());
    for (const std::uint32_t length : test.run_lengths)
        runs.push_back({runs.empty() ? 0 : runs.back().first + runs.back().count, length});
    const std::uint32_t width = test.layout.heads * test.layout.size;
    const HalfBatch batch = poisoned_batch(device, attention.count, width);

    must(attend(launcher, attention, must(device.upload(runs)), 3, batch));
    check_attended(attention.output, want, 2 * tensor_tolerance);
    must(attend(launcher, attention, must(device.upload(runs)), 1, batch));
    for (std::size_t token = 0; const std::vector<float>& got : vectors_of(batch)) {
        want[token].resize(got.size());
        CHECK(relative_error(got, want[token++]) < 2 * tensor_tolerance);
    }
}

}  // namespace lanewise::test
