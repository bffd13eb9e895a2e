#pragma once
// The launch of a kernel that needs more than its arguments: see HiddenArguments. No other launch comes here.

#include "runtime/stream_state.hpp"

namespace lanewise::detail {

/// Checks `launch` against what the image needs, supplies that, and queues or records the call.
/// `call` is complete but for that.
Result<void> launch_with_hidden_arguments(StreamState& stream, const Launch& launch, const LoadedKernel& kernel,
                                          KernelCall call);

}  // namespace lanewise::detail
