#include "runtime/async/random_graph.hpp"

#include "support/outcome.hpp"

#include <catch2/catch_message.hpp>

#include <algorithm>
#include <numeric>
#include <optional>
#include <random>
#include <span>

namespace lanewise::test {
namespace {

constexpr std::size_t words_per_buffer = 96;

Words random_words(std::mt19937& random, std::size_t count) {
    Words words(count);
    std::ranges::generate(words, std::ref(random));
    return words;
}

void apply(const GraphKernel& kernel, std::span<std::uint32_t> words, std::uint32_t value) {
    for (std::uint32_t& word : words) word = word * kernel.factor + value;
}

struct Step {
    Operation<> operation;
    std::vector<std::size_t> after;
    std::function<void()> on_host;
    bool is_read = false;
    bool evaluated = false;
};

/// In the documented order: depth first, from left to right, each step once.
void evaluate(std::vector<Step>& steps, std::size_t index) {
    if (std::exchange(steps[index].evaluated, true)) return;
    for (const std::size_t earlier : steps[index].after) evaluate(steps, earlier);
    steps[index].on_host();
}

}  // namespace

void check_graph_with_hazards(const std::vector<Device>& devices, const GraphKernel& kernel, std::uint32_t seed) {
    CAPTURE(seed);
    constexpr std::size_t buffer_count = 4;
    constexpr std::size_t step_count = 60;
    std::mt19937 random(seed);
    const auto device_of = [&](std::size_t buffer) { return devices[buffer % devices.size()]; };
    std::vector<Buffer<std::uint32_t>> buffers;
    std::vector<Words> mirrors;
    for (std::size_t buffer = 0; buffer < buffer_count; ++buffer) {
        mirrors.emplace_back(words_per_buffer);
        buffers.push_back(must(device_of(buffer).alloc<std::uint32_t>(words_per_buffer)));
    }

    std::vector<Step> steps(step_count);
    std::vector<Words> found(step_count);
    std::vector<Words> expected(step_count);
    for (std::size_t index = 0; index < step_count; ++index) {
        Step& step = steps[index];
        const std::size_t count = random() % 40 + 1;
        const std::size_t target = random() % buffer_count;
        const std::size_t offset = random() % (words_per_buffer - count + 1);
        const auto range = must(buffers[target].slice(offset, count));
        const auto mirror = std::span(mirrors[target]).subspan(offset, count);
        const auto kind = random() % 6;
        if (kind < 2) {
            const auto value = static_cast<std::uint32_t>(random());
            step.operation = kernel.launch(device_of(target), lazy::value(range), value);
            step.on_host = [&kernel, mirror, value] { apply(kernel, mirror, value); };
        } else if (kind < 4) {
            const std::size_t source = (target + 1 + random() % (buffer_count - 1)) % buffer_count;
            const std::size_t start = random() % (words_per_buffer - count + 1);
            step.operation = lazy::copy(range, buffers[source].slice(start, count));
            step.on_host = [mirror, from = &mirrors[source][start]] {
                std::copy_n(from, mirror.size(), mirror.begin());
            };
        } else if (kind == 4) {
            const Words words = random_words(random, count);
            step.operation = lazy::copy(range, lazy::upload(device_of(random()), words));
            step.on_host = [mirror, words] { std::ranges::copy(words, mirror.begin()); };
        } else {
            step.operation = lazy::read(range).then([&found, index](const Words& words) { found[index] = words; });
            step.on_host = [&expected, index, mirror] { expected[index].assign(mirror.begin(), mirror.end()); };
            step.is_read = true;
        }
        std::vector<Operation<>> before;
        for (auto edges = index > 0 ? random() % 3 : 0; edges > 0; --edges) {
            // What follows a read takes its turn later than a serial evaluation would give it.
            if (const std::size_t earlier = random() % index; !steps[earlier].is_read) {
                step.after.push_back(earlier);
                before.push_back(steps[earlier].operation);
            }
        }
        step.operation = when_all(before).then(step.operation);
    }

    std::vector<std::size_t> order(step_count);
    std::ranges::iota(order, 0);
    std::ranges::shuffle(order, random);
    std::vector<Operation<>> all;
    for (const std::size_t index : order) {
        all.push_back(steps[index].operation);
        evaluate(steps, index);
    }
    must(when_all(all).wait());
    CHECK(found == expected);
    for (std::size_t buffer = 0; buffer < buffer_count; ++buffer)
        CHECK(must(buffers[buffer].read()) == mirrors[buffer]);
}

void check_dataflow_graph(const std::vector<Device>& devices, const GraphKernel& kernel, std::uint32_t seed) {
    CAPTURE(seed);
    constexpr std::size_t node_count = 50;
    constexpr std::size_t half = words_per_buffer / 2;
    std::mt19937 random(seed);
    const auto part = [](const LazyWords& whole, std::size_t offset, std::size_t count) {
        return whole.then(
            [=](const BufferSlice<std::uint32_t>& words) { return lazy::value(words.slice(offset, count)); });
    };

    std::vector<LazyWords> nodes;
    std::vector<std::optional<Words>> expected;  // Empty for a node that is to fail.
    std::vector<int> calls(node_count);
    std::vector<int> expected_calls(node_count);
    for (std::size_t index = 0; index < node_count; ++index) {
        const Device& device = devices[random() % devices.size()];
        const auto kind = index < 3 ? 0 : random() % 24;
        const std::size_t left = index > 0 ? random() % index : 0;
        const std::size_t right = index > 0 ? random() % index : 0;
        std::optional<Words> words;
        if (kind < 4) {
            words = random_words(random, words_per_buffer);
            nodes.push_back(lazy::upload(device, *words));
        } else if (kind < 8) {
            const auto reverse = [&calls, index](Words read) {
                ++calls[index];
                std::ranges::reverse(read);
                return read;
            };
            nodes.push_back(lazy::upload(device, lazy::read(nodes[left]).then(reverse)));
            words = expected[left];
            if (words) std::ranges::reverse(*words);
            expected_calls[index] = words ? 1 : 0;
        } else if (kind == 8) {
            nodes.push_back(part(nodes[left], 1, words_per_buffer));
        } else {
            // The last word is never written, so it shows whether reused memory is zero.
            const auto value = static_cast<std::uint32_t>(random());
            const LazyWords output = lazy::alloc<std::uint32_t>(device, words_per_buffer);
            nodes.push_back(when_all(lazy::copy(part(output, 0, half), part(nodes[left], half, half)),
                                     lazy::copy(part(output, half, half - 1), part(nodes[right], 0, half - 1)))
                                .then(kernel.launch(device, output, value))
                                .then(output));
            if (expected[left] && expected[right]) {
                words = Words(words_per_buffer);
                std::copy_n(&(*expected[left])[half], half, words->begin());
                std::copy_n(expected[right]->begin(), half - 1, &(*words)[half]);
                apply(kernel, *words, value);
            }
        }
        expected.push_back(words);
    }

    std::vector<LazyWords> shuffled = nodes;
    std::ranges::shuffle(shuffled, random);
    const bool none_fails = std::ranges::all_of(expected, &std::optional<Words>::has_value);
    CHECK(when_all(shuffled).wait().has_value() == none_fails);
    CHECK(calls == expected_calls);
    std::vector<std::optional<Words>> found;
    for (const LazyWords& node : nodes) {
        const Result<Words> words = lazy::read(node).wait();
        found.push_back(words ? std::optional(*words) : std::nullopt);
    }
    CHECK((found == expected));
    CHECK(calls == expected_calls);
}

}  // namespace lanewise::test
