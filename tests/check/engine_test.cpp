// Every kernel of the language-model engine, in each of its schedules, at small sizes.

#include "check/report.hpp"
#include "llm/engine/activations.hpp"
#include "llm/engine/attention_cases.hpp"
#include "llm/engine/kernels/projection.hpp"
#include "llm/engine/single_text.hpp"

namespace lanewise::test {
namespace {

using llm::Schedule;

constexpr std::array every_schedule{Schedule::cpu, Schedule::cuda, Schedule::webgpu};

/// Few multiprocessors, so that a group has several tiles.
/// WebGPU's schedule runs as on an adapter with no subgroups.
llm::Launcher launcher_on_check(Schedule schedule) {
    return {checker().stream(), schedule, 3, true, false, schedule == Schedule::webgpu ? 0U : 32U};
}

void check_generation(const llm::Checkpoint& checkpoint, double tolerance,
                      std::optional<llm::CacheFormat> format = {}) {
    const Words prompt{7, 30, 2, 21};
    const Doubles want = reference_logits(checkpoint, prompt);
    for (const Schedule schedule : every_schedule) {
        CAPTURE(schedule);
        auto model = must(
            llm::SingleText::load(checker(), checkpoint, {.context = 4, .cache_format = format, .schedule = schedule}));
        must(model.append(prompt));
        CHECK(relative_error(must(model.logits()), want) < tolerance);
        must(model.generate(1, schedule == Schedule::cpu ? 0 : 1));
        CHECK(model.tokens().size() == 5);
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
    checkpoint.config.rope.reset();
    checkpoint.position_embedding = random_tensor(checkpoint.storage, ElementType::bf16, 4, 30);
    llm::LayerWeights& layer = checkpoint.layers.front();
    layer.feed_forwards[0].gate.reset();
    for (llm::Affine* affine : {&layer.attention_norm, &layer.query, &layer.feed_forwards[0].down}) {
        affine->bias = random_tensor(checkpoint.storage, ElementType::f16, 1, 30);
    }
    check_generation(checkpoint, 1e-5);
}

TEST_CASE("experts, norms on heads and blocks, caps and an 8-bit cache are clean under check", "[check]") {
    llm::Checkpoint checkpoint =
        must(llm::random_checkpoint({"small", 2, 40, 24, 2, 1, 37, 4, ElementType::f32, ElementType::f32}, 1));
    check_generation(checkpoint, 1e-2, llm::CacheFormat::q8);

    const auto random = [&](Word rows, Word columns) {
        return llm::Affine{random_tensor(checkpoint.storage, ElementType::f32, rows, columns)};
    };
    llm::ModelConfig& config = checkpoint.config;
    config.attention_cap = config.logit_cap = 2;
    const bool has_experts = GENERATE(false, true);
    std::tie(config.experts, config.active_experts) = has_experts ? std::pair(3U, 2U) : std::pair(0U, 0U);
    for (llm::LayerWeights& layer : checkpoint.layers) {
        layer.query_norm = layer.key_norm = random(1, config.head_size);
        if (has_experts) {
            layer.router = random(3, 40);
            while (layer.feed_forwards.size() < 3)
                layer.feed_forwards.push_back({random(24, 40), random(24, 40), random(40, 24)});
        } else {
            layer.post_attention_norm = layer.post_feed_forward_norm = random(1, 40);
        }
    }
    const auto logits_as = [&](Schedule schedule) {
        auto model = must(llm::SingleText::load(checker(), checkpoint, {.context = 4, .schedule = schedule}));
        must(model.append(Words{7, 30, 2, 21}));
        return must(model.logits());
    };
    CHECK(relative_error(logits_as(Schedule::cuda), widened(logits_as(Schedule::cpu))) < 1e-5);
}

TEST_CASE("projections of long rows are clean under check", "[check]") {
    const ElementType type = GENERATE(from_range(main_weight_types));
    // The second is beyond what a GPU group stages in shared memory.
    const Word least_columns = GENERATE(1025U, 29'000U);
    const Word columns = llm::round_up(least_columns, formats::layout_of(type).block_values);
    const Word rows = columns < 2000 ? 120 : 14;
    const Device device = checker();
    std::vector<std::shared_ptr<const void>> storage;
    const llm::Tensor weights = random_tensor(storage, type, rows, columns);
    const llm::Linear linear =
        packed_on(device, [&](llm::Packer& packer) { return packer.add_linear(llm::rows_of(weights)); });

    const auto input = normal_values(columns, 1);
    const EncodedActivations encoded = encode_activations(input);
    const Doubles want = multiply(weights, rounds_input(type) ? encoded.rounded : widened(input));
    llm::Projection projection{.matrix = linear.matrix,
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
    const llm::HeadLayout layout{
        .heads = 2, .kv_heads = 1, .size = GENERATE(8U, 80U, 256U), .format = GENERATE(from_range(every_cache_format))};
    const std::array launchers{launcher_on_check(Schedule::cpu), launcher_on_check(Schedule::cuda)};
    check_attention(checker(), launchers, {.layout = layout, .positions = {2}});
    check_attention(checker(), launchers, {.layout = layout, .positions = {300}});
    check_attention(checker(), launchers, {.layout = layout, .positions = {50, 3}, .cap = 5, .window = 20});
}

}  // namespace lanewise::test
