// Runs each generated kernel on the host and on every device, and compares all that it can write.

#include "fuzz/kernel_support.hpp"
#include "message/message.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string>
#include <vector>

namespace lanewise::fuzz {
namespace {

constexpr unsigned hang_seconds = 300;
constexpr std::size_t input_words = 64;

/// Each array starts with a few elements that no view covers, so that views start inside a word or a binding.
struct Memory {
    static constexpr std::size_t margin = 4;
    static constexpr std::size_t odd_margin = 3;

    std::vector<u32> in, words;
    std::vector<u8> bytes;
    std::vector<i16> halves;
    std::vector<u64> longs;
    std::vector<Record> records;
    std::vector<u32> totals;
};

/// Half of the words are small, or at the ends of some type's range.
template <class T>
std::vector<T> random_elements(std::mt19937_64& random, std::size_t count) {
    constexpr std::array<u32, 8> edges{0, ~0U, 0x8000'0000, 0x7fff'ffff, 0x8000, 0xffff, 0x80, 0xffff'ff80};
    std::vector<u32> words(count * sizeof(T) / sizeof(u32) + 1);
    for (u32& word : words) {
        const u64 bits = random();
        const auto high = static_cast<u32>(bits >> 32);
        word = bits % 4 == 0 ? edges[high % edges.size()] : high >> (bits % 4 == 1 ? 27 : 0);
    }
    std::vector<T> elements(count);
    std::memcpy(elements.data(), words.data(), count * sizeof(T));
    return elements;
}

/// With an odd seed the input is also the end of `words`, and is viewed there, so that two views share a buffer.
Memory random_memory(std::mt19937_64& random, const Case& test) {
    const std::size_t threads = test.group_size == 0 ? index_count : test.group_size * group_count;
    Memory memory{.in = random_elements<u32>(random, Memory::margin + input_words),
                  .words = random_elements<u32>(random, Memory::margin + threads * 4),
                  .bytes = random_elements<u8>(random, Memory::odd_margin + threads * 7),
                  .halves = random_elements<i16>(random, Memory::odd_margin + threads * 3),
                  .longs = random_elements<u64>(random, Memory::odd_margin + threads * 2),
                  .records = random_elements<Record>(random, Memory::odd_margin + threads),
                  .totals = random_elements<u32>(random, Memory::odd_margin + 8)};
    if (test.seed % 2 == 1) memory.words.insert(memory.words.end(), memory.in.end() - input_words, memory.in.end());
    return memory;
}

template <class T, class Elements>
Slice<T> host_view(Elements& elements, std::size_t first) {
    return detail::Maker::make<Slice<T>>(elements.data() + first, elements.size() - first);
}

Result<Memory> run_on_host(const Case& test, Memory memory, const Arguments& arguments) {
    constexpr std::size_t odd = Memory::odd_margin;
    const Views views{host_view<const u32>(memory.in, Memory::margin),
                      host_view<u32>(memory.words, Memory::margin),
                      host_view<u8>(memory.bytes, odd),
                      host_view<i16>(memory.halves, odd),
                      host_view<u64>(memory.longs, odd),
                      host_view<Record>(memory.records, odd),
                      host_view<u32>(memory.totals, odd)};
    if (test.group_size == 0) {
        for (u32 id = 0; id < index_count; ++id) test.over_indices(id, views, arguments);
        return memory;
    }
    for (u32 group = 0; group < group_count; ++group) {
        if (run_host_group(*test.in_groups, group, test.group_size, views, arguments)) continue;
        return failure(ErrorKind::bad_data, "threads disagree about a barrier, which is a bug in the generator");
    }
    return memory;
}

template <class T>
Result<BufferSlice<T>> from(const Buffer<T>& buffer, std::size_t first) {
    return buffer.slice(first, buffer.size() - first);
}

template <class T>
std::string hexadecimal(const T& value) {
    std::string digits;
    for (const std::byte byte : std::as_bytes(std::span(&value, 1))) {
        digits.insert(0, text("{:02x}", static_cast<unsigned>(byte)));
    }
    return digits;
}

template <class T>
Result<void> compare(const char* name, const Buffer<T>& buffer, const std::vector<T>& expected, std::size_t margin) {
    const std::vector<T> actual = LW_TRY(buffer.read());
    const auto [got, wanted] = std::ranges::mismatch(actual, expected);
    if (got == actual.end()) return {};
    const std::ptrdiff_t index = got - actual.begin() - static_cast<std::ptrdiff_t>(margin);
    return failure(ErrorKind::bad_data, "{}[{}] is 0x{}, and 0x{} on the host", name, index, hexadecimal(*got),
                   hexadecimal(*wanted));
}

Result<void> check(const Case& test, const Device& device) {
    std::mt19937_64 random(test.seed);
    const Arguments arguments = random_elements<Arguments>(random, 1).front();
    const Memory before = random_memory(random, test);
    const Memory after = LW_TRY(run_on_host(test, before, arguments));
    if (test.launch == nullptr) return {};

    const auto in = LW_TRY(device.upload(before.in));
    const auto words = LW_TRY(device.upload(before.words));
    const auto bytes = LW_TRY(device.upload(before.bytes));
    const auto halves = LW_TRY(device.upload(before.halves));
    const auto longs = LW_TRY(device.upload(before.longs));
    const auto records = LW_TRY(device.upload(before.records));
    const auto totals = LW_TRY(device.upload(before.totals));
    const Buffer<u32>& input = test.seed % 2 == 1 ? words : in;
    constexpr std::size_t odd = Memory::odd_margin;
    const Buffers buffers{LW_TRY(from(input, input.size() - input_words)),
                          LW_TRY(from(words, Memory::margin)),
                          LW_TRY(from(bytes, odd)),
                          LW_TRY(from(halves, odd)),
                          LW_TRY(from(longs, odd)),
                          LW_TRY(from(records, odd)),
                          LW_TRY(from(totals, odd))};
    LW_TRY(test.launch(device, buffers, arguments));
    LW_TRY(compare("bytes", bytes, after.bytes, odd));
    LW_TRY(compare("halves", halves, after.halves, odd));
    LW_TRY(compare("longs", longs, after.longs, odd));
    LW_TRY(compare("records", records, after.records, odd));
    LW_TRY(compare("totals", totals, after.totals, odd));
    return compare("words", words, after.words, Memory::margin);
}

/// What to print if the process dies, made beforehand because a signal handler cannot allocate.
std::array<char, 128> last_words;

void name_the_seed_at_a_crash() {
    for (const int signal : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP}) {
        std::signal(signal, [](int) {
            std::ignore = write(STDOUT_FILENO, last_words.data(), std::strlen(last_words.data()));
            _exit(2);
        });
    }
}

/// Returns how many kernels fail.
std::size_t check_all(std::span<const Case> cases, const Device& device) {
    std::size_t failures = 0;
    for (const Case& test : cases) {
        const std::string prefix = text("seed {} on {}", test.seed, device.info().name);
        std::snprintf(last_words.data(), last_words.size(), "%s: crashed or hung\n", prefix.c_str());
        alarm(hang_seconds);
        const Result<void> outcome = check(test, device);
        if (outcome) continue;
        std::printf("%s: %s\n", prefix.c_str(), outcome.error().message().c_str());
        ++failures;
    }
    std::printf("%s: %zu of %zu kernels pass\n", device.info().name.c_str(), cases.size() - failures, cases.size());
    return failures;
}

std::vector<std::string> device_names() {
    if (const char* named = std::getenv("LANEWISE_DEVICE"); named != nullptr && *named != '\0') return {named};
    std::vector<std::string> names;
    for (const DeviceInfo& info : Device::list()) names.push_back(info.name);
    return names;
}

}  // namespace

int run_cases(std::span<const Case> cases, int argument_count, char** arguments) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    name_the_seed_at_a_crash();
    const u64 first_seed = argument_count > 1 ? std::strtoull(arguments[1], nullptr, 10) : 0;
    cases = {std::ranges::lower_bound(cases, first_seed, {}, &Case::seed), cases.end()};
    std::size_t failures = 0;
    for (const std::string& name : device_names()) {
        const Result<Device> device = Device::open(name);
        if (!device) std::printf("%s\n", device.error().message().c_str());
        failures += device ? check_all(cases, *device) : 1;
    }
    return failures == 0 ? 0 : 1;
}

}  // namespace lanewise::fuzz
