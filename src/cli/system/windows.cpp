#if defined(_WIN32)

#include "cli/system/system.hpp"

// It must come before <windows.h>.
#include <winsock2.h>

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <iterator>

namespace lanewise::cli::system {
namespace {

std::atomic<bool> is_interrupted = false;
HANDLE stop_asked = nullptr;

// Handlers run on threads of their own, and answer whether they have dealt with the event.

BOOL WINAPI note_interrupt(DWORD event) {
    if (event == CTRL_C_EVENT) is_interrupted = true;
    return event == CTRL_C_EVENT;
}

BOOL WINAPI stop_once(DWORD event) {
    static std::atomic<bool> has_asked = false;
    if ((event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) || has_asked.exchange(true)) return FALSE;
    ask_to_stop();
    return TRUE;
}

}  // namespace

void prepare_streams() {
    for (std::FILE* stream : {stdin, stdout, stderr}) ::_setmode(::_fileno(stream), _O_BINARY);
    for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
        if (DWORD mode = 0; ::GetConsoleMode(::GetStdHandle(stream), &mode) != 0)
            ::SetConsoleMode(::GetStdHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    // The code page is the console's, and outlasts us.
    static const UINT code_page = ::GetConsoleOutputCP();
    if (::SetConsoleOutputCP(CP_UTF8) == 0) return;
    std::atexit([] {
        std::fflush(nullptr);
        ::SetConsoleOutputCP(code_page);
    });
}

void catch_interrupts(bool catches) { ::SetConsoleCtrlHandler(note_interrupt, catches); }
bool take_interrupt() { return is_interrupted.exchange(false); }

std::optional<std::string> read_typed_line() {
    std::wstring typed;
    while (!typed.ends_with(L'\n')) {
        wchar_t piece[4096];
        DWORD count = 0;
        ::SetLastError(ERROR_SUCCESS);
        ::ReadConsoleW(::GetStdHandle(STD_INPUT_HANDLE), piece, std::size(piece), &count, nullptr);
        // The handler may not have run yet.
        if (count == 0 && ::GetLastError() == ERROR_OPERATION_ABORTED) is_interrupted = true;
        if (count == 0) return std::nullopt;
        typed.append(piece, count);
    }
    constexpr wchar_t control_z = 0x1A;
    if (typed.starts_with(control_z)) return std::nullopt;
    std::string line(3 * typed.size(), '\0');
    line.resize(::WideCharToMultiByte(CP_UTF8, 0, typed.data(), static_cast<int>(typed.size()), line.data(),
                                      static_cast<int>(line.size()), nullptr, nullptr));
    return line;
}

std::error_code catch_first_stop_signal() {
    stop_asked = ::CreateEventW(nullptr, TRUE, FALSE, nullptr);
    if (stop_asked != nullptr && ::SetConsoleCtrlHandler(stop_once, TRUE) != 0) return {};
    return {static_cast<int>(::GetLastError()), std::system_category()};
}

void ask_to_stop() { ::SetEvent(stop_asked); }
void wait_until_asked_to_stop() { ::WaitForSingleObject(stop_asked, INFINITE); }

/// Here SO_REUSEADDR would share the port.
void claim_port_alone(std::uintptr_t socket) {
    const BOOL yes = TRUE;
    ::setsockopt(socket, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, reinterpret_cast<const char*>(&yes), sizeof yes);
}

std::error_code take_bind_error() {
    const int code = ::WSAGetLastError();
    ::WSASetLastError(0);
    if (code == WSAEADDRINUSE || code == WSAEACCES || code == WSAEADDRNOTAVAIL) return {code, std::system_category()};
    return {};
}

}  // namespace lanewise::cli::system

#endif
