#include "runtime/host/thread.hpp"

#include <csignal>
#include <cstddef>
#include <memory>
#include <system_error>
#include <utility>

namespace lanewise::host {
namespace {

constexpr std::size_t stack_bytes = 8 << 20;

struct Start {
    const char* name;
    std::function<void()> body;
};

void* run(void* erased) {
    const std::unique_ptr<Start> start(static_cast<Start*>(erased));
    ::pthread_setname_np(::pthread_self(), start->name);
    start->body();
    return nullptr;
}

sigset_t asynchronous_signals() {
    sigset_t signals;
    ::sigfillset(&signals);
    for (const int own : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP})
        ::sigdelset(&signals, own);
    return signals;
}

}  // namespace

Result<pthread_t> start_thread(const char* name, std::function<void()> body) {
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstacksize(&attributes, stack_bytes);
    // A thread inherits its creator's mask, so there is no moment at which it could take a signal.
    const sigset_t blocked = asynchronous_signals();
    sigset_t before;
    ::pthread_sigmask(SIG_BLOCK, &blocked, &before);
    auto* start = new Start{name, std::move(body)};
    pthread_t thread{};
    const int error = ::pthread_create(&thread, &attributes, run, start);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    ::pthread_attr_destroy(&attributes);
    if (error == 0) return thread;
    delete start;
    return std::unexpected(Error(ErrorKind::io, "cannot start a thread: " + std::generic_category().message(error) +
                                                    "; use fewer streams, or raise the limit on threads"));
}

}  // namespace lanewise::host
