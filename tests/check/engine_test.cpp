// Every kernel of the language-model engine, in each of its schedules, at small sizes.

#include "check/report.hpp"
#include "llm/engine/activations.hpp"
#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/kernels/projection.hpp"
#include "llm/engine/model.hpp"
#include "llm/engine/weights/packer.hpp"

namespace lanewise::test {
namespace {

using llm::Schedule;

constexpr std::array every_schedule{Schedule::cpu, Schedule::cuda, Schedule::webgpu};

/// Few multiprocessors, so that a group has several tiles.
llm::Launcher launcher_on_check(Schedule schedule) { return {checker().stream(), schedule, 3}; }

void check_generation(const llm::Checkpoint& checkpoint, double tolerance) {
    const Words prompt{7, 21};
    const Doubles want = reference_logits(checkpoint, prompt);
    for (const Schedule schedule : every_schedule) {
        CAPTURE(schedule);
        llm::Model model = must(llm::Model::load(checker(), checkpoint, {4, schedule}));
        must(model.append(prompt));
        CHECK(relative_error(must(model.logits()), want) < tolerance);
        must(model.generate(1, {.temperature = schedule == Schedule::cpu ? 0.F : 1.F}, [](Word) { return true; }));
        CHECK(model.tokens().size() == 3);
    }
}

}  // namespace

TEST_CASE("a model of each weight type is clean under check", "[check]") {
    const ElementType type = GENERATE(from_range(every_weight_type));
    CAPTURE(formats::layout_of(type).name);
    const Word width = std::max(64U, formats::layout_of(type).block_values);
    check_generation(must(llm::random_checkpoint({"small", 1, width, width, 2, 1, 37, 4, type, type}, 1)),
                     rounds_input(type) ? 3e-2 : 1e-3);
}

TEST_CASE("a model with odd sizes, layer norms, biases and learned positions is clean under check", "[check]") {
    llm::Checkpoint checkpoint =
        must(llm::random_checkpoint({"odd", 1, 30, 77, 3, 3, 37, 4, ElementType::f32, ElementType::f32}, 3));
    checkpoint.config.norm = llm::Norm::layer;
    checkpoint.config.activation = llm::Activation::gelu_tanh;
    checkpoint.config.rope_frequencies.clear();
    checkpoint.position_embedding = random_tensor(checkpoint.storage, ElementType::bf16, 4, 30);
    llm::LayerWeights& layer = checkpoint.layers.front();
    layer.gate.reset();
    for (llm::Affine* affine : {&layer.attention_norm, &layer.query, &layer.down}) {
        affine->bias = random_tensor(checkpoint.storage, ElementType::f16, 1, 30);
    }
    check_generation(checkpoint, 1e-5);
}

TEST_CASE("projections of long rows are clean under check", "[check]") {
    const ElementType type = GENERATE(from_range(every_weight_type));
    // The second is beyond what a GPU group stages in shared memory.
    const Word least_columns = GENERATE(1025U, 29'000U);
    const Word columns = llm::round_up(least_columns, formats::layout_of(type).block_values);
    const Word rows = columns < 2000 ? 120 : 14;
    const Device device = checker();
    std::vector<std::shared_ptr<const void>> storage;
    const llm::Tensor weights = random_tensor(storage, type, rows, columns);
    const auto matrix = llm::rows_of(weights, std::nullopt);
    llm::Arena arena(device.info().max_buffer_bytes);
    llm::Packer packer(device.stream(), arena, device.info().max_view_bytes);
    must(packer.add_linear(matrix));
    must(arena.allocate(device));

    const auto input = normal_values(columns, 1);
    const EncodedActivations encoded = encode_activations(input);
    const Doubles want = multiply(weights, rounds_input(type) ? encoded.rounded : widened(input));
    llm::Projection projection{.matrix = must(packer.add_linear(matrix)).matrix,
                               .input = must(device.upload(encoded.memory)),
                               .epilogue = llm::Epilogue::store,
                               .progress = must(device.upload(std::vector{llm::Progress{}}))};
    for (const Schedule schedule : every_schedule) {
        CAPTURE(formats::layout_of(type).name, columns, schedule);
        llm::Launcher launcher = launcher_on_check(schedule);
        projection.output = must(device.alloc<float>(rows));
        must(project(launcher, projection));
        CHECK(relative_error(must(projection.output.read()), want) < 5e-6);
    }
}

TEST_CASE("attention over short and long contexts is clean under check", "[check]") {
    const llm::HeadLayout layout{.heads = 2,
                                 .kv_heads = 1,
                                 .size = GENERATE(8U, 80U, 256U),
                                 .context = 301,
                                 .half_cache = GENERATE(false, true)};
    const Word position = GENERATE(2U, 300U);
    const Device device = checker();
    const auto values = normal_values(layout.cache_elements(), 2);
    const std::vector<half> halves(values.begin(), values.end());
    std::vector<float> cache(layout.cache_floats());
    std::memcpy(cache.data(), layout.half_cache ? static_cast<const void*>(halves.data()) : values.data(),
                cache.size() * sizeof(float));
    llm::Attention attention{layout, must(device.upload(normal_values(layout.heads * layout.stride(), 1))),
                             must(device.upload(cache)), must(device.upload(std::vector{llm::Progress{position}}))};
    const auto attend_as = [&](Schedule schedule, bool is_long) {
        llm::Launcher launcher = launcher_on_check(schedule);
        attention.is_long = is_long;
        attention.shares = must(device.alloc<float>(layout.heads * llm::attention_splits * share_floats(layout)));
        attention.output = activation_buffer(device, layout.heads * layout.size);
        must(attend(launcher, attention));
        const std::vector<float> memory = must(attention.output.read());
        return std::vector(memory.begin() + llm::ActivationLayout::of_buffer(memory.size()).values(), memory.end());
    };
    CAPTURE(layout.size, layout.half_cache, position);
    const Doubles want = widened(attend_as(Schedule::cpu, false));
    CHECK(relative_error(attend_as(Schedule::cuda, false), want) < 2e-5);
    CHECK(relative_error(attend_as(Schedule::cuda, true), want) < 2e-5);
}

}  // namespace lanewise::test
