#include "cli/bench/llama_bench.hpp"

#include "cli/process.hpp"
#include "formats/json.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"

namespace lanewise::cli {

Result<PeerResult> run_llama_bench(const std::string& program, const std::filesystem::path& model,
                                   const DeviceInfo& device, const DecodeWork& work) {
    if (model.string().contains(',')) {
        return failure(ErrorKind::invalid_argument, "{}: llama-bench splits a path at commas; rename the file",
                       model.string());
    }
    Arguments arguments{program, "-m", model, "-fa", "1", work.is_prompt ? "-n" : "-p", "0", "-o", "jsonl"};
    arguments.insert(arguments.end(), {work.is_prompt ? "-p" : "-n", text("{}", work.tokens), "-d",
                                       text("{}", work.depth), "-r", text("{}", work.repetitions)});
    if (device.kind == DeviceKind::cpu) {
        arguments.insert(arguments.end(), {"-ngl", "0", "-t", text("{}", device.compute_units)});
    } else {
        // Naming the device also stops a build with no CUDA from being timed on the CPU.
        arguments.insert(arguments.end(),
                         {"-ngl", "999", "-dev", "CUDA" + device.name.substr(device.name.find(':') + 1)});
    }

    const FinishedProcess finished = LW_TRY(run_process(arguments, Capture::output));
    if (finished.status != 0) return failure(ErrorKind::io, "{}: it ended with status {}", program, finished.status);
    const auto report = LW_TRY(formats::Json::parse(finished.output, text("the output of {}", program)));
    PeerResult result;
    result.rate = {LW_TRY(report.get<double>("avg_ts")), LW_TRY(report.get<double>("stddev_ts"))};
    const auto backends = LW_TRY(report.get_or<std::string_view>("backends", "unknown"));
    const auto commit = LW_TRY(report.get_or<std::string_view>("build_commit", "unknown"));
    result.build = formats::printable(text("{}, commit {}", backends, commit));
    return result;
}

}  // namespace lanewise::cli
