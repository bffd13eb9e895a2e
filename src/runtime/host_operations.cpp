// What the device operations that host code may also call do there.

#include <lanewise/detail/placeholders.hpp>
#include <lanewise/detail/print_format.hpp>

#include "runtime/print/format.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <vector>

namespace lanewise::detail {

void trap_outside_kernel(const char* what) noexcept {
    std::fprintf(stderr, "lanewise: only a kernel can use %s\n", what);
    __builtin_trap();
}

void lanewise_print(const char* format, const char* kinds, const PrintValue* values) noexcept {
    std::vector<printing::Value> held;
    for (const char kind : std::string_view(kinds)) {
        const PrintValue& value = values[held.size()];
        held.push_back({PrintKind{kind}, value.bits});
        if (value.text == nullptr) continue;
        const std::size_t most = std::min<std::size_t>(value.bits, max_printed_text_bytes);
        held.back().text = {value.text, ::strnlen(value.text, most)};
    }
    printing::write(printing::format({format, kinds, PrintStyle::line}, held));
}

std::uint64_t lanewise_clock_cycles() noexcept {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    // Only the system may read the counter of cycles, so this is the timer's.
    std::uint64_t ticks = 0;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return __builtin_readcyclecounter();
#endif
}

std::uint64_t lanewise_clock_nanoseconds() noexcept {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace lanewise::detail
