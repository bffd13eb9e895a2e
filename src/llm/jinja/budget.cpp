#include "llm/jinja/budget.hpp"

namespace lanewise::llm::jinja {
namespace {

constexpr std::size_t allocation_overhead = 16;

std::string sentence(Phrases phrases) {
    std::string joined;
    for (const std::string_view phrase : phrases) joined += phrase;
    return joined;
}

}  // namespace

Budget::Budget() { budget = this; }
Budget::~Budget() { budget = nullptr; }

void fail(ErrorKind kind, Phrases cause) { throw Fault{kind, sentence(cause), budget->line}; }
void reject(Phrases cause) { fail(ErrorKind::invalid_argument, cause); }
void refuse(Phrases construct) { fail(ErrorKind::unsupported, {sentence(construct), " is not supported"}); }

void exceed(std::size_t limit, std::string_view unit) {
    fail(ErrorKind::bad_data, {"the template exceeds the limit of ", std::to_string(limit), " ", unit});
}

void* allocate_metered(std::size_t bytes) {
    if (bytes > max_memory || budget->memory + bytes + allocation_overhead > budget->memory_limit) {
        exceed(budget->memory_limit, "bytes of memory");
    }
    spend(1 + bytes / 256);
    void* memory = ::operator new(bytes);
    budget->memory += bytes + allocation_overhead;
    return memory;
}

void release_metered(void* memory, std::size_t bytes) {
    budget->memory -= bytes + allocation_overhead;
    ::operator delete(memory);
}

}  // namespace lanewise::llm::jinja
