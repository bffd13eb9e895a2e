#pragma once
// The runtime's threads. Unlike std::thread, they have a known stack, and a failure to start is a value.

#include <lanewise/result.hpp>

#include <pthread.h>

#include <functional>

namespace lanewise::host {

/// The caller joins or detaches it. It has a stack of 8 MiB and takes none of the process's asynchronous signals.
/// `name` has 15 characters at most.
Result<pthread_t> start_thread(const char* name, std::function<void()> body);

}  // namespace lanewise::host
