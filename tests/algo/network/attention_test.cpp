#include <lanewise/algo/attention.hpp>

#include "algo/arrays.hpp"

#include <numeric>

namespace lanewise::test {
namespace {

struct Problem {
    std::size_t batches, heads, shared_heads, queries, keys, size;
    algo::AttentionOptions options = {};
    std::size_t offset = 0;

    [[nodiscard]] bool has_heads_first() const { return options.order == algo::HeadOrder::heads_first; }
    [[nodiscard]] Extent<4> extent(std::size_t count, std::size_t rows) const {
        return has_heads_first() ? Extent{batches, count, rows, size} : Extent{batches, rows, count, size};
    }
    [[nodiscard]] Extent<4> q() const { return extent(heads, queries); }
    [[nodiscard]] Extent<4> k() const { return extent(shared_heads, keys); }
    [[nodiscard]] std::size_t start(Extent<4> array, std::size_t batch, std::size_t head, std::size_t row) const {
        return ((batch * array[1] + (has_heads_first() ? head : row)) * array[2] + (has_heads_first() ? row : head)) *
               size;
    }
};

struct Attended {
    Values out, log_sums, dq, dk, dv;
};

Attended attend_on_host(const Problem& problem, const Values& q, const Values& k, const Values& v, const Values& dout) {
    const double scale = problem.options.scale.value_or(1 / std::sqrt(problem.size));
    const auto dot = [&](const double& a, const double& b) {
        return std::inner_product(&a, &a + problem.size, &b, 0.0);
    };
    const auto add = [&](double& to, double weight, const double& from) {
        for (std::size_t i = 0; i < problem.size; ++i) (&to)[i] += weight * (&from)[i];
    };
    Attended all{Values(q.size()), {}, Values(q.size()), Values(k.size()), Values(k.size())};
    for (std::size_t row = 0; row < q.size() / problem.size; ++row) {
        const std::size_t query = row % problem.queries;
        const std::size_t head = row / problem.queries % problem.heads;
        const std::size_t batch = row / problem.queries / problem.heads;
        const std::size_t own = problem.start(problem.q(), batch, head, query);
        const auto other = [&](std::size_t key) {
            return problem.start(problem.k(), batch, head / (problem.heads / problem.shared_heads), key);
        };
        Values shares(problem.options.is_causal ? problem.keys - problem.queries + query + 1 : problem.keys);
        for (std::size_t key = 0; key < shares.size(); ++key)
            shares[key] = std::exp(scale * dot(q[own], k[other(key)]));
        const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
        all.log_sums.push_back(shares.empty() ? 0 : std::log(total));
        for (std::size_t key = 0; key < shares.size(); ++key) add(all.out[own], shares[key] /= total, v[other(key)]);
        const double mean = dot(dout[own], all.out[own]);
        for (std::size_t key = 0; key < shares.size(); ++key) {
            const double slope = scale * shares[key] * (dot(dout[own], v[other(key)]) - mean);
            add(all.dq[own], slope, k[other(key)]);
            add(all.dk[other(key)], slope, q[own]);
            add(all.dv[other(key)], shares[key], dout[own]);
        }
    }
    return all;
}

template <class T>
void compare(const Device& device, const Problem& problem) {
    const Stream stream = device.stream();
    const Values inputs[] = {draw<T>(problem.q().count(), 1, 3), draw<T>(problem.k().count(), 2, 2),
                             draw<T>(problem.k().count(), 3), draw<T>(problem.q().count(), 4)};
    const Attended expected = attend_on_host(problem, inputs[0], inputs[1], inputs[2], inputs[3]);
    const auto q = put<T>(device, inputs[0], problem.q());
    const auto k = put<T>(device, inputs[1], problem.k(), problem.offset);
    const auto v = put<T>(device, inputs[2], problem.k());
    const auto dout = put<T>(device, inputs[3], problem.q());
    const auto poisoned = [&](Extent<4> extent) {
        return put<T>(device, poison(extent.count()), extent, problem.offset);
    };
    const auto out = poisoned(problem.q()), dq = poisoned(problem.q());
    const auto dk = poisoned(problem.k()), dv = poisoned(problem.k());
    const auto log_sums = put<float>(device, poison(expected.log_sums.size()));
    must(must(stream.record([&]() -> Result<void> {
             LW_TRY(algo::attention(stream, q, k, v, out, log_sums, problem.options));
             return algo::attention_backward(stream, q, k, v, out, log_sums, dout, dq, dk, dv, problem.options);
         })).replay());
    // A 16-bit result has three roundings behind it: the shares or their slopes, `out`, and its own.
    CHECK(worst_error(got(out), expected.out) <= 2 * tolerance<T>);
    CHECK(worst_error(got(log_sums), expected.log_sums, 1) <= tolerance<float>);
    CHECK(worst_error(got(dq), expected.dq, 1) <= 3 * tolerance<T>);
    CHECK(worst_error(got(dk), expected.dk, 1) <= 3 * tolerance<T>);
    CHECK(worst_error(got(dv), expected.dv, 1) <= 3 * tolerance<T>);

    if (is_checker(device)) return;
    const auto again = poisoned(problem.q());
    must(algo::attention(stream, q, k, v, again, {}, problem.options));
    CHECK(got(again) == got(out));
}

TEMPLATE_TEST_CASE("attention and its gradients match their definitions", "[attention]", float, half, bfloat16) {
    const Device device = GENERATE(every_device());
    const algo::AttentionOptions causal{.is_causal = true};
    const algo::AttentionOptions by_position{.is_causal = true, .order = algo::HeadOrder::positions_first};
    const Problem problems[] = {
        {0, 2, 1, 3, 3, 8},
        {1, 2, 1, 0, 3, 8},
        {1, 2, 1, 3, 0, 8},
        {1, 1, 1, 1, 1, 1},
        {2, 2, 1, 7, 11, 37, by_position},
        {1, 1, 1, 5, 3, 16, {.scale = 0.5F}, 1},
        {1, 1, 1, 67, 131, 24, causal},
        // The rest are too large for `check`.
        {1, 1, 1, 127, 127, 64, causal},
        {1, 2, 2, 128, 128, 128, causal},
        {2, 4, 2, 129, 129, 128, by_position},
        {1, 3, 1, 1, 257, 80, causal},
        {1, 1, 1, 257, 63, 128},
        {1, 2, 1, 200, 641, 64, by_position},
        {1, 1, 1, 521, 521, 128, causal},
        {1, 1, 1, 33, 65, 136, causal},
    };
    for (std::size_t i = 0; i < (is_checker(device) ? 7 : std::size(problems)); ++i) {
        CAPTURE(i);
        compare<TestType>(device, problems[i]);
    }
}

TEMPLATE_TEST_CASE("attention reads the filled part of a cache, and bears large scores", "[attention]", float, half) {
    using T = TestType;
    const Device device = GENERATE(every_device());
    const Problem problem{1, 2, 2, 1, 5, 16, {.scale = 4}};
    const Values q = draw<T>(problem.q().count(), 1, 1, 2);
    const Values k = draw<T>(problem.k().count(), 2, 0.1F, 2);
    Values cache = poison(2 * 9 * 16);
    for (std::size_t i = 0; i < k.size(); ++i) cache[i / 80 * 144 + i % 80] = k[i];
    const auto filled = must(put<T>(device, cache, Extent{1, 2, 9, 16}).block({0, 0, 0, 0}, problem.k()));
    const auto out = put<T>(device, poison(q.size()), problem.q());
    must(algo::attention(device.stream(), put<T>(device, q, problem.q()), filled, filled, out, {}, problem.options));
    CHECK(worst_error(got(out), attend_on_host(problem, q, k, k, q).out) <= 2 * tolerance<T>);
}

TEST_CASE("attention refuses bad arguments", "[attention]") {
    const Device device = GENERATE(every_device());
    const auto array = [&](Extent<4> extent) { return put<float>(device, Values(extent.count()), extent); };
    const auto refusal = [&](Extent<4> q, Extent<4> k, algo::AttentionOptions options = {}, std::size_t sums = 0) {
        return std::string(error_of(algo::attention(device.stream(), array(q), array(k), array(k), array(q),
                                                    put<float>(device, Values(sums)), options))
                               .message());
    };
    CHECK(refusal({1, 3, 2, 8}, {1, 2, 2, 8}) ==
          "attention: q is 1x3x2x8 and k is 1x2x2x8, but k must have heads, and q a multiple of their number");
    CHECK(refusal({1, 1, 2, 8}, {1, 1, 2, 4}).contains("sizes must match"));
    CHECK(refusal({1, 1, 1, 257}, {1, 1, 1, 257}).contains("from 1 to 256"));
    CHECK(refusal({1, 1, 3, 8}, {1, 1, 2, 8}, {.is_causal = true}).contains("outnumber"));
    CHECK(refusal({1, 1, 3, 8}, {1, 1, 2, 8}, {.scale = 0}).contains("above 0"));
    CHECK(refusal({1, 1, 3, 8}, {1, 1, 2, 8}, {}, 2).contains("log_sums must have 3"));
    const auto q = array({1, 1, 2, 8});
    CHECK(std::string(error_of(algo::attention(device.stream(), q, q, q, q, {})).message()).contains("overlaps"));
}

TEST_CASE("attention reaches beyond 4 GiB", "[attention][huge]") {
    const Device device = GENERATE(every_device());
    skip_unless_huge_fits(device);
    const Problem last{1, 3, 3, 128, 128, 128, {.is_causal = true}};
    const Values pattern = draw<bfloat16>(last.q().count(), 1);
    const Extent extent{huge_count / pattern.size(), 3, 128, 128};
    const auto x = must(shaped(repeated<bfloat16>(device, pattern, extent.count()), extent));
    const auto zeros = [&] { return must(shaped(must(device.alloc<bfloat16>(extent.count())), extent)); };
    const auto out = zeros(), dq = zeros(), dk = zeros(), dv = zeros();
    const BufferSlice<float> log_sums = must(device.alloc<float>(extent.count() / 128));
    must(algo::attention(device.stream(), x, x, x, out, log_sums, last.options));
    must(algo::attention_backward(device.stream(), x, x, x, out, log_sums, x, dq, dk, dv, last.options));
    const Attended expected = attend_on_host(last, pattern, pattern, pattern, pattern);
    CHECK(worst_error(last_of(out.elements(), pattern.size()), expected.out) <= 2 * tolerance<bfloat16>);
    CHECK(worst_error(last_of(dv.elements(), pattern.size()), expected.dv) <= 3 * tolerance<bfloat16>);
}

}  // namespace
}  // namespace lanewise::test
