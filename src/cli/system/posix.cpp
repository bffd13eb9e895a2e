#if !defined(_WIN32)

#include "cli/system/system.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <utility>

namespace lanewise::cli::system {
namespace {

std::atomic<bool> is_interrupted = false;
/// A handler may write to a pipe on any system, while macOS has no unnamed semaphores.
int stop_pipe[2];

void handle(int signal, void (*handler)(int), int flags) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = flags;
    ::sigaction(signal, &action, nullptr);
}

void note_interrupt(int /*signal*/) { is_interrupted = true; }

void stop_once(int /*signal*/) {
    const int interrupted_errno = errno;
    for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, SIG_DFL);
    ask_to_stop();
    errno = interrupted_errno;
}

}  // namespace

/// A reader that has gone, as in `| head`, ends the command at once and quietly, even if our parent ignores SIGPIPE.
void prepare_streams() { std::signal(SIGPIPE, SIG_DFL); }

/// Without SA_RESTART, so that it ends a read.
void catch_interrupts(bool catches) { handle(SIGINT, catches ? note_interrupt : SIG_DFL, 0); }
bool take_interrupt() { return is_interrupted.exchange(false); }

std::optional<std::string> read_typed_line() {
    std::string line;
    for (int byte = 0; !line.ends_with('\n'); line += static_cast<char>(byte)) {
        byte = std::getchar();
        if (byte == EOF) return std::nullopt;
    }
    return line;
}

std::error_code catch_first_stop_signal() {
    if (::pipe(stop_pipe) != 0) return {errno, std::generic_category()};
    for (const int signal : {SIGTERM, SIGINT}) handle(signal, stop_once, SA_RESTART);
    return {};
}

void ask_to_stop() { ::write(stop_pipe[1], "", 1); }

void wait_until_asked_to_stop() {
    for (char byte = 0; ::read(stop_pipe[0], &byte, 1) < 0 && errno == EINTR;) {
    }
}

void claim_port_alone(std::uintptr_t socket) {
    const int yes = 1;
    ::setsockopt(static_cast<int>(socket), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

std::error_code take_bind_error() {
    const int code = std::exchange(errno, 0);
    if (code == EADDRINUSE || code == EACCES || code == EADDRNOTAVAIL) return {code, std::generic_category()};
    return {};
}

}  // namespace lanewise::cli::system

#endif
