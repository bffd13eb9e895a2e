#pragma once
// Attention over a random cache, against double precision.

#include "llm/engine/activations.hpp"
#include "llm/engine/kernels/attention.hpp"

#include <numeric>

namespace lanewise::test {

inline constexpr std::array every_cache_format{llm::CacheFormat::f32, llm::CacheFormat::f16, llm::CacheFormat::q8};

struct AttentionCase {
    llm::HeadLayout layout;
    std::vector<std::uint32_t> positions;    ///< The last of each text.
    std::vector<std::uint32_t> run_lengths;  ///< How many tokens of each text the pass has. Empty is one each.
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

struct PreparedAttention {
    llm::Attention attention;
    std::vector<Doubles> want;  ///< Each token's heads.
};

/// The texts' pages are shuffled together, and every cell that no token may see holds NaN.
inline PreparedAttention prepare_attention(const Device& device, AttentionCase test) {
    llm::HeadLayout& layout = test.layout;
    test.run_lengths.resize(test.positions.size(), 1);
    const std::uint32_t count = std::reduce(test.run_lengths.begin(), test.run_lengths.end());
    const std::uint32_t text_pages = std::ranges::max(test.positions) / llm::page_cells + 1;
    std::mt19937 random(test.positions.front());
    std::vector<std::uint32_t> pages(test.positions.size() * text_pages);
    std::iota(pages.begin(), pages.end(), 0);
    std::ranges::shuffle(pages, random);
    layout.cells = pages.size() * llm::page_cells;

    const llm::Scoring scoring{1 / std::sqrt(static_cast<float>(layout.size)), test.cap, test.window};
    const auto queries = normal_values(std::size_t{count} * layout.heads * layout.stride(), 1, test.query_deviation);
    std::vector<float> cache(layout.cache_floats(), std::bit_cast<float>(~0U));
    std::vector<llm::Progress> progress;
    std::vector<Doubles> want;
    for (std::uint32_t text = 0; text < test.positions.size(); ++text) {
        const auto cell_of = [&](std::uint32_t at) {
            return pages[text * text_pages + at / llm::page_cells] * llm::page_cells + at % llm::page_cells;
        };
        const std::uint32_t first = test.positions[text] + 1 - test.run_lengths[text];
        std::vector<std::vector<Doubles>> seen(2UL * layout.kv_heads);
        for (std::uint32_t at = 0; at <= test.positions[text]; ++at) {
            if (test.window != 0 && at + test.window <= first) continue;
            for (std::uint32_t head = 0; head < seen.size(); ++head) {
                seen[head].push_back(
                    store_random_vector(layout, random, &cache[layout.cache_offset(head, cell_of(at))]));
                if (test.window != 0 && seen[head].size() > test.window) seen[head].erase(seen[head].begin());
            }
            if (at < first) continue;
            const auto own = std::span(queries).subspan(want.size() * layout.heads * layout.stride());
            progress.push_back({.position = at, .cell = cell_of(at), .pages = text * text_pages});
            Doubles& joined = want.emplace_back();
            for (std::size_t head = 0; head < layout.heads; ++head) {
                const std::size_t kv_head = head * layout.kv_heads / layout.heads;
                joined.append_range(attend_head(widened(own.subspan(head * layout.stride(), layout.size)),
                                                seen[kv_head], seen[layout.kv_heads + kv_head], scoring.scale,
                                                test.cap));
            }
        }
    }

    const std::size_t shares = std::size_t{count} * layout.heads * llm::attention_splits * share_floats(layout);
    const std::size_t floats = llm::ActivationLayout::for_values(layout.heads * layout.size).floats();
    return {{.layout = layout,
             .scoring = scoring,
             .count = count,
             .queries = must(device.upload(queries)),
             .cache = must(device.upload(cache)),
             .pages = must(device.upload(pages)),
             .progress = must(device.upload(progress)),
             .shares = must(device.alloc<float>(shares)),
             .output = must(device.alloc<float>(count * floats)),
             .is_alone = count == 1},
            want};
}

inline void check_attended(const BufferSlice<float>& output, const std::vector<Doubles>& want, double tolerance) {
    const std::size_t floats = output.size() / want.size();
    for (std::size_t token = 0; token < want.size(); ++token)
        check_activations(must(output.slice(token * floats, floats)), want[token], tolerance);
}

inline void check_attention(const Device& device, std::span<const llm::Launcher> launchers, const AttentionCase& test) {
    const llm::HeadLayout& layout = test.layout;
    CAPTURE(layout.heads, layout.kv_heads, layout.size, layout.format, test.positions, test.cap, test.window);
    auto [attention, want] = prepare_attention(device, test);
    for (llm::Launcher launcher : launchers) {
        for (const bool is_long : {false, true}) {
            CAPTURE(launcher.schedule, is_long);
            attention.is_long = is_long;
            attention.shares = must(device.alloc<float>(attention.shares.size()));
            attention.output = must(device.alloc<float>(attention.output.size()));
            must(attend(launcher, attention));
            check_attended(attention.output, want, 1e-5);
        }
    }
}

}  // namespace lanewise::test
