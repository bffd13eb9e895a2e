// lanewise doctor: gathers the facts, prints what they mean, and tries each device.

#include "cli/compilation.hpp"
#include "cli/doctor/diagnosis.hpp"
#include "cli/doctor/trial.hpp"
#include "formats/atomic_file.hpp"
#include "message/message.hpp"

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace lanewise::cli {
namespace {

using doctor::Finding;
using doctor::Verdict;

std::optional<std::string> variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

Result<void> try_compiler() {
    const ScratchFolder scratch = LW_TRY(ScratchFolder::create());
    const std::string file = scratch / "trial.cpp";
    LW_TRY(formats::write_atomically(file, "#include <lanewise/result.hpp>\n"));
    LW_TRY(Compilation::prepare({.file = file}));
    return {};
}

doctor::Facts gather_facts() {
    return {.machine = doctor::survey_machine(),
            .driver = cuda::survey_driver(),
            .webgpu = webgpu::survey_libraries(),
            .devices = Device::list(),
            .default_device = Device::open().transform([](const Device& device) { return device.info().name; }),
            .compiler = try_compiler(),
            .cuda_visible_devices = variable("CUDA_VISIBLE_DEVICES"),
            .nvidia_driver_capabilities = variable("NVIDIA_DRIVER_CAPABILITIES"),
            .vulkan_driver_files = variable("VK_DRIVER_FILES").or_else([] { return variable("VK_ICD_FILENAMES"); }),
            .lanewise_device = variable("LANEWISE_DEVICE")};
}

Finding trial_on(const std::string& name, const std::string& model) {
    const Result<void> tried = doctor::try_device(name);
    if (tried) return {Verdict::ok, text("{} ({}) ran a kernel.", name, model)};
    return {Verdict::problem, text("{} ({}) could not run a kernel.", name, model), tried.error().message()};
}

Result<void> examine() {
    int problems = 0;
    const auto report = [&](const Finding& finding) {
        constexpr const char* words[] = {"ok", "note", "warning", "problem"};
        std::printf("%-8s %s\n", words[std::to_underlying(finding.verdict)], finding.statement.c_str());
        if (!finding.remedy.empty()) std::printf("%-8s %s\n", "", finding.remedy.c_str());
        // The next trial may be of a driver that hangs or crashes.
        std::fflush(stdout);
        if (finding.verdict == Verdict::problem) ++problems;
    };
    const doctor::Facts facts = gather_facts();
    for (const Finding& finding : doctor::diagnose(facts)) report(finding);
    bool has_cpu = false;
    for (const DeviceInfo& device : facts.devices) {
        if (doctor::is_supported(device)) report(trial_on(device.name, device.model));
        has_cpu = has_cpu || device.kind == DeviceKind::cpu;
    }
    // Only a bad setting hides the processor, and the trial names it.
    if (!has_cpu) report(trial_on("cpu", "the processor"));
    if (problems == 0) return {};
    return failure(ErrorKind::driver, "doctor found {} problem{}", problems, problems == 1 ? "" : "s");
}

}  // namespace

Command doctor_command() {
    return {.name = "doctor", .help = "Say what is installed, what is wrong and what to do about it", .run = examine};
}

}  // namespace lanewise::cli
