#pragma once
// Threads for reading and writing files, which does without the runtime and its pool.

#include <lanewise/result.hpp>

#include <cstddef>
#include <functional>
#include <string_view>

namespace lanewise::formats {

/// Runs `job` for each index below `count`, starting them in order on all cores. After a failure no more are started,
/// and the error is that of the lowest index. `file` names the work if memory runs out.
Result<void> run_in_parallel(std::size_t count, std::string_view file,
                             const std::function<Result<void>(std::size_t)>& job);

}  // namespace lanewise::formats
