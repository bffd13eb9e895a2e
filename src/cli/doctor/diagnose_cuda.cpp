#include "cli/doctor/diagnosis.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"
#include "runtime/cuda/cuda.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/program.hpp"

#include <algorithm>

namespace lanewise::cli::doctor {
namespace {

using cuda::DriverState;

constexpr const char* give_container_gpus =
    "Start the container with `docker run --gpus all` (Podman: `--device nvidia.com/gpu=all`; Kubernetes: a limit on "
    "nvidia.com/gpu). The host needs NVIDIA's driver and Container Toolkit. Install no driver inside the container.";

int needed_release() { return cuda::release_for_ptx(shipped_ptx_version); }

std::string install_driver() {
    return text(
        "Install NVIDIA's driver for CUDA {} or later from your distribution, and reboot. No CUDA toolkit is needed.",
        cuda::release_name(needed_release()));
}

std::string cards_on_bus(const Machine& machine) {
    return machine.nvidia_cards == 1 ? "An NVIDIA card is on the PCI bus"
                                     : text("{} NVIDIA cards are on the PCI bus", machine.nvidia_cards);
}

std::string driver_name(const cuda::DriverSurvey& driver) {
    return driver.release.empty() ? "The NVIDIA driver" : text("NVIDIA driver {}", driver.release);
}

bool host_has_card(const Machine& machine) { return machine.nvidia_cards > 0 || !machine.module_release.empty(); }

bool is_shut_out(const Machine& machine) {
    return machine.is_container && machine.nvidia_node == Node::absent && !machine.is_wsl;
}

Finding shut_out(const Machine& machine) {
    if (host_has_card(machine)) {
        return {Verdict::warning, "The host has an NVIDIA card, but this container was started without GPU access.",
                give_container_gpus};
    }
    return {
        Verdict::note,
        "There is no NVIDIA driver that works in this container, and no NVIDIA card on the PCI bus. If the host has "
        "one, the container was started without GPU access.",
        give_container_gpus};
}

Finding without_library(const Facts& facts) {
    const Machine& machine = facts.machine;
    if (is_shut_out(machine)) return shut_out(machine);
    if (machine.is_wsl) {
        return {Verdict::note, "There is no NVIDIA driver in this WSL system.",
                "If the machine has an NVIDIA card, install its driver on Windows, and none inside WSL."};
    }
    if (machine.is_container) {
        return {Verdict::warning,
                "This container has a GPU, but was not given the NVIDIA driver's library, libcuda.so.1.",
                "Start it with `--gpus all -e NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics`."};
    }
    if (!machine.module_release.empty()) {
        return {Verdict::warning,
                text("NVIDIA's kernel module {} is loaded, but the driver's library, libcuda.so.1, is missing.",
                     machine.module_release),
                "Install the driver's compute library of the same release (libcuda1 on Debian, libnvidia-compute on "
                "Ubuntu)."};
    }
    if (machine.nvidia_cards == 0)
        return {Verdict::note, "There is no NVIDIA driver, and no NVIDIA card on the PCI bus."};
    return {Verdict::warning,
            text("{}, but there is no NVIDIA driver.{}", cards_on_bus(machine),
                 machine.nouveau_holds_card ? " The nouveau driver, which is in use, has no CUDA." : ""),
            install_driver()};
}

Finding mismatch(const Facts& facts) {
    const auto shown = [](const std::string& release) { return release.empty() ? "" : text(" ({})", release); };
    return {
        Verdict::problem,
        text("The NVIDIA driver's library{} and its kernel module{} are of different releases.",
             shown(facts.driver.release), shown(facts.machine.module_release)),
        facts.machine.is_container
            ? "Remove the driver's libraries, and any cuda-compat package, from the image: the host supplies them."
            : "Reboot, since the driver was probably updated while its old module was loaded. If that does not help, "
              "reinstall the driver, and take any other libcuda.so.1 off LD_LIBRARY_PATH."};
}

/// The library is there, and did not start.
Finding not_started(const Facts& facts) {
    const Machine& machine = facts.machine;
    const cuda::DriverSurvey& driver = facts.driver;
    if (driver.state == DriverState::stub) {
        return {Verdict::problem, "The libcuda.so.1 that is found is the CUDA toolkit's stub, which is no driver.",
                "Take the toolkit's stubs folder off LD_LIBRARY_PATH."};
    }
    if (driver.state == DriverState::module_mismatch) return mismatch(facts);
    if (is_shut_out(machine)) return shut_out(machine);
    if (machine.nvidia_node == Node::forbidden) {
        return {Verdict::problem, "This user may not open the GPU's device file, /dev/nvidiactl.",
                "Join the group that owns it, which is usually video, and log in again."};
    }
    if (driver.state == DriverState::sees_no_gpu && facts.cuda_visible_devices) {
        return {Verdict::warning,
                text("{} sees no GPU: CUDA_VISIBLE_DEVICES is \"{}\", which hides every card.", driver_name(driver),
                     formats::printable(*facts.cuda_visible_devices)),
                "Unset CUDA_VISIBLE_DEVICES, or set it to numbers that `nvidia-smi -L` lists."};
    }
    if (machine.nvidia_node == Node::absent && !machine.is_wsl && !host_has_card(machine)) {
        return {Verdict::note,
                text("{} is installed, but there is no NVIDIA card on the PCI bus.", driver_name(driver))};
    }
    if (machine.nvidia_cards > 0 && machine.module_release.empty() && !machine.is_container) {
        return {Verdict::problem,
                text("{} and the driver's library is installed, but NVIDIA's kernel module is not loaded.",
                     cards_on_bus(machine)),
                machine.nouveau_holds_card
                    ? "The nouveau module holds the card: blacklist it, and reboot."
                    : "Run `sudo modprobe nvidia`. It fails if the module was not built for this "
                      "kernel, or if Secure Boot refuses its signature."};
    }
    if (!driver.release.empty() && !machine.module_release.empty() && driver.release != machine.module_release) {
        return mismatch(facts);
    }
    return {Verdict::problem, text("{} did not start: {}.", driver_name(driver), driver.error),
            "See what `nvidia-smi` and `sudo dmesg` say. A reboot often helps."};
}

Finding judge_release(const cuda::DriverSurvey& driver) {
    const std::string serves = text("{} serves CUDA {}", driver_name(driver), cuda::release_name(driver.serves));
    if (driver.serves >= needed_release()) {
        return {Verdict::ok, text("{}, which is new enough. No CUDA toolkit is needed.", serves)};
    }
    return {Verdict::problem,
            text("{}, which is too old: Lanewise's kernels are in PTX up to {}.{}, which needs CUDA {}.", serves,
                 shipped_ptx_version / 10, shipped_ptx_version % 10, cuda::release_name(needed_release())),
            "Update the driver. Its version is not the toolkit's, which `nvcc --version` prints: a newer toolkit "
            "changes nothing, and none is needed."};
}

}  // namespace

bool is_supported(const DeviceInfo& device) {
    return device.kind != DeviceKind::cuda || device.compute_capability >= cuda::oldest_capability;
}

std::vector<Finding> diagnose_cuda(const Facts& facts) {
    if (facts.driver.state == DriverState::absent) return {without_library(facts)};
    if (facts.driver.state != DriverState::working) return {not_started(facts)};
    std::vector<Finding> findings{judge_release(facts.driver)};
    for (const DeviceInfo& device : facts.devices) {
        if (is_supported(device)) continue;
        findings.push_back(
            {Verdict::warning,
             text("{} ({}) is too old: it has compute capability {}.{}, and kernels need {}.{}.", device.name,
                  device.model, device.compute_capability / 10, device.compute_capability % 10,
                  cuda::oldest_capability / 10, cuda::oldest_capability % 10),
             "Use it through Vulkan, as a webgpu device."});
    }
    const auto seen = std::ranges::count(facts.devices, DeviceKind::cuda, &DeviceInfo::kind);
    if (facts.cuda_visible_devices && seen < facts.machine.nvidia_cards) {
        findings.push_back(
            {Verdict::note,
             text("CUDA_VISIBLE_DEVICES is \"{}\", and the driver shows {} of the {} NVIDIA cards on the PCI bus.",
                  formats::printable(*facts.cuda_visible_devices), seen, facts.machine.nvidia_cards),
             "Unset it to use the others."});
    }
    return findings;
}

}  // namespace lanewise::cli::doctor
