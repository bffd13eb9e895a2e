#pragma once
// The `check` device: runs kernels slowly on the host, and reports their races and other undefined behaviour.

#include "runtime/backend.hpp"

#include <memory>

namespace lanewise::check {

Result<std::unique_ptr<detail::Backend>> open_backend();

}  // namespace lanewise::check
