#include "llm/engine/kernels/attention.hpp"

#include "llm/engine/activations.hpp"

namespace lanewise::test {
namespace {

/// The cache's elements as stored, with zeros where a head is padded and large values beyond `position`.
std::vector<float> random_cache(const llm::HeadLayout& layout, std::uint32_t position) {
    std::vector<float> cache = normal_values(layout.cache_elements(), position);
    for (std::size_t i = 0; i < cache.size(); ++i) {
        if (i / layout.stride() % layout.context > position) cache[i] = 1000;
        if (i % layout.stride() >= layout.size) cache[i] = 0;
        if (layout.half_cache) cache[i] = half(cache[i]);
    }
    return cache;
}

Buffer<float> upload_cache(const Device& device, const llm::HeadLayout& layout, const std::vector<float>& cache) {
    if (!layout.half_cache) return must(device.upload(cache));
    const std::vector<half> halves(cache.begin(), cache.end());
    std::vector<float> words(halves.size() / 2);
    std::memcpy(words.data(), static_cast<const void*>(halves.data()), words.size() * sizeof(float));
    return must(device.upload(words));
}

Doubles reference_attention(const llm::HeadLayout& layout, std::uint32_t position, std::span<const float> queries,
                            std::span<const float> cache) {
    const auto vectors_of = [&](std::uint32_t kv_head) {
        std::vector<Doubles> vectors;
        for (std::uint32_t at = 0; at <= position; ++at) {
            vectors.push_back(widened(cache.subspan((kv_head * layout.context + at) * layout.stride(), layout.size)));
        }
        return vectors;
    };
    Doubles joined;
    for (std::uint32_t head = 0; head < layout.heads; ++head) {
        const std::uint32_t kv_head = head * layout.kv_heads / layout.heads;
        joined.append_range(attend_head(widened(queries.subspan(head * layout.stride(), layout.size)),
                                        vectors_of(kv_head), vectors_of(layout.kv_heads + kv_head)));
    }
    return joined;
}

void check(const Device& device, llm::HeadLayout layout, std::uint32_t position, float query_deviation = 2) {
    CAPTURE(layout.heads, layout.kv_heads, layout.size, layout.half_cache, position);
    layout.context = position + 3;
    const auto queries = normal_values(layout.heads * layout.stride(), 1, query_deviation);
    const auto cache = random_cache(layout, position);
    const Doubles want = reference_attention(layout, position, queries, cache);

    llm::Attention attention{layout, must(device.upload(queries)), upload_cache(device, layout, cache),
                             must(device.upload(std::vector{llm::Progress{position}}))};
    for (const llm::Schedule schedule : schedules_of(device)) {
        for (const bool is_long : {false, true}) {
            CAPTURE(schedule, is_long);
            llm::Launcher launcher = launcher_for(device, schedule);
            attention.is_long = is_long;
            attention.shares = must(device.alloc<float>(layout.heads * llm::attention_splits * share_floats(layout)));
            attention.output = activation_buffer(device, want.size());
            must(attend(launcher, attention));
            check_activations(attention.output, want, 1e-5);
        }
    }
}

}  // namespace

TEST_CASE("attention matches double precision for heads of any size", "[engine]") {
    const Device device = GENERATE(every_device());
    const std::uint32_t size = GENERATE(2, 8, 48, 64, 80, 100, 128, 256);
    const bool half_cache = GENERATE(false, true);
    for (const std::uint32_t position : {0, 1, 31, 32, 63, 64, 127, 128, 129, 255, 256, 700}) {
        check(device, {.heads = 6, .kv_heads = 2, .size = size, .half_cache = half_cache}, position);
    }
}

TEST_CASE("attention matches double precision at the shapes of Llama 2 7B and TinyLlama", "[engine]") {
    const Device device = GENERATE(every_device());
    const std::uint32_t position = GENERATE(100, 4096);
    check(device, {.heads = 32, .kv_heads = 32, .size = 128, .half_cache = true}, position);
    check(device, {.heads = 32, .kv_heads = 4, .size = 64, .half_cache = true}, position);
}

TEST_CASE("attention scores may exceed the range of f16", "[engine]") {
    const Device device = GENERATE(every_device());
    check(device, {.heads = 4, .kv_heads = 2, .size = 64, .half_cache = true}, 300, 1e5);
}

}  // namespace lanewise::test
