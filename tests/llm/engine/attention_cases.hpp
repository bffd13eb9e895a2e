#pragma once
// Attention over a random cache, against double precision.

#include "llm/engine/activations.hpp"
#include "llm/engine/kernels/attention.hpp"

#include <numeric>

namespace lanewise::test {

inline constexpr std::array every_cache_format{llm::CacheFormat::f32, llm::CacheFormat::f16, llm::CacheFormat::q8};

struct AttentionCase {
    llm::HeadLayout layout;
    std::vector<std::uint32_t> positions;  ///< Of one token each, in a text of its own.
    float cap = 0;
    std::uint32_t window = 0;
    float query_deviation = 2;
};

/// Writes a random vector in the cache's format, with zeros where the head is padded, and returns what it stands for.
inline Doubles store_random_vector(const llm::HeadLayout& layout, std::mt19937& random, float* to) {
    std::fill_n(to, layout.vector_floats(), 0.F);
    Doubles values(layout.size);
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto level = static_cast<std::int8_t>(random());
        const float scale = static_cast<float>(2 + i / llm::cache_block_values % 2) / 128;
        const half rounded(level * scale * 0.7F);
        values[i] = layout.format == llm::CacheFormat::q8 ? level * scale : float{rounded};
        if (layout.format == llm::CacheFormat::f32) to[i] = rounded;
        if (layout.format == llm::CacheFormat::f16) std::memcpy(reinterpret_cast<char*>(to) + 2 * i, &rounded, 2);
        if (layout.format != llm::CacheFormat::q8) continue;
        std::memcpy(reinterpret_cast<char*>(to) + i, &level, 1);
        to[layout.stride() / 4 + i / llm::cache_block_values] = scale;
    }
    return values;
}

/// The texts' pages are shuffled together, and every cell that a token must not see holds NaN.
inline void check_attention(const Device& device, std::span<const llm::Launcher> launchers, AttentionCase test) {
    llm::HeadLayout& layout = test.layout;
    CAPTURE(layout.heads, layout.kv_heads, layout.size, layout.format, test.positions, test.cap, test.window);
    const auto count = static_cast<std::uint32_t>(test.positions.size());
    const std::uint32_t text_pages = std::ranges::max(test.positions) / llm::page_cells + 1;
    std::mt19937 random(test.positions.front());
    std::vector<std::uint32_t> pages(std::size_t{count} * text_pages);
    std::iota(pages.begin(), pages.end(), 0);
    std::ranges::shuffle(pages, random);
    layout.cells = pages.size() * llm::page_cells;

    const llm::Scoring scoring{1 / std::sqrt(static_cast<float>(layout.size)), test.cap, test.window};
    const auto queries = normal_values(std::size_t{count} * layout.heads * layout.stride(), 1, test.query_deviation);
    std::vector<float> cache(layout.cache_floats(), std::bit_cast<float>(~0U));
    std::vector<llm::Progress> progress;
    std::vector<Doubles> want;
    for (const std::uint32_t position : test.positions) {
        const auto token = static_cast<std::uint32_t>(want.size());
        const auto cell_of = [&](std::uint32_t at) {
            return pages[token * text_pages + at / llm::page_cells] * llm::page_cells + at % llm::page_cells;
        };
        progress.push_back({.position = position, .cell = cell_of(position), .pages = token * text_pages});
        std::vector<std::vector<Doubles>> seen(2UL * layout.kv_heads);
        for (std::uint32_t head = 0; head < seen.size(); ++head) {
            for (std::uint32_t at = 0; at <= position; ++at) {
                if (test.window == 0 || position - at < test.window)
                    seen[head].push_back(
                        store_random_vector(layout, random, &cache[layout.cache_offset(head, cell_of(at))]));
            }
        }
        Doubles& joined = want.emplace_back();
        for (std::uint32_t head = 0; head < layout.heads; ++head) {
            const std::uint32_t kv_head = head * layout.kv_heads / layout.heads;
            const auto query =
                std::span(queries).subspan((std::size_t{token} * layout.heads + head) * layout.stride(), layout.size);
            joined.append_range(
                attend_head(widened(query), seen[kv_head], seen[layout.kv_heads + kv_head], scoring.scale, test.cap));
        }
    }

    llm::Attention attention{layout,
                             scoring,
                             count,
                             must(device.upload(queries)),
                             must(device.upload(cache)),
                             must(device.upload(pages)),
                             must(device.upload(progress))};
    attention.is_alone = count == 1;
    const std::size_t floats = llm::ActivationLayout::for_values(layout.heads * layout.size).floats();
    for (llm::Launcher launcher : launchers) {
        for (const bool is_long : {false, true}) {
            CAPTURE(launcher.schedule, is_long);
            attention.is_long = is_long;
            attention.shares = must(
                device.alloc<float>(std::size_t{count} * layout.heads * llm::attention_splits * share_floats(layout)));
            attention.output = must(device.alloc<float>(count * floats));
            must(attend(launcher, attention));
            for (std::size_t token = 0; token < count; ++token)
                check_activations(must(attention.output.slice(token * floats, floats)), want[token], 1e-5);
        }
    }
}

}  // namespace lanewise::test
