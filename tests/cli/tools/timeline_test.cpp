// The profile's log and its arithmetic, on times that are made up.

#include "cli/profile/timeline.hpp"

#include "message/message.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include <bitset>
#include <random>

namespace lanewise::cli {
namespace {

using profile::Kind;
using profile::Record;

std::string log_of(const std::vector<Record>& records) {
    std::string log = profile::heading_for({});
    for (const Record& record : records) profile::append_record(log, record);
    return log;
}

TEST_CASE("the summary gives calls, total, mean, share and bandwidth") {
    const std::string log = log_of({{Kind::copy, 9, 2, 2'000'000, 3'000'000, 25'000'000, "cuda:0", "host to device"},
                                    {Kind::kernel, 9, 1, 0, 500'000, 0, "cuda:0", "blur<3, float>"},
                                    {Kind::kernel, 9, 1, 500'000, 1'000'000, 0, "cuda:0", "blur<3, float>"},
                                    {Kind::kernel, 9, 1, 2'750'000, 4'750'000, 0, "cuda:0", "sum"}});
    CHECK(summarise(Timeline::read(log)) == R"(
    calls       total        mean  share     GB/s  on cuda:0
        1    2.000 ms    2.000 ms  50.0%           sum
        2    1.000 ms    500.0 us  25.0%           blur<3, float>
        1    1.000 ms    1.000 ms  25.0%    25.00  copy host to device
Copies overlapped kernels for 250.0 us, 25% of the time spent copying.
)");
}

TEST_CASE("the overlap is the time in which some copy and some kernel both ran on a device") {
    std::mt19937 random(GENERATE(range(0, 20)));
    std::bitset<400> busy[2];
    std::vector<Record> records{{Kind::kernel, 1, 1, 0, 400'000, 0, "another", ""}};
    for (std::uint32_t stream = 1; stream <= 4; ++stream) {
        for (std::int64_t start = random() % 20, end = 0; start < 350; start = end + random() % 40) {
            const bool is_copy = random() % 2 == 0;
            end = start + 1 + random() % 20;
            for (std::int64_t time = start; time < end; ++time) busy[is_copy].set(time);
            records.push_back({is_copy ? Kind::copy : Kind::kernel, 1, stream, start * 1000, end * 1000, 0, "cpu", ""});
        }
    }
    const std::string log = log_of(records);
    CHECK(summarise(Timeline::read(log)).contains(text("kernels for {}.0 us", (busy[0] & busy[1]).count())));
}

TEST_CASE("a log that is cut anywhere gives its whole records, and damage costs only its own") {
    const Record record{Kind::kernel, 7, 1, 100, 200, 0, "cpu", "a name\nof 2 lines"};
    const std::string one = log_of({record});
    const std::string two = log_of({record, record});
    for (std::size_t length = 0; length <= two.size(); ++length) {
        const Timeline timeline = Timeline::read(std::string_view(two).substr(0, length));
        REQUIRE(timeline.operations.size() == (length == two.size() ? 2 : length >= one.size() ? 1 : 0));
        for (const Record& operation : timeline.operations) CHECK(operation.name == record.name);
    }
    CHECK(Timeline::read(one + "k 7 1 x" + '\0' + "k 7 1 9 8 0 cpu backwards" + '\0' + one).operations.size() == 2);
}

TEST_CASE("a heading of another version is not taken") {
    std::string heading = profile::heading_for({.limit = 12, .whole_replays = true});
    CHECK((profile::read_heading(heading)->limit == 12 && profile::read_heading(heading)->whole_replays));
    CHECK_FALSE(profile::read_heading(heading.replace(heading.find('1'), 1, "2")));
}

}  // namespace
}  // namespace lanewise::cli
