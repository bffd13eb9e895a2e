// It passes with any number of ranks; tests/cli/ranks_test.py starts it with several.

#include <lanewise/dist.hpp>

#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <catch2/catch_template_test_macros.hpp>

namespace lanewise::test {
namespace {

template <class T>
void check_collectives(const dist::Communicator& ranks) {
    const Stream stream = must(ranks.device().create_stream());
    const std::uint32_t size = ranks.size();
    const std::size_t share = GENERATE(0, 1, 10'007);
    const auto made = [](std::size_t count, auto value) {
        std::vector<T> values(count);
        for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(value(i));
        return values;
    };
    const auto own = [&](std::size_t count) {
        return must(stream.upload(made(count, [&](auto i) { return i + 10 * ranks.rank(); })));
    };
    const auto sum_at = [&](std::size_t i) { return i * size + 5 * size * (size - 1); };

    const auto sums = own(share), least = own(share), most = own(share), sent = own(share), part = own(share);
    const auto gathered = own(share * size);
    const dist::Finish finish = must(ranks.start_all_reduce(stream, sums));
    must(ranks.all_reduce(stream, least, dist::Reduction::min));
    must(finish());
    must(ranks.all_reduce(stream, most, dist::Reduction::max));
    must(ranks.broadcast(stream, sent, size - 1));
    must(ranks.all_gather(stream, own(share), gathered));
    must(ranks.reduce_scatter(stream, own(share * size), part));
    must(stream.wait());
    CHECK(must(sums.read()) == made(share, sum_at));
    CHECK(must(least.read()) == made(share, [](auto i) { return i; }));
    CHECK(must(most.read()) == made(share, [&](auto i) { return i + 10 * (size - 1); }));
    CHECK(must(sent.read()) == must(most.read()));
    CHECK(must(gathered.read()) == made(share * size, [&](auto i) { return i % share + i / share * 10; }));
    CHECK(must(part.read()) == made(share, [&](auto i) { return sum_at(ranks.rank() * share + i); }));

    CHECK(error_of(ranks.all_gather(stream, own(3), own(2)))
              .message()
              .starts_with("all_gather: in has 3 elements and out 2"));
    CHECK(error_of(ranks.reduce_scatter(stream, own(2), own(3)))
              .message()
              .starts_with("reduce_scatter: in has 2 elements and out 3"));
    CHECK_FALSE(ranks.broadcast(stream, sent, size));
}

TEMPLATE_TEST_CASE("each collective gives what its definition says", "[dist]", float, double, std::int32_t,
                   std::uint64_t) {
    const Device device = GENERATE(every_device());
    check_collectives<TestType>(must(dist::Communicator::open(device.info().name)));
}

TEMPLATE_TEST_CASE("the same holds over NCCL", "[nccl]", float, double, std::int32_t, std::uint64_t) {
    static const Result<dist::Communicator> ranks = dist::Communicator::open("cuda", dist::Transport::nccl);
    if (!ranks && ranks.error().kind() == ErrorKind::not_found) SKIP("it needs an NVIDIA GPU and NCCL");
    check_collectives<TestType>(must(ranks));
}

}  // namespace
}  // namespace lanewise::test
