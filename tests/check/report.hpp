#pragma once
// Launches a kernel on `check`, and reads the report against the marks, such as `// <write>`, in the test's own source.

#include "runtime/expect_error.hpp"

#include <lanewise/lanewise.hpp>

#include <charconv>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::test {

using Word = std::uint32_t;
using Words = std::vector<Word>;
using Marks = std::set<std::string>;

inline Device checker() { return must(Device::open("check")); }

struct Run {
    Result<void> outcome;
    Words words;
};

/// Runs a kernel whose one argument is `count` zeros.
template <class Shape, class Kernel>
Run run(Shape shape, std::size_t count, Kernel kernel) {
    const Device device = checker();
    const Buffer<Word> words = must(device.alloc<Word>(count));
    must(device.launch(shape, kernel, words));
    Result<void> outcome = device.wait();
    return {std::move(outcome), must(words.read())};
}

/// The words that a correct kernel leaves.
inline Words clean(const Run& run, std::source_location at = std::source_location::current()) {
    must(run.outcome, at);
    return run.words;
}

/// The marks of the lines of `source` that `message` names as those of `file`; for a line with none, its text.
inline Marks marks_named(std::string_view message, std::string_view file, std::string_view source) {
    const std::string name = std::string(file.substr(file.rfind('/') + 1)) + ':';
    Marks marks;
    for (std::size_t at = message.find(name); at != message.npos; at = message.find(name, at + 1)) {
        std::size_t number = 0;
        const char* end = std::from_chars(&message[at + name.size()], std::to_address(message.end()), number).ptr;
        if (*end != ':') continue;  // The name of a lambda.
        std::string_view line = source;
        for (; number > 1; --number) line.remove_prefix(line.find('\n') + 1);
        line = line.substr(0, line.find('\n'));
        const std::size_t mark = line.find("// <");
        marks.emplace(mark == line.npos ? line : line.substr(mark + 4, line.size() - mark - 5));
    }
    return marks;
}

/// The launch failed with a report that has each of `phrases`, and names just the lines with those marks.
/// `source` is the text of the file that calls this.
inline void expect_report(const Result<void>& outcome, std::string_view source, const Marks& marks,
                          std::initializer_list<std::string_view> phrases,
                          std::source_location at = std::source_location::current()) {
    expect_error(outcome, ErrorKind::kernel_fault, phrases, at);
    INFO(at.file_name() << ':' << at.line() << ": " << outcome.error().message());
    CHECK(marks_named(outcome.error().message(), at.file_name(), source) == marks);
}

}  // namespace lanewise::test
