#include "check/report.hpp"
#include "runtime/library_kernels.hpp"

#include <algorithm>

namespace lanewise::test {
namespace {

constexpr char source[] = {
#embed __FILE__
    , 0};

void collide(Index i, Slice<Word> x) {
    x[0] = i;  // <collide>
}

}  // namespace

TEST_CASE("check is opened by name, and is not listed", "[check]") {
    CHECK(checker().info().name == "check");
    CHECK(checker().info().kind == DeviceKind::check);
    CHECK_FALSE(std::ranges::contains(Device::list(), DeviceKind::check, &DeviceInfo::kind));
}

TEST_CASE("an ordinary fault is reported as on other devices, and ahead of the races that it causes", "[check]") {
    const Run alone = run(4, 4, [](Index i, Slice<Word> x) {
        x[i + 1] = 1;  // <bad index>
    });
    expect_report(alone.outcome, source, {"bad index"}, {"an index is out of range", "on check; the kernel ran on"});
    CHECK(alone.words == Words{0, 1, 1, 1});

    const Run with_race = run(4, 4, [](Index i, Slice<Word> x) {
        const Word zero = x[i + 4];  // <cause>
        x[zero] = i;                 // <effect>
    });
    expect_report(with_race.outcome, source, {"cause", "effect"}, {"a race"});
    CHECK(with_race.outcome.error().message().find("out of range") < with_race.outcome.error().message().find("race"));
}

TEST_CASE("a report stays with its stream, comes once, and comes again from each replay", "[check]") {
    const Device device = checker();
    const Stream stream = must(device.create_stream());
    const Buffer<Word> words = must(device.alloc<Word>(1));
    const Recording recording = must(stream.record([&] { return stream.launch(2, kernel<collide>, words); }));
    for (int replay = 0; replay < 1100; ++replay) {
        must(recording.replay());
        must(device.wait());
        expect_report(stream.wait(), source, {"collide"}, {"in kernel ", "collide on check"});
        must(stream.wait());
    }
    must(stream.launch(2, kernel<collide>, words));
    expect_error(words.read(), ErrorKind::kernel_fault, {"a race"});
}

TEST_CASE("a kernel that was built without a check image says how to get one", "[check]") {
    expect_error(double_in_static_library(checker().stream(), must(checker().alloc<int>(1))), ErrorKind::unsupported,
                 {"LANEWISE_TARGETS", "default,check"});
}

}  // namespace lanewise::test
