#include "nn/tensors.hpp"

#include <ranges>

namespace lanewise::test {
namespace {

/// Plain SGD at a rate of 1 moves `p` by minus `slope` in each step, and so shows what a training step saw.
struct Probe {
    explicit Probe(const Tensor& slope, const nn::TrainerOptions& options = {})
        : p(must(slope.graph()).parameter("probe", slope.shape())),
          trainer(must(nn::Trainer::create(backward(-sum(p * slope)), nn::Sgd{1}, options))) {}

    [[nodiscard]] Floats next() const {
        must(p.write(Floats(count_of(p.shape()))));
        must(trainer.run());
        return must(p.read());
    }

    Tensor p;
    nn::Trainer trainer;
};

TEST_CASE("each epoch takes different examples, in a new order that the seed fixes", "[trainer]") {
    const Device device = GENERATE(every_device());
    const auto epochs = [&](std::int64_t count, std::int64_t batch, std::uint64_t seed) {
        const Probe probe(shuffled_indices(nn::Graph(device, seed), count, batch) * 1);
        std::array<Floats, 2> orders;
        for (std::int64_t step = 0; step < count / batch * 2; ++step) {
            std::ranges::copy(probe.next(), std::back_inserter(orders[step / (count / batch)]));
        }
        return orders;
    };
    for (const auto& [count, batch] : {std::pair(1, 1), {64, 16}, {103, 25}, {1025, 1025}}) {
        CAPTURE(count);
        auto orders = epochs(count, batch, 1);
        CHECK(orders == epochs(count, batch, 1));
        if (count > 1)
            CHECK((orders[0] != orders[1] && orders != epochs(count, batch, 2) && !std::ranges::is_sorted(orders[0])));
        for (Floats& order : orders) {
            std::ranges::sort(order);
            CHECK((std::ranges::adjacent_find(order) == order.end() && order.back() < count));
        }
    }
}

TEST_CASE("dropout zeros its share anew each step, and its gradient has the same mask", "[trainer]") {
    const Device device = GENERATE(every_device());
    const std::int64_t count = GENERATE(4000, 4001);
    const nn::Graph graph(device);
    const Tensor p = graph.parameter("p", {count}, nn::Initial::constant(1));
    const nn::Trainer trainer = must(nn::Trainer::create(backward(sum(dropout(p, 0.75F))), nn::Sgd{1}));
    must(trainer.run());
    const Floats first = must(p.read());
    const auto kept = std::ranges::count(first, -3);
    CHECK(kept + std::ranges::count(first, 1) == count);
    CHECK(std::abs(kept - 1000) < 110);
    CHECK(trainer.losses()[0] == static_cast<float>(4 * kept));
    must(trainer.run());
    CHECK(std::abs(std::ranges::count(must(p.read()), -7) - 250) < 65);
}

TEST_CASE("a schedule warms up and decays, and clipping limits the norm", "[trainer]") {
    const Device device = GENERATE(every_device());
    const auto factors = [&](nn::Schedule schedule) {
        const Probe probe(input_of(nn::Graph(device), {1}, {}), {schedule});
        Floats all(8);
        std::ranges::generate(all, [&] { return probe.next()[0]; });
        return all;
    };
    CHECK(factors({.warm_up_steps = 4}) == Floats{0.25, 0.5, 0.75, 1, 1, 1, 1, 1});
    CHECK(difference(factors({nn::Decay::linear, 6, 2, 0.2F}), {0.5, 1, 1, 0.8F, 0.6F, 0.4F, 0.2F, 0.2F}) < 1e-6);
    CHECK(difference(factors({nn::Decay::cosine, 3}), {1, 0.75, 0.25, 0, 0, 0, 0, 0}) < 1e-6);
    const auto clipped = [&](float limit) {
        return Probe(input_of(nn::Graph(device), {3, 4}, {2}), {.max_gradient_norm = limit}).next();
    };
    CHECK(difference(clipped(1), {0.6F, 0.8F}) < 1e-6);
    CHECK(clipped(6) == Floats{3, 4});
}

TEST_CASE("a loss that turns NaN is reported with its step, and spoils no weight", "[trainer]") {
    const nn::Graph graph(GENERATE(every_device()));
    const Tensor p = graph.parameter("p", {}, nn::Initial::constant(2.5F));
    const Tensor loss = p + detach(sqrt(p)) * 0;
    const nn::Trainer trainer = must(nn::Trainer::create(backward(loss), nn::Sgd{1}));
    CHECK(error_of(trainer.run(10)).message().starts_with("at step 4 the loss is nan"));
    CHECK(must(p.read()) == Floats{-0.5});
    must(p.write(Floats{9}));
    must(trainer.run(2));
    CHECK(std::ranges::equal(trainer.losses(), Floats{2.5, 1.5, 0.5, 9, 8}));
}

TEST_CASE("a label out of range stops training", "[trainer]") {
    const nn::Graph graph(GENERATE(every_device()));
    const Tensor logits = graph.parameter("logits", {1, 3});
    const auto trainer =
        must(nn::Trainer::create(backward(cross_entropy(logits, graph.constant(Labels{3}, {1}))), nn::Adam{}));
    CHECK(error_of(trainer.run(3)).message().contains("a label of cross_entropy"));
    CHECK(must(logits.read()) == Floats(3));
}

TEST_CASE("a long run keeps every loss", "[trainer]") {
    const Device device = GENERATE(every_device());
    if (is_checker(device)) SKIP("it is too long for `check`");
    const Tensor p = nn::Graph(device).parameter("p", {});
    const nn::Trainer trainer = must(nn::Trainer::create(backward(-p), nn::Sgd{1}));
    must(trainer.run(1100));
    REQUIRE(trainer.losses().size() == 1100);
    CHECK(std::ranges::equal(trainer.losses(), std::views::iota(0, 1100), {}, std::negate{}));
}

// tests/cli/ranks_test.py also runs it on several ranks.
TEST_CASE("gradients that fill several buckets are averaged and clipped together", "[trainer][ranks]") {
    const Device device = GENERATE(every_device());
    if (is_checker(device)) SKIP("it is too large for `check`");
    constexpr std::int64_t size = 4 << 20;
    const nn::Graph graph(must(dist::Communicator::open(device.info().name)));
    // The indices from 0 to 11 have a mean of 5.5, however they are shared out.
    Tensor loss = mean(shuffled_indices(graph, 12, 12) * 1);
    for (const char* name : {"first", "second", "third"})
        loss = loss * mean(graph.parameter(name, {size}, nn::Initial::constant(1)));
    const float norm = 5.5F * std::sqrt(3.F / size);
    const nn::Trainer trainer =
        must(nn::Trainer::create(backward(loss), nn::Sgd{size}, {.max_gradient_norm = norm / 2}));
    must(trainer.run());
    CHECK(difference({trainer.losses()[0]}, {5.5F}) < 1e-6);
    for (const nn::Parameter& parameter : graph.parameters()) {
        const auto [least, most] = std::ranges::minmax(must(must(parameter.tensor.array()).read()));
        CHECK(difference({least, most}, Floats(2, 1 - 5.5F * (norm / 2) / (norm + 1e-6F))) < 1e-4);
    }
}

TEST_CASE("a trainer refuses bad settings", "[trainer]") {
    const nn::Graph graph(GENERATE(every_device()));
    const nn::Gradients gradients = backward(sum(graph.parameter("p", {2})));
    const auto refused = [](const nn::Gradients& of, const nn::Optimiser& optimiser,
                            const nn::TrainerOptions& options = {}) {
        return error_of(nn::Trainer::create(of, optimiser, options)).message();
    };
    CHECK(refused(gradients, nn::Sgd{-1}).contains("is -1"));
    CHECK(refused(gradients, nn::Adam{.beta2 = 1}).contains("below 1"));
    CHECK(refused(gradients, nn::Adam{}, {{.decay = nn::Decay::cosine}}).contains("more steps than its warm-up"));
    const Tensor input = graph.input({});
    CHECK(refused(backward(input, {input}), nn::Adam{}).contains("is no parameter"));
    CHECK(refused(backward(input), nn::Adam{}).contains("parameters that each have a gradient"));

    const nn::Trainer earlier = must(nn::Trainer::create(gradients, nn::Adam{}));
    must(must(nn::Trainer::create(gradients, nn::Sgd{})).run(2));
    CHECK(error_of(earlier.run()).message().contains("another trainer"));
}

}  // namespace
}  // namespace lanewise::test
