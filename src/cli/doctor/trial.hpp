#pragma once

#include <lanewise/result.hpp>

#include <string_view>

namespace lanewise::cli::doctor {

/// Opens the device, uploads a few numbers, runs a kernel on them, and checks what comes back.
Result<void> try_device(std::string_view name);

}  // namespace lanewise::cli::doctor
