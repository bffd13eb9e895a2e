#pragma once
// The core API: devices, buffers and streams for the host, and the language of kernels.

#include <lanewise/atomic.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/clock.hpp>
#include <lanewise/device.hpp>
#include <lanewise/event.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/global.hpp>
#include <lanewise/group.hpp>
#include <lanewise/kernel.hpp>
#include <lanewise/lazy.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/operation.hpp>
#include <lanewise/print.hpp>
#include <lanewise/ptx.hpp>
#include <lanewise/recording.hpp>
#include <lanewise/result.hpp>
#include <lanewise/shaped_buffer.hpp>
#include <lanewise/shaped_view.hpp>
#include <lanewise/stream.hpp>
#include <lanewise/subgroup.hpp>
#include <lanewise/target.hpp>
#include <lanewise/task.hpp>
#include <lanewise/vec.hpp>
#include <lanewise/view.hpp>
