#undef NDEBUG

#include "device/run_kernel.hpp"
#include "message/message.hpp"
#include "runtime/expect_error.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <sstream>
#include <string>

namespace lanewise::test {
namespace {

/// What reaches the descriptor while `action` runs. It must not fail an assertion, whose report would be taken too.
template <class Action>
std::string output_of(Action action, int descriptor = STDOUT_FILENO) {
    std::fflush(nullptr);
    const int file = ::memfd_create("output", 0);
    const int original = ::dup(descriptor);
    ::dup2(file, descriptor);
    action();
    ::dup2(original, descriptor);
    std::string output(::lseek(file, 0, SEEK_END), '\0');
    REQUIRE(::pread(file, output.data(), output.size(), 0) == std::ssize(output));
    ::close(original);
    ::close(file);
    return output;
}

struct Printed {
    std::string output;
    Result<void> outcome;
};

template <class Shape, class Kernel, class... Arguments>
Printed run(const Device& device, Shape shape, const Kernel& kernel, const Arguments&... arguments) {
    Result<void> outcome;
    std::string output = output_of(
        [&] { outcome = device.launch(shape, kernel, arguments...).and_then([&] { return device.wait(); }); });
    return {std::move(output), std::move(outcome)};
}

std::string text_of(const Printed& printed) {
    must(printed.outcome);
    return printed.output;
}

std::vector<std::string> sorted_lines(const std::string& output) {
    std::vector<std::string> lines;
    std::istringstream stream(output);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    std::ranges::sort(lines);
    return lines;
}

enum class Colour : std::uint8_t { red, green };

void print_everything(int number, float real, std::uint64_t wide, double precise) {
    print("plain {{braces}} and 100%");
    print("{} {:+5} {:#x} {:08b} {:*^7}", number, -number, wide, static_cast<std::uint8_t>(number),
          std::int64_t{number});
    print("{} {:.3f} {:10.2e} {} {}\n", real, real, real, precise, half(real));
    print("{} {:d} {} {:>3} {}", number < 0, true, static_cast<char>('a' - number), 'z', Colour::green);
    print("{1} {0:<6}| {2:.2} {3}", "left", number < 0 ? "negative" : "positive", std::string_view("abcdef", 4), "");
}

TEST_CASE("print formats as std::format does, in a kernel and on the host", "[print]") {
    const Device device = GENERATE(every_device());
    const std::string expected =
        "plain {braces} and 100%\n"
        "-3    +3 0xfedcba9876543210 11111101 **-3***\n"
        "0.1 0.100   1.00e-01 1e+300 0.099975586\n"
        "true 1 d   z 1\n"
        "negative left  | ab \n";
    const auto all = [](Index, int a, float b, std::uint64_t c, double d) { print_everything(a, b, c, d); };
    CHECK(text_of(run(device, 1, all, -3, 0.1F, std::uint64_t{0xFEDC'BA98'7654'3210}, 1e300)) == expected);
    CHECK(output_of([] { print_everything(-3, 0.1F, 0xFEDC'BA98'7654'3210, 1e300); }) == expected);
}

void printf_everything(int number, float real, std::size_t wide) {
    const char unterminated[3] = {'x', static_cast<char>('a' - number), 'z'};
    std::printf("%d %5u %-4x| %+lld %zu %hhd %hu %o %c %%\n", number, 7U, 255, static_cast<long long>(number), wide,
                static_cast<signed char>(number * 50), static_cast<unsigned short>(number), 8, 'q');
    std::printf("%f %.2e %08.3g %a ", real, real, real, 1.5);
    std::printf("[%s] [%6.2s] [%.*s] [%*d] [%.*f]\n", number < 0 ? "minus" : "plus", "abc", -number, unterminated,
                number, 1, number, real);
    std::puts("100%");
    std::putchar('!');
    std::printf("\n");
}

TEST_CASE("printf, puts and putchar give what the C library gives", "[print]") {
    const Device device = GENERATE(every_device());
    constexpr std::size_t wide = std::numeric_limits<std::size_t>::max();
    const std::string expected = output_of([] {
        printf_everything(-3, 2.7F, wide);
        std::fflush(stdout);
    });
    REQUIRE(expected.contains("[xdz]"));
    const auto all = [](Index, int a, float b, std::size_t c) { printf_everything(a, b, c); };
    CHECK(text_of(run(device, 1, all, -3, 2.7F, wide)) == expected);
}

TEST_CASE("every thread's lines arrive whole, and each thread's in order", "[print]") {
    const Device device = GENERATE(every_device());
    constexpr Word count = 3001;
    const std::string output = text_of(run(device, count, [](Index i) {
        print("first {} of {}", i, i % 3 == 0 ? "a rather longer text" : "short");
        if (i % 2 == 0) print("second {} .", i);
    }));
    std::string expected;
    for (Word i = 0; i < count; ++i) {
        expected += text("first {} of {}\n", i, i % 3 == 0 ? "a rather longer text" : "short");
        if (i % 2 == 0) expected += text("second {} .\n", i);
    }
    CHECK(sorted_lines(output) == sorted_lines(expected));
    for (const Word i : {0U, 1500U, 3000U}) {
        CHECK(output.find(text("first {} ", i)) < output.find(text("second {} ", i)));
    }
}

TEST_CASE("lines arrive by a read or an event's wait, from recordings too, and only once", "[print]") {
    const Device device = GENERATE(every_device());
    const auto count = must(device.alloc<Word>(1));
    const auto tick = [](Index, Output ticks) { print("tick {}", ++ticks[0]); };
    Stream stream = must(device.create_stream());
    const Recording twice = must(stream.record(
        [&] { return stream.launch(1, tick, count).and_then([&] { return stream.launch(1, tick, count); }); }));
    CHECK(output_of([&] { std::ignore = stream.wait(); }).empty());

    must(twice.replay());
    CHECK(output_of([&] { std::ignore = count.read(); }) == "tick 1\ntick 2\n");
    must(twice.replay());
    const Event event = must(stream.mark());
    CHECK(output_of([&] { std::ignore = event.wait(); }) == "tick 3\ntick 4\n");
    CHECK(output_of([&] { std::ignore = stream.wait(); }).empty());

    const std::string unawaited = output_of([&] {
        for (int pass = 0; pass < 6; ++pass)
            std::ignore = stream.launch(1, tick, count).and_then([&] { return stream.mark(); });
        std::ignore = stream.wait();
    });
    CHECK(unawaited == "tick 5\ntick 6\ntick 7\ntick 8\ntick 9\ntick 10\n");
}

TEST_CASE("a stream that is dropped prints what it holds", "[print]") {
    const Device device = GENERATE(every_device());
    Stream stream = must(device.create_stream());
    must(stream.launch(1, [](Index) { print("goodbye"); }));
    CHECK(output_of([&] { stream = {}; }) == "goodbye\n");
}

TEST_CASE("a full log says how many lines it dropped, and then serves again", "[print]") {
    const Device device = GENERATE(every_device());
    static constexpr char filler[] = "0123456789012345678901234567890123456789012345678901234567890123456789";
    const auto flood = [](Index i) { print("{:06} {:.3}", i, filler); };
    constexpr Word count = 60'000;
    Printed printed;
    const std::string warning = output_of([&] { printed = run(device, count, flood); }, STDERR_FILENO);
    const std::vector<std::string> lines = sorted_lines(text_of(printed));
    CHECK(lines.size() == detail::log_words / (4 + (sizeof filler + 2) / 4));
    CHECK(std::ranges::all_of(lines,
                              [](const std::string& line) { return line.size() == 10 && line.ends_with(" 012"); }));
    CHECK(std::ranges::adjacent_find(lines) == lines.end());
    CHECK(warning.contains(text(" {} printed lines were dropped", count - lines.size())));
    CHECK(text_of(run(device, 1, flood)) == "000000 012\n");
}

TEST_CASE("a failed assertion is a fault with its line and its condition", "[assert]") {
    const Device device = GENERATE(every_device());
    const auto plain = [](Index i, Word limit) { assert(i * 2 < limit); };
    const std::string place = text("print_test.cpp:{}:", __LINE__ - 1);
    must(run(device, 10, plain, Word{19}).outcome);
    expect_error(run(device, 10, plain, Word{18}).outcome, ErrorKind::kernel_fault, {place, "failed: i * 2 < limit"});

    const auto kept = [](Index i, Word limit) { LW_ASSERT(std::max<Word>(i, 1) < limit); };
    const std::string next_place = text("print_test.cpp:{}:", __LINE__ - 1);
    must(run(device, 10, kept, Word{10}).outcome);
    expect_error(run(device, 10, kept, Word{9}).outcome, ErrorKind::kernel_fault,
                 {next_place, "failed: std::max<Word>(i, 1) < limit"});
}

[[noreturn]] void give_up(Word thread) {
    print("{} gives up", thread);
    std::abort();
}

TEST_CASE("what a thread prints on its way to a fault is kept, and it still reaches its barriers", "[assert]") {
    const Device device = GENERATE(every_device());
    const auto complain = [](Group<8> group, Input in, Output out) {
        const Slice<Word> copies = group.shared<Word, 8>();
        const Word me = group.local_id();
        if (in[me] == 1 || in[me] > 5) {
            for (Word pass = 0; pass < in[me] % 4; ++pass) std::printf("%u has %u\n", me, in[me]);
            assert(!"in range");
        }
        if (in[me] == 2) give_up(me);
        copies[me] = in[me];
        group.barrier();
        out[me] = copies[7 - me];
    };
    const auto out = must(device.alloc<Word>(8));
    const Printed printed =
        run(device, Groups<8>{1}, complain, must(device.upload(Words{0, 1, 0, 2, 0, 6, 3, 4})), out);
    CHECK(sorted_lines(printed.output) == std::vector<std::string>{"1 has 1", "3 gives up", "5 has 6", "5 has 6"});
    expect_error(printed.outcome, ErrorKind::kernel_fault, {"print_test.cpp:"});
    CHECK(must(out.read()) == Words{4, 3, 6, 0, 2, 0, 1, 0});
}

}  // namespace
}  // namespace lanewise::test
