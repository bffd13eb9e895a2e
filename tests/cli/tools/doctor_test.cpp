// What `doctor` makes of machines that are described to it, and how it reads a machine's files.

#include "cli/doctor/diagnosis.hpp"
#include "support/temporary_folder.hpp"

#include <catch2/catch_test_macros.hpp>

namespace lanewise::cli::doctor {
namespace {

using cuda::DriverState;

const DeviceInfo hopper{.name = "cuda:0", .model = "H100", .kind = DeviceKind::cuda, .compute_capability = 90};
const DeviceInfo adapter{.name = "webgpu:0", .model = "H100", .kind = DeviceKind::webgpu};
const DeviceInfo lavapipe{.name = "webgpu:0", .model = "llvmpipe", .kind = DeviceKind::webgpu, .is_software = true};
const DeviceInfo processor{.name = "cpu"};

Facts healthy() {
    return {.machine = {.nvidia_cards = 1, .module_release = "550.54.14", .nvidia_node = Node::usable},
            .driver = {DriverState::working, 12040, "550.54.14"},
            .webgpu = {.has_vulkan_loader = true},
            .devices = {hopper, adapter, processor},
            .default_device = "cuda:0"};
}

/// Of the findings, just one is not `ok`. It has this verdict, and its statement and remedy hold these words.
void expect(const std::vector<Finding>& findings, Verdict verdict, std::initializer_list<const char*> words) {
    std::string said;
    std::vector<Verdict> verdicts;
    for (const Finding& finding : findings) {
        if (finding.verdict == Verdict::ok) continue;
        said += finding.statement + '\n' + finding.remedy + '\n';
        verdicts.push_back(finding.verdict);
    }
    INFO(said);
    CHECK(verdicts == std::vector{verdict});
    for (const char* word : words) CHECK(said.contains(word));
}

TEST_CASE("a healthy machine has nothing to mend") {
    for (const Finding& finding : diagnose(healthy())) {
        INFO(finding.statement);
        CHECK(finding.verdict == Verdict::ok);
        CHECK(finding.remedy.empty());
    }
}

TEST_CASE("a missing NVIDIA driver is judged by what else is there") {
    Facts facts;
    expect(diagnose_cuda(facts), Verdict::note, {"no NVIDIA driver", "no NVIDIA card"});
    facts.machine.is_wsl = true;
    expect(diagnose_cuda(facts), Verdict::note, {"on Windows"});
    facts.machine = {.is_container = true};
    expect(diagnose_cuda(facts), Verdict::note, {"no NVIDIA driver", "--gpus all"});
    facts.machine.nvidia_cards = 2;
    expect(diagnose_cuda(facts), Verdict::warning, {"without GPU access", "--gpus all"});
    facts.machine.nvidia_node = Node::usable;
    expect(diagnose_cuda(facts), Verdict::warning, {"libcuda.so.1", "NVIDIA_DRIVER_CAPABILITIES=compute"});
    facts.machine = {.nvidia_cards = 2, .nouveau_holds_card = true};
    expect(diagnose_cuda(facts), Verdict::warning, {"2 NVIDIA cards", "nouveau", "CUDA 12.0", "No CUDA toolkit"});
    facts.machine = healthy().machine;
    expect(diagnose_cuda(facts), Verdict::warning, {"550.54.14 is loaded", "libcuda.so.1"});
}

TEST_CASE("an NVIDIA driver that does not start is explained") {
    Facts facts = healthy();
    facts.driver.state = DriverState::sees_no_gpu;
    SECTION("hidden cards") {
        facts.cuda_visible_devices = "";
        expect(diagnose_cuda(facts), Verdict::warning, {"CUDA_VISIBLE_DEVICES is \"\"", "Unset"});
    }
    SECTION("a container with the library and no device") {
        facts.machine.is_container = true;
        facts.machine.nvidia_node = Node::absent;
        expect(diagnose_cuda(facts), Verdict::warning, {"without GPU access", "--gpus all"});
    }
    SECTION("no card") {
        facts.machine = {};
        expect(diagnose_cuda(facts), Verdict::note, {"no NVIDIA card"});
    }
    SECTION("no kernel module") {
        facts.machine = {.nvidia_cards = 1};
        expect(diagnose_cuda(facts), Verdict::problem, {"not loaded", "modprobe nvidia"});
    }
    SECTION("no permission") {
        facts.machine.nvidia_node = Node::forbidden;
        expect(diagnose_cuda(facts), Verdict::problem, {"/dev/nvidiactl", "group"});
    }
    SECTION("the toolkit's stub") {
        facts.driver.state = DriverState::stub;
        expect(diagnose_cuda(facts), Verdict::problem, {"stub", "LD_LIBRARY_PATH"});
    }
    SECTION("a module of another release, whether or not the driver says so") {
        facts.driver.release = "570.86.10";
        for (const DriverState state : {DriverState::module_mismatch, DriverState::failed}) {
            facts.driver.state = state;
            expect(diagnose_cuda(facts), Verdict::problem, {"library (570.86.10)", "module (550.54.14)", "Reboot"});
        }
    }
    SECTION("anything else") {
        facts.driver = {.state = DriverState::failed, .error = "CUDA_ERROR_UNKNOWN"};
        expect(diagnose_cuda(facts), Verdict::problem, {"CUDA_ERROR_UNKNOWN", "nvidia-smi"});
    }
}

TEST_CASE("a driver or a card that is too old is named with both versions") {
    Facts facts = healthy();
    facts.driver = {DriverState::working, 11080, "520.61.05"};
    expect(diagnose(facts), Verdict::problem,
           {"520.61.05 serves CUDA 11.8", "PTX up to 8.0", "needs CUDA 12.0", "not the toolkit's", "none is needed"});
    facts.driver.serves = 12000;
    facts.devices.front().compute_capability = 70;
    expect(diagnose(facts), Verdict::warning, {"cuda:0", "capability 7.0", "need 7.5", "webgpu"});
}

TEST_CASE("cards that CUDA_VISIBLE_DEVICES leaves out are counted") {
    Facts facts = healthy();
    facts.machine.nvidia_cards = 4;
    facts.cuda_visible_devices = "2";
    expect(diagnose(facts), Verdict::note, {"\"2\"", "1 of the 4"});
}

TEST_CASE("the lack of a hardware Vulkan adapter is explained") {
    Facts facts{.webgpu = {.wgpu_error = "put it on the library path"}, .devices = {processor}};
    expect(diagnose_webgpu(facts), Verdict::note, {"wgpu-native", "library path"});
    facts.webgpu = {};
    expect(diagnose_webgpu(facts), Verdict::note, {"no Vulkan loader", "libvulkan1"});
    facts.webgpu.has_vulkan_loader = true;
    expect(diagnose_webgpu(facts), Verdict::note, {"no Vulkan adapter", "mesa-vulkan-drivers"});
    facts.devices.push_back(lavapipe);
    expect(diagnose_webgpu(facts), Verdict::note, {"software", "llvmpipe"});
    facts.machine = {.other_cards = 1, .render_node = Node::forbidden};
    expect(diagnose_webgpu(facts), Verdict::warning, {"render group"});
    facts.machine = {.is_container = true, .other_cards = 1};
    expect(diagnose_webgpu(facts), Verdict::warning, {"--device /dev/dri"});
    facts.machine = healthy().machine;
    expect(diagnose_webgpu(facts), Verdict::warning, {"nvidia-vulkan-icd"});
    facts.machine.is_container = true;
    facts.nvidia_driver_capabilities = "compute,utility";
    expect(diagnose_webgpu(facts), Verdict::warning, {"NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics"});
    facts.nvidia_driver_capabilities = "all";
    expect(diagnose_webgpu(facts), Verdict::warning, {"libegl1"});
    facts.vulkan_driver_files = "only.json";
    expect(diagnose_webgpu(facts), Verdict::warning, {"VK_DRIVER_FILES", "only.json"});
}

TEST_CASE("a missing compiler is a note, and a broken one or a bad default device is a problem") {
    Facts facts = healthy();
    facts.compiler = std::unexpected(Error(ErrorKind::not_found, "lanewise-cc is missing"));
    expect(diagnose(facts), Verdict::note, {"no compiler", "lanewise-cc is missing"});
    facts.compiler = std::unexpected(Error(ErrorKind::bad_data, "it crashed"));
    expect(diagnose(facts), Verdict::problem, {"it crashed"});
    facts = healthy();
    facts.lanewise_device = "gpu";
    facts.default_device = std::unexpected(Error(ErrorKind::not_found, "there is no device called 'gpu'"));
    expect(diagnose(facts), Verdict::problem, {"'gpu'", "Unset LANEWISE_DEVICE", "cuda:0, webgpu:0, cpu"});
}

TEST_CASE("a machine is read from its /dev, /proc and /sys") {
    const test::TemporaryFolder folder;
    const auto plug = [&](const std::string& slot, const char* vendor, const char* kind) {
        folder.write("sys/bus/pci/devices/" + slot + "/vendor", vendor);
        folder.write("sys/bus/pci/devices/" + slot + "/class", kind);
    };
    Machine machine = survey_machine(folder.path());
    CHECK((!machine.is_container && machine.nvidia_cards == 0 && machine.nvidia_node == Node::absent));

    plug("0000:01:00.0", "0x10de", "0x030000");
    plug("0000:01:00.1", "0x10de", "0x040300");
    plug("0000:02:00.0", "0x10de", "0x030200");
    plug("0000:00:02.0", "0x8086", "0x030000");
    plug("0000:00:1f.0", "0x8086", "0x060100");
    std::filesystem::create_symlink("../drivers/nouveau", folder / "sys/bus/pci/devices/0000:02:00.0/driver");
    folder.write("proc/driver/nvidia/version",
                 "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  570.86.10  Release");
    for (const char* name : {".dockerenv", "dev/nvidiactl", "dev/dri/renderD128"}) folder.write(name, "");
    machine = survey_machine(folder.path());
    CHECK(machine.nvidia_cards == 2);
    CHECK(machine.other_cards == 1);
    CHECK(machine.module_release == "570.86.10");
    CHECK((machine.is_container && machine.nouveau_holds_card && !machine.is_wsl));
    CHECK((machine.nvidia_node == Node::usable && machine.render_node == Node::usable));
}

}  // namespace
}  // namespace lanewise::cli::doctor
