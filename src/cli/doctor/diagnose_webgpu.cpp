#include "cli/doctor/diagnosis.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::cli::doctor {
namespace {

bool has_nvidia_gpu(const Facts& facts) {
    return facts.machine.nvidia_cards > 0 || facts.machine.nvidia_node != Node::absent;
}

bool has_gpu(const Facts& facts) { return has_nvidia_gpu(facts) || facts.machine.other_cards > 0; }

/// Why Vulkan has no hardware adapter, as a remedy.
std::string how_to_reach_gpu(const Facts& facts) {
    const Machine& machine = facts.machine;
    if (facts.vulkan_driver_files) {
        return text("VK_DRIVER_FILES or VK_ICD_FILENAMES limits Vulkan to \"{}\": unset it.",
                    formats::printable(*facts.vulkan_driver_files));
    }
    if (machine.is_container && has_nvidia_gpu(facts)) {
        const std::string capabilities = facts.nvidia_driver_capabilities.value_or("");
        if (machine.nvidia_node != Node::absent && (capabilities.contains("graphics") || capabilities == "all")) {
            return "Install libegl1 and libxext6, which NVIDIA's Vulkan driver needs, and check that the host has that "
                   "driver: a headless or compute-only package lacks it.";
        }
        return "A container gets NVIDIA's Vulkan driver only on request: start it with "
               "`--gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics`.";
    }
    if (machine.is_container && machine.other_cards > 0 && machine.render_node == Node::absent) {
        return "This container was started without GPU access: start it with `--device /dev/dri`.";
    }
    if (machine.render_node == Node::forbidden) {
        return "This user may not open /dev/dri/renderD*: join the render group, and log in again.";
    }
    if (has_nvidia_gpu(facts)) {
        return "Install the Vulkan part of NVIDIA's driver (nvidia-vulkan-icd on Debian, libnvidia-gl on Ubuntu).";
    }
    return "For an AMD or Intel GPU, or for Mesa's software adapter, install mesa-vulkan-drivers.";
}

}  // namespace

std::vector<Finding> diagnose_webgpu(const Facts& facts) {
    const Verdict lack = has_gpu(facts) ? Verdict::warning : Verdict::note;
    if (!facts.webgpu.wgpu_error.empty()) {
        return {{lack, "There are no webgpu devices, because wgpu-native does not load.", facts.webgpu.wgpu_error}};
    }
    // Hardware comes first.
    const auto best = std::ranges::find(facts.devices, DeviceKind::webgpu, &DeviceInfo::kind);
    if (best != facts.devices.end() && !best->is_software) {
        return {{Verdict::ok, text("WebGPU reaches a GPU through Vulkan: {}.", best->model)}};
    }
    if (best != facts.devices.end()) {
        return {{lack,
                 text("The only Vulkan adapter is a software one, {}. It runs on the processor, more slowly than the "
                      "cpu device.",
                      best->model),
                 has_gpu(facts) || facts.vulkan_driver_files ? how_to_reach_gpu(facts) : ""}};
    }
    if (!facts.webgpu.has_vulkan_loader) {
        return {{lack, "There are no webgpu devices, because there is no Vulkan loader, libvulkan.so.1.",
                 "Install it: libvulkan1 on Debian and Ubuntu, vulkan-loader on Fedora."}};
    }
    return {{lack, "There is no Vulkan adapter, and so no webgpu device.", how_to_reach_gpu(facts)}};
}

}  // namespace lanewise::cli::doctor
