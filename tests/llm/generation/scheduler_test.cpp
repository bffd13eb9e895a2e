#include "llm/generation/scheduler.hpp"

#include "llm/checkpoint/random_model.hpp"
#include "llm/engine/single_text.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"
#include "support/shared_data.hpp"

#include <random>

namespace lanewise::llm {
namespace {

using namespace test;
using Tokens = std::vector<Token>;

constexpr std::uint32_t small_vocabulary = 301, small_context = 200;

Checkpoint small_checkpoint(formats::ElementType type = formats::ElementType::f32) {
    return must(random_checkpoint({"small", 2, 64, 96, 4, 2, small_vocabulary, small_context, type, type}, 1));
}

/// A scheduler that the test steps itself.
struct Rig {
    Lexicon lexicon;
    Scheduler scheduler;

    Rig(const Device& device, const Checkpoint& checkpoint, const EngineOptions& options)
        : lexicon(must(open_tokenizer(shared_path("data/llm/tok512.bin"))), checkpoint.config),
          scheduler(must(Engine::load(device, checkpoint, options))) {}

    std::shared_ptr<detail::Channel> add(Tokens prompt, GenerationOptions options) {
        options.ignores_end_token = true;
        std::unique_ptr<Job> job =
            must(Job::create({std::move(prompt), std::move(options)}, lexicon, scheduler.capacity().context));
        std::shared_ptr<detail::Channel> channel = job->channel();
        scheduler.add(std::move(job));
        return channel;
    }

    void finish() {
        while (!scheduler.is_idle()) scheduler.step(false).get();
    }
};

Tokens drain(detail::Channel& channel) {
    Tokens tokens;
    while (const auto piece = must(channel.next())) {
        if (piece->token) tokens.push_back(*piece->token);
    }
    return tokens;
}

Tokens random_tokens(std::mt19937& random, std::size_t count) {
    Tokens tokens(count);
    for (Token& token : tokens) token = random() % small_vocabulary;
    return tokens;
}

TEST_CASE("texts that share a small cache continue as they would alone", "[generation]") {
    const Device device = GENERATE(every_device());
    const Checkpoint checkpoint = small_checkpoint();
    Rig rig(device, checkpoint,
            {.context = small_context, .texts = 5, .cache_positions = 10 * page_cells, .batch = 40});
    auto alone = must(SingleText::load(device, checkpoint, {small_context}));

    std::mt19937 random(3);
    const std::vector<Tokens> beginnings{random_tokens(random, 100), random_tokens(random, 100)};
    std::vector<std::pair<std::shared_ptr<detail::Channel>, Tokens>> texts;
    for (std::uint32_t index = 0; index < 24; ++index) {
        Tokens prompt = beginnings[random() % 2];
        prompt.resize(random() % 100);
        prompt.append_range(random_tokens(random, 1 + random() % 30));
        const std::uint32_t count = 1 + random() % 70;
        const auto temperature = static_cast<float>(index % 2);
        alone.truncate(0);
        must(alone.append(prompt));
        must(alone.generate(count, temperature, index));
        // A top-k that keeps every token has the host draw what the device would.
        const Sampling sampling{
            .temperature = temperature, .top_k = index % 4 == 1 ? small_vocabulary : 0, .seed = index};
        texts.emplace_back(rig.add(prompt, {sampling, count}), Tokens(std::from_range, alone.tokens().last(count)));
        const auto leaver = rig.add(beginnings[0], {});
        for (std::uint32_t steps = random() % 6; steps > 0; --steps) rig.scheduler.step(true).get();
        leaver->cancel();
    }
    rig.finish();

    std::uint32_t reused = 0;
    for (const auto& [channel, want] : texts) {
        CHECK(drain(*channel) == want);
        reused += channel->usage().reused_tokens;
    }
    CHECK(reused > 0);
    CHECK(rig.scheduler.activity().preemptions > 0);
    CHECK(rig.scheduler.activity().held_pages == 0);
}

TEST_CASE("texts that arrive together compute their shared beginning once, and then share each pass", "[generation]") {
    Rig rig(must(Device::open("cpu")), small_checkpoint(), {.context = small_context, .texts = 8, .batch = 64});
    std::mt19937 random(4);
    Tokens prompt = random_tokens(random, 4 * page_cells + 1);
    std::vector<std::shared_ptr<detail::Channel>> channels;
    for (prompt.back() = 0; prompt.back() < 8; ++prompt.back()) channels.push_back(rig.add(prompt, {.max_tokens = 10}));
    rig.finish();
    CHECK(rig.scheduler.activity().passes == 2 + 10);
    for (const auto& channel : channels)
        CHECK(channel->usage().reused_tokens == (channel == channels[0] ? 0 : 4 * page_cells));
}

TEST_CASE("weights that are not finite end their text with an error", "[generation]") {
    const Device device = GENERATE(every_device());
    Checkpoint checkpoint = small_checkpoint(GENERATE(formats::ElementType::f32, formats::ElementType::q4_0));
    Tensor& up = checkpoint.layers[0].feed_forwards[0].up.weight;
    std::vector<std::byte> damaged(up.bytes.begin(), up.bytes.end());
    std::ranges::fill_n(damaged.begin(), 4, std::byte{0xFF});
    up.bytes = damaged;
    Rig rig(device, checkpoint, {8});
    const auto channel = rig.add({7, 38}, {});
    rig.finish();
    CHECK(error_of(channel->next()).message().contains("not finite"));
}

}  // namespace
}  // namespace lanewise::llm
