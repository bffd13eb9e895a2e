// swapcontext makes a system call at each switch, and Boost.Context would be a shared library for every program.

#include "runtime/check/fiber.hpp"

#include "runtime/host/system.hpp"

#include <bit>
#include <cstdint>
#include <new>

namespace lanewise::check {

#if defined(__x86_64__) && !defined(_WIN32)

namespace {

/// What switch_context leaves on a stack: the registers that a callee must keep, under the place to go on from.
struct SavedRegisters {
    void* r15;
    void* r14;
    void (*r13)(void*);
    void* r12;
    void* rbx;
    void* rbp;
    void (*resume)();
};

[[gnu::naked]] void enter_fiber() {
    asm(".cfi_undefined rip\n"  // A backtrace ends here.
        "mov %r12, %rdi\n"
        "call *%r13\n"
        "ud2");
}

}  // namespace

Context make_context(std::byte* top, void (*start)(void*), void* argument) {
    constexpr std::uintptr_t call_alignment = 16;
    top -= reinterpret_cast<std::uintptr_t>(top) % call_alignment;
    return new (top - sizeof(SavedRegisters)) SavedRegisters{.r13 = start, .r12 = argument, .resume = enter_fiber};
}

[[gnu::naked, gnu::noinline]] void switch_context(Context& /*from*/, Context /*to*/) {
    asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi)\n"
        "mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "pop %rax\n"
        "jmp *%rax");
}

#else

Context make_context(std::byte* /*top*/, void (* /*start*/)(void*), void* /*argument*/) { return nullptr; }
void switch_context(Context& /*from*/, Context /*to*/) {}

#endif

void StackPool::resize(std::size_t bytes) {
    if (bytes <= bytes_ && !free_.empty()) return;
    keep_at_most(0);
    bytes_ = std::bit_ceil(bytes);
}

std::byte* StackPool::take() {
    if (!free_.empty()) {
        std::byte* block = free_.back();
        free_.pop_back();
        return block;
    }
    free_.reserve(std::bit_ceil(mapped_ + 1));
    void* block = host::map_stack(bytes_);
    if (block == nullptr) return nullptr;
    ++mapped_;
    return static_cast<std::byte*>(block);
}

void StackPool::keep_at_most(std::size_t blocks) {
    for (; free_.size() > blocks; free_.pop_back(), --mapped_) host::unmap(free_.back(), bytes_);
}

}  // namespace lanewise::check
