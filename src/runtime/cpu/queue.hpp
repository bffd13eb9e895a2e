#pragma once
// A stream on the CPU: a thread that takes steps in order, and spreads each over the shared pool.

#include "runtime/backend.hpp"

#include <memory>
#include <span>

namespace lanewise::cpu {

Result<std::unique_ptr<detail::Queue>> start_queue();
std::shared_ptr<detail::Sequence> prepare_list(std::span<const detail::Command> commands);

}  // namespace lanewise::cpu
