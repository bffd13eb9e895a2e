#pragma once
// What the commands that need no compiler ask of the operating system. This folder has a file for each kind.

#include <cstdint>
#include <optional>
#include <string>
#include <system_error>

namespace lanewise::cli::system {

/// Makes the standard streams carry bytes as they are, and a terminal take UTF-8 and escape sequences.
void prepare_streams();

/// While it is caught, Ctrl-C ends a read from the terminal and is noted.
void catch_interrupts(bool catches);
/// Whether Ctrl-C has been pressed since the last call.
bool take_interrupt();
/// From a terminal, with the system's own editing, and with its newline. Nothing at Ctrl-C or the end of input.
std::optional<std::string> read_typed_line();

/// The first Ctrl-C or request to end then calls `ask_to_stop`, and the second ends the process.
std::error_code catch_first_stop_signal();
void ask_to_stop();
void wait_until_asked_to_stop();

/// Lets a socket have the port of a server that has just ended, and never that of one which runs.
void claim_port_alone(std::uintptr_t socket);
/// Why this thread's last call could not bind a socket, if the cause is the port or the address. It is then forgotten.
std::error_code take_bind_error();

}  // namespace lanewise::cli::system
