#include "cli/doctor/diagnosis.hpp"

#include "message/message.hpp"

namespace lanewise::cli::doctor {
namespace {

Finding judge_compiler(const Facts& facts) {
    if (facts.compiler) return {Verdict::ok, "The compiler is installed and runs."};
    const Error& error = facts.compiler.error();
    if (error.kind() == ErrorKind::not_found) {
        return {Verdict::note,
                "There is no compiler, so `run`, `build` and `inspect` refuse. Built programs need none.",
                error.message()};
    }
    return {Verdict::problem, text("The compiler does not run: {}", error.message()),
            "Install Lanewise again, or run `./dev build` in its checkout."};
}

Finding judge_default_device(const Facts& facts) {
    const bool is_chosen = !facts.lanewise_device.value_or("").empty();
    if (facts.default_device) {
        return {Verdict::ok, text("Programs use {} by default{}.", *facts.default_device,
                                  is_chosen ? ", as LANEWISE_DEVICE says" : "")};
    }
    std::string names;
    for (const DeviceInfo& device : facts.devices) names += (names.empty() ? "" : ", ") + device.name;
    std::string remedy;
    if (!names.empty())
        remedy = text("{} LANEWISE_DEVICE{} to one of {}.", is_chosen ? "Unset" : "Set", is_chosen ? ", or set it" : "",
                      names);
    return {Verdict::problem, text("The default device does not open: {}", facts.default_device.error().message()),
            remedy};
}

}  // namespace

std::vector<Finding> diagnose(const Facts& facts) {
    std::vector<Finding> findings = diagnose_cuda(facts);
    for (Finding& finding : diagnose_webgpu(facts)) findings.push_back(std::move(finding));
    findings.push_back(judge_compiler(facts));
    findings.push_back(judge_default_device(facts));
    return findings;
}

}  // namespace lanewise::cli::doctor
