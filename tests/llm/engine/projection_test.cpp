#include "llm/engine/kernels/projection.hpp"

#include "llm/engine/activations.hpp"

#include <numeric>

namespace lanewise::test {
namespace {

using llm::Epilogue;

/// f32 sums of up to 30,000 terms. The reference reads the same rounded input as the kernel, so nothing else differs.
constexpr double projection_tolerance = 5e-6;
constexpr std::uint32_t position = 5;
constexpr std::uint32_t cell = 3;
constexpr std::uint32_t context = 7;

struct Case {
    ElementType type;
    Epilogue epilogue;
    std::uint32_t rows, columns;
    llm::HeadLayout heads;
};

Case heads_case(ElementType type, std::uint32_t columns, std::uint32_t heads, std::uint32_t kv_heads,
                std::uint32_t size, bool half_cache) {
    return {type,
            Epilogue::heads,
            (heads + 2 * kv_heads) * size,
            columns,
            {heads, kv_heads, size, context, half_cache ? llm::CacheFormat::f16 : llm::CacheFormat::f32}};
}

void check_store(const Device& device, llm::Launcher& launcher, llm::Projection projection, const Doubles& product) {
    projection.output = must(device.upload(std::vector<float>(product.size(), NAN)));
    must(project(launcher, projection));
    CHECK(relative_error(must(projection.output.read()), product) < projection_tolerance);
}

void check_residual(const Device& device, llm::Launcher& launcher, llm::Projection projection, Doubles sum) {
    const auto residual = normal_values(sum.size(), 2);
    const auto gains = normal_values(sum.size(), 3);
    projection.state = must(device.upload(residual));
    projection.table = must(device.upload(gains));
    projection.output = activation_buffer(device, sum.size());
    must(project(launcher, projection));
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += residual[i];
    CHECK(relative_error(must(projection.state.read()), sum) < projection_tolerance);
    check_activations(projection.output, sum, projection_tolerance, gains);
}

void check_hidden(const Device& device, llm::Launcher& launcher, llm::Projection projection, const Doubles& product) {
    Doubles hidden;
    for (std::size_t row = 0; row < product.size(); ++row) {
        if (projection.epilogue == Epilogue::gelu) {
            hidden.push_back(gelu(product[row]));
        } else if (row % 2 == 1) {
            hidden.push_back((projection.epilogue == Epilogue::geglu ? gelu : silu)(product[row - 1]) * product[row]);
        }
    }
    projection.output = activation_buffer(device, hidden.size());
    must(project(launcher, projection));
    check_activations(projection.output, hidden, projection_tolerance);
}

void check_heads(const Device& device, llm::Launcher& launcher, llm::Projection projection, const Doubles& product) {
    const llm::HeadLayout& layout = projection.heads;
    const auto table = normal_values(std::size_t{context} * layout.size, 4);
    projection.table = must(device.upload(table));
    projection.output = must(device.alloc<float>(layout.heads * layout.stride()));
    projection.state = must(device.alloc<float>(layout.cache_floats()));
    must(project(launcher, projection));

    Doubles queries(projection.output.size());
    const bool is_half = layout.format == llm::CacheFormat::f16;
    Doubles cache(layout.cache_floats() * (is_half ? 2 : 1));
    for (std::uint32_t row = 0; row < product.size(); row += 2) {
        const std::uint32_t head = row / layout.size;
        const std::uint32_t element = row % layout.size;
        const bool is_value = head >= layout.heads + layout.kv_heads;
        const double cosine = is_value ? 1 : table[position * layout.size + element];
        const double sine = is_value ? 0 : table[position * layout.size + element + 1];
        double* pair = head < layout.heads
                           ? &queries[head * layout.stride() + element]
                           : &cache[((head - layout.heads) * context + cell) * layout.stride() + element];
        pair[0] = product[row] * cosine - product[row + 1] * sine;
        pair[1] = product[row] * sine + product[row + 1] * cosine;
    }
    CHECK(relative_error(must(projection.output.read()), queries) < projection_tolerance);
    std::vector<float> stored = must(projection.state.read());
    if (is_half) {
        std::vector<half> halves(2 * stored.size());
        std::memcpy(static_cast<void*>(halves.data()), stored.data(), stored.size() * sizeof(float));
        stored.assign(halves.begin(), halves.end());
    }
    CHECK(relative_error(stored, cache) < (is_half ? 0x1p-11 : projection_tolerance));
}

void check(const Device& device, const Case& test) {
    CAPTURE(formats::layout_of(test.type).name, test.epilogue, test.rows, test.columns);
    std::vector<std::shared_ptr<const void>> storage;
    const llm::Tensor weights = random_tensor(storage, test.type, test.rows, test.columns);
    const std::optional bias = random_tensor(storage, ElementType::f32, 1, test.rows);
    const llm::Linear linear =
        packed_on(device, [&](llm::Packer& packer) { return packer.add_linear(llm::rows_of(weights, bias)); });

    const auto input = normal_values(test.columns, 1, 3);
    const EncodedActivations encoded = encode_activations(input);
    const auto epsilon = test.epilogue == Epilogue::residual ? std::nullopt : std::optional(0.5F);
    const double mean_square = std::inner_product(input.begin(), input.end(), input.begin(), 0.0) / test.columns;
    Doubles product = multiply(weights, rounds_input(test.type) ? encoded.rounded : widened(input));
    const Doubles offsets = decoded_row(*bias);
    for (std::uint32_t row = 0; row < test.rows; ++row) {
        product[row] = product[row] / (epsilon ? std::sqrt(mean_square + *epsilon) : 1) + offsets[row];
    }

    const llm::Projection projection{
        .matrix = linear.matrix,
        .input = must(device.upload(encoded.memory)),
        .rms_epsilon = epsilon,
        .bias = linear.bias,
        .epilogue = test.epilogue,
        .progress = must(device.upload(std::vector{llm::Progress{.position = position, .cell = cell}})),
        .heads = test.heads};
    for (const llm::Schedule schedule : schedules_of(device)) {
        CAPTURE(schedule);
        llm::Launcher launcher = launcher_for(device, schedule);
        switch (test.epilogue) {
            case Epilogue::store: check_store(device, launcher, projection, product); break;
            case Epilogue::heads: check_heads(device, launcher, projection, product); break;
            case Epilogue::residual: check_residual(device, launcher, projection, product); break;
            case Epilogue::gelu:
            case Epilogue::geglu:
            case Epilogue::swiglu: check_hidden(device, launcher, projection, product); break;
        }
    }
}

}  // namespace

TEST_CASE("projections of awkward sizes match double precision", "[engine]") {
    const Device device = GENERATE(every_device());
    const ElementType type = GENERATE(from_range(main_weight_types));
    const std::uint32_t block = formats::layout_of(type).block_values;
    // The widest input is beyond what a GPU group stages in shared memory.
    for (const std::uint32_t least : {3U, 172U, 1025U, 6100U, 29'000U}) {
        const std::uint32_t columns = llm::round_up(least, block);
        for (const Epilogue epilogue : {Epilogue::store, Epilogue::residual, Epilogue::gelu, Epilogue::swiglu}) {
            for (const std::uint32_t rows : {14U, 50U, 344U}) check(device, {type, epilogue, rows, columns});
        }
        check(device, {type, Epilogue::geglu, 50, columns});
        check(device, heads_case(type, columns, 6, 2, 10, true));
        check(device, heads_case(type, columns, 3, 3, 48, false));
    }
    // More tiles than one round of groups holds, each with fewer pieces than a row has threads.
    check(device, {type, Epilogue::store, 50'257, llm::round_up(64U, block)});
    check(device, {type, Epilogue::swiglu, 40'002, llm::round_up(64U, block)});
}

TEST_CASE("projections of every weight type match double precision", "[engine]") {
    const Device device = GENERATE(every_device());
    const ElementType type = GENERATE(from_range(every_weight_type));
    // Hopper's own kernel takes multiples of 256, with fewer subgroups the wider they are.
    for (const std::uint32_t least : {3U, 768U, 6100U, 14'336U, 29'000U}) {
        check(device, {type, Epilogue::residual, 344, llm::round_up(least, formats::layout_of(type).block_values)});
    }
}

TEST_CASE("projections match double precision at the shapes of Llama 2 7B and TinyLlama", "[engine]") {
    const Device device = GENERATE(every_device());
    const auto [width, hidden, kv_heads] = GENERATE(std::array{4096U, 11'008U, 32U}, std::array{2048U, 5632U, 4U});
    const ElementType type = GENERATE(from_range(main_weight_types));
    check(device, heads_case(type, width, 32, kv_heads, width / 32, true));
    check(device, {type, Epilogue::residual, width, width});
    check(device, {type, Epilogue::swiglu, 2 * hidden, width});
    check(device, {type, Epilogue::residual, width, hidden});
    if (type == ElementType::q6_k) check(device, {type, Epilogue::store, 32'000, width});
}

}  // namespace lanewise::test
