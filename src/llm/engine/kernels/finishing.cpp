#include "llm/engine/kernels/finishing.hpp"

#include "llm/engine/kernels/cache_format.hpp"
#include "llm/engine/kernels/finishing_cpu.hpp"
#include "llm/engine/kernels/group_reduce.hpp"
#include "llm/engine/kernels/nonlinear.hpp"
#include "llm/engine/kernels/own_element.hpp"

#include <array>
#include <functional>
#include <limits>

namespace lanewise::llm {
namespace {

constexpr std::uint32_t head_threads = 32;
constexpr std::uint32_t route_threads = 128;

/// A group takes one head of one token.
void place_head(Group<head_threads> group, std::uint32_t groups, HeadLayout layout, float epsilon,
                Slice<const float> products, Slice<const float> gains, Slice<const float> rope,
                Slice<const Progress> progress, Slice<float> queries, Slice<float> cache) {
    if (is_spare(group, groups)) return;
    const std::uint32_t thread = group.local_id();
    const std::uint32_t token = group.id() / (layout.heads + 2 * layout.kv_heads);
    const std::uint32_t head = group.id() % (layout.heads + 2 * layout.kv_heads);
    const bool is_query = head < layout.heads;
    const bool is_value = head >= layout.heads + layout.kv_heads;
    const Progress now = progress[token];
    const bool has_norm = !gains.empty() && !is_value;
    const bool turns = !rope.empty() && !is_value;
    // All of a thread's loads are in flight at once, since their latency is all that this takes.
    const auto load_pairs = [&](Slice<const float> from, std::uint32_t first, bool exists, Float2 otherwise) {
        std::array<Float2, max_head_size / 2 / head_threads> pairs;
        LW_UNROLL
        for (std::uint32_t i = 0, element = 2 * thread; i < pairs.size(); ++i, element += 2 * head_threads) {
            pairs[i] = otherwise;
            if (exists && element < layout.size)
                pairs[i] = {from.unchecked()[first + element], from.unchecked()[first + element + 1]};
        }
        return pairs;
    };
    const auto own_gains = load_pairs(gains, is_query ? 0 : layout.size, has_norm, {1, 1});
    const auto angles = load_pairs(rope, now.position * layout.size, turns, {1, 0});
    wait_for_previous_launch();

    const auto pairs = load_pairs(products, group.id() * layout.size, true, {});
    float factor = 1;
    if (has_norm) {
        float squares = 0;
        LW_UNROLL
        for (const Float2 pair : pairs) squares += pair[0] * pair[0] + pair[1] * pair[1];
        factor =
            fast_inverse_root(group_reduce(group, squares, std::plus{}) / static_cast<float>(layout.size) + epsilon);
    }
    const auto values = group.shared<float, max_head_size>().unchecked();
    LW_UNROLL
    for (std::uint32_t i = 0, element = 2 * thread; i < pairs.size(); ++i, element += 2 * head_threads) {
        const float even = pairs[i][0] * factor * own_gains[i][0];
        const float odd = pairs[i][1] * factor * own_gains[i][1];
        values[element] = even * angles[i][0] - odd * angles[i][1];
        values[element + 1] = even * angles[i][1] + odd * angles[i][0];
    }
    group.barrier();

    const std::uint32_t words = is_query ? layout.size : layout.vector_floats();
    const auto query = queries.slice((token * layout.heads + (is_query ? head : 0)) * layout.stride(), layout.size);
    const auto cell =
        cache.slice(layout.cache_offset(is_query ? 0 : head - layout.heads, now.cell), layout.vector_floats());
    for (std::uint32_t word = thread; word < words && is_query; word += head_threads)
        query.unchecked()[word] = values[word];
    for (std::uint32_t word = thread; word < words && !is_query; word += head_threads)
        cell.unchecked()[word] = cache_word(layout, values.data(), word);
}

void apply_activation(Group<OwnElement::threads> group, Epilogue function, std::uint32_t width,
                      Slice<const float> products, Slice<float> output) {
    allow_next_launch();
    const auto own = OwnElement::of(group, width);
    wait_for_previous_launch();
    float value = 0;
    if (own.exists() && function == Epilogue::gelu) {
        value = gelu(products[own.index()]);
    } else if (own.exists()) {
        const float gate = products[2 * own.index()];
        value = (function == Epilogue::swiglu ? silu(gate) : gelu(gate)) * products[2 * own.index() + 1];
    }
    own.publish(group, output, value);
}

/// A group takes one vector.
void apply_activation_on_cpu(Group<1> group, Epilogue function, std::uint32_t width, Slice<const float> products,
                             Slice<float> output) {
    target::only<target::Feature::cpu>();
    const std::uint32_t each = function == Epilogue::gelu ? 1 : 2;
    const auto own = products.slice(group.id() * each * width, each * width).unchecked();
    const Unchecked<float> out = activations_of(output, width, group.id());
    for (std::uint32_t first = 0; first < width; first += block_values) {
        cpu::activate_block(function, &own[each * first], width - first, out, first / block_values);
    }
}

/// A group takes one token. An expert's route is its rank, so nothing is sorted.
void choose_experts(Group<route_threads> group, std::uint32_t experts, std::uint32_t active, bool normalises,
                    Slice<const float> all_scores, Slice<Route> all_routes) {
    allow_next_launch();
    wait_for_previous_launch();
    const auto scores = all_scores.slice(group.id() * experts, experts).unchecked();
    const auto routes = all_routes.slice(group.id() * active, active);
    // A score that is not finite makes every weight NaN below. Here it only needs a place in the order.
    const auto key = [&](std::uint32_t expert) { return std::isfinite(scores[expert]) ? scores[expert] : 0.F; };
    float top = std::numeric_limits<float>::lowest();
    for (std::uint32_t expert = 0; expert < experts; ++expert) top = std::max(top, key(expert));

    const auto chosen = group.shared<Route, max_active_experts>();
    float total = 0;
    for (std::uint32_t expert = group.local_id(); expert < experts; expert += route_threads) {
        const float own = key(expert);
        std::uint32_t rank = 0;
        for (std::uint32_t other = 0; other < experts; ++other)
            rank += key(other) > own || (key(other) == own && other < expert);
        const float weight = fast_exp2((own - top) * std::numbers::log2e_v<float>);
        if (rank < active) chosen[rank] = {expert, weight};
        total += (rank < active || !normalises ? weight : 0) + scores[expert] * 0;
    }
    total = group_reduce(group, total, std::plus{});
    if (const std::uint32_t rank = group.local_id(); rank < active)
        routes[rank] = {chosen[rank].expert, chosen[rank].weight / total};
}

/// A logit that is not finite stays so, to be reported.
void cap_logit(Index i, float cap, Disjoint<float> logits) {
    allow_next_launch();
    wait_for_previous_launch();
    if (std::isfinite(logits[i])) logits[i] = soft_cap(logits[i], cap);
}

}  // namespace

Result<void> place_heads(Launcher& launcher, const HeadPlacement& placement) {
    const HeadLayout& layout = placement.layout;
    const std::uint32_t groups = placement.count * (layout.heads + 2 * layout.kv_heads);
    return launcher.stream.launch(
        launcher.seated(Groups<head_threads>{groups}, placement.count), kernel<place_head>, groups, layout,
        placement.epsilon, placement.products, LW_TRY(or_empty(placement.gains, placement.products)),
        LW_TRY(or_empty(placement.rope, placement.products)), placement.progress, placement.queries, placement.cache);
}

Result<void> activate(Launcher& launcher, Epilogue function, std::uint32_t count, std::uint32_t width,
                      const BufferSlice<float>& products, const BufferSlice<float>& output) {
    if (launcher.schedule == Schedule::cpu) {
        return launcher.stream.launch(Groups<1>{count}, kernel<apply_activation_on_cpu>, function, width, products,
                                      output);
    }
    return launcher.stream.launch(OwnElement::grid(count, width), kernel<apply_activation>, function, width, products,
                                  output);
}

Result<void> route(Launcher& launcher, const Routing& routing) {
    return launcher.stream.launch(Groups<route_threads>{routing.count}, kernel<choose_experts>, routing.experts,
                                  routing.active, routing.normalises, routing.scores, routing.routes);
}

Result<void> cap_logits(Launcher& launcher, const BufferSlice<float>& logits, float cap) {
    return launcher.stream.launch(logits.size(), kernel<cap_logit>, cap, logits);
}

}  // namespace lanewise::llm
