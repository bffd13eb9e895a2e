#pragma once
// What library.js supplies. A text that one of these gives is valid during the callback alone.

#include <webgpu/webgpu.h>

#include <cstdint>

extern "C" {

/// From a microtask. Then `lanewise_suspend` returns.
void lanewise_call_soon(void (*function)());
bool lanewise_can_suspend();
void lanewise_suspend();

/// The device was asked for before `main`. Null if there is none, and then `hear` is given the reason, and otherwise
/// the adapter's name.
WGPUDevice lanewise_gpu_device(WGPUErrorCallback hear, void* userdata);
WGPUAdapter lanewise_gpu_adapter();
bool lanewise_gpu_is_software();
std::uint32_t lanewise_gpu_subgroup_size();
void lanewise_gpu_on_loss(WGPUErrorCallback hear, void* userdata);

/// Calls `hear` once, later: with the first error as "LINE:COLUMN:MESSAGE", or with no error.
void lanewise_gpu_judge_module(WGPUShaderModule module, WGPUErrorCallback hear, void* userdata);

/// Whether the selector finds a canvas that WebGPU can draw on.
bool lanewise_is_canvas(const char* selector);
}
