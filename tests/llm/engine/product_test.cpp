#include "llm/engine/kernels/product.hpp"

#include "llm/engine/activations.hpp"
#include "llm/engine/kernels/projection.hpp"
#include "support/shared_data.hpp"
#include "support/temporary_folder.hpp"

#include <numeric>

namespace lanewise::test {
namespace {

constexpr double product_tolerance = 5e-6;

/// Vectors whose 8-bit form is exact, so that a kernel may read either form.
struct Batch {
    std::vector<Doubles> vectors;
    std::vector<float> memory;

    Batch(std::uint32_t count, std::uint32_t columns) {
        for (std::uint32_t index = 0; index < count; ++index) {
            const Doubles& rounded = vectors.emplace_back(encode_activations(normal_values(columns, index, 3)).rounded);
            memory.append_range(encode_activations({rounded.begin(), rounded.end()}).memory);
        }
    }
};

std::vector<float> product_on(const Device& device, llm::Product product, const Batch& batch, std::uint32_t rows) {
    llm::Launcher launcher = llm::Launcher::for_device(device);
    product.input = must(device.upload(batch.memory));
    product.output = must(device.upload(std::vector<float>(std::size_t{product.count} * rows, NAN)));
    product.stride = rows;
    if (product.routes.size() == 0) product.routes = must(device.alloc<llm::Route>(1));
    must(llm::multiply(launcher, product));
    return must(product.output.read());
}

}  // namespace

TEST_CASE("a batch's product matches double precision for each weight type", "[engine]") {
    const Device device = GENERATE(every_device());
    const ElementType type = GENERATE(from_range(every_weight_type));
    for (const auto [count, rows, least] :
         {std::array{2U, 50U, 3U}, std::array{9U, 14U, 1100U}, std::array{103U, 70U, 300U}}) {
        const std::uint32_t columns = llm::round_up(least, formats::layout_of(type).block_values);
        CAPTURE(formats::layout_of(type).name, count, rows, columns);
        std::vector<std::shared_ptr<const void>> storage;
        const llm::Tensor weights = random_tensor(storage, type, rows, columns);
        const std::optional bias = random_tensor(storage, ElementType::f32, 1, rows);
        const llm::Linear linear =
            packed_on(device, [&](llm::Packer& packer) { return packer.add_linear(llm::rows_of(weights, bias)); });
        const Batch batch(count, columns);
        const Doubles offsets = decoded_row(*bias);
        Doubles want;
        for (const Doubles& x : batch.vectors) {
            const double root = std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / columns + 0.5);
            for (const double product : multiply(weights, x))
                want.push_back(product / root + offsets[want.size() % rows]);
        }
        CHECK(
            relative_error(
                product_on(device, {.matrix = linear.matrix, .count = count, .rms_epsilon = 0.5F, .bias = linear.bias},
                           batch, rows),
                want) < product_tolerance);
    }
}

TEST_CASE("each vector meets its own expert", "[engine]") {
    const Device device = GENERATE(every_device());
    const ElementType type = GENERATE(from_range(main_weight_types));
    constexpr std::uint32_t rows = 40, columns = 512;
    std::vector<std::shared_ptr<const void>> storage;
    std::vector<llm::Tensor> experts(5);
    std::vector<std::vector<llm::SourceRow>> sources;
    sources.reserve(experts.size());
    for (llm::Tensor& expert : experts)
        sources.push_back(llm::rows_of(expert = random_tensor(storage, type, rows, columns)));
    const std::vector<llm::Route> routes{{4}, {0}, {2}, {4}, {1}, {3}};
    const Batch batch(3, columns);
    Doubles want;
    for (std::size_t index = 0; index < routes.size(); ++index)
        want.append_range(multiply(experts[routes[index].expert], batch.vectors[index / 2]));
    const llm::Product product{
        .matrix = packed_on(device, [&](llm::Packer& packer) { return packer.add_experts(sources); }),
        .count = 6,
        .routes = must(device.upload(routes)),
        .outputs_per_input = 2};
    CHECK(relative_error(product_on(device, product, batch, rows), want) < product_tolerance);
}

TEST_CASE("the kernels multiply by the values that ggml decodes its own blocks to", "[engine]") {
    const Device device = GENERATE(every_device());
    for (const ElementType type : every_weight_type) {
        std::string name(formats::layout_of(type).name);
        if (formats::layout_of(type).block_values == 1) continue;
        for (char& letter : name) letter = letter == 'K' ? letter : static_cast<char>(std::tolower(letter));
        CAPTURE(name);
        const std::string blocks = read_file(shared_path("data/llm/quant-blocks") / (name + ".blocks"));
        const std::string values = read_file(shared_path("data/llm/quant-blocks") / (name + ".f32"));
        constexpr std::uint32_t columns = 256, count = 5;
        const auto rows = static_cast<std::uint32_t>(values.size() / sizeof(float) / columns);
        const llm::Tensor weights{name, type, rows, columns, std::as_bytes(std::span(blocks))};
        const llm::Tensor decoded{name, ElementType::f32, rows, columns, std::as_bytes(std::span(values))};
        const llm::Linear linear =
            packed_on(device, [&](llm::Packer& packer) { return packer.add_linear(llm::rows_of(weights)); });

        const Batch batch(count, columns);
        Doubles want;
        for (const Doubles& x : batch.vectors) want.append_range(multiply(decoded, x));
        CHECK(relative_error(product_on(device, {.matrix = linear.matrix, .count = count}, batch, rows), want) <
              product_tolerance);
        for (const llm::Schedule schedule : schedules_of(device)) {
            llm::Launcher launcher = launcher_for(device, schedule);
            const llm::Projection projection{.matrix = linear.matrix,
                                             .input = must(device.upload(Batch(1, columns).memory)),
                                             .output = must(device.alloc<float>(rows)),
                                             .progress = must(device.alloc<llm::Progress>(1))};
            must(project(launcher, projection));
            CHECK(relative_error(must(projection.output.read()), multiply(decoded, batch.vectors[0])) <
                  product_tolerance);
        }
    }
}

}  // namespace lanewise::test
