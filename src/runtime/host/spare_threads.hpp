#pragma once

#include <functional>

namespace lanewise::host {

/// Runs `job` on a thread that is doing nothing else, starting one if need be. False if none could be started.
bool run_on_spare_thread(std::function<void()> job);

}  // namespace lanewise::host
