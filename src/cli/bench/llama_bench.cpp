#include "cli/bench/llama_bench.hpp"

#include "cli/process.hpp"
#include "formats/json.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <ranges>

namespace lanewise::cli {
namespace {

Result<std::string> output_of(Arguments arguments, const DeviceInfo& device) {
    if (device.kind == DeviceKind::cpu) {
        arguments.insert(arguments.end(), {"-ngl", "0", "-t", text("{}", device.compute_units)});
    } else {
        // Naming the device also stops a build with no CUDA from being timed on the CPU.
        arguments.insert(arguments.end(),
                         {"-ngl", "999", "-dev", "CUDA" + device.name.substr(device.name.find(':') + 1)});
    }
    FinishedProcess finished = LW_TRY(run_process(arguments, Capture::output));
    if (finished.status == 0) return std::move(finished.output);
    return failure(ErrorKind::io, "{}: it ended with status {}", arguments.front(), finished.status);
}

/// Its first run is left out, as ours is.
Result<PeerResult> run_batched(const std::string& program, const std::filesystem::path& model, const DeviceInfo& device,
                               const LlmWork& work) {
    if (work.depth == 0)
        return failure(ErrorKind::invalid_argument, "llama-batched-bench needs a --depth of 1 or more");
    std::string runs = text("{}", work.texts);
    for (std::uint32_t run = 0; run < work.repetitions; ++run) runs += text(",{}", work.texts);
    const std::string output = LW_TRY(output_of(
        {program, "-m", model, "-fa", "on", "--output-format", "jsonl", "-npl", runs, "-npp", text("{}", work.depth),
         "-ntg", text("{}", work.tokens), "-c", text("{}", options_for(work).cache_positions)},
        device));
    std::vector<double> rates;
    for (const auto line : std::views::split(output, '\n')) {
        if (!std::string_view(line).starts_with('{')) continue;
        const auto report = LW_TRY(formats::Json::parse(std::string_view(line), text("the output of {}", program)));
        rates.push_back(LW_TRY(report.get<double>("speed_tg")));
    }
    if (rates.size() != work.repetitions + 1ULL)
        return failure(ErrorKind::bad_data, "{}: it reported {} runs of {}", program, rates.size(),
                       work.repetitions + 1ULL);
    return PeerResult{Rate::of({rates.begin() + 1, rates.end()}), "llama-batched-bench"};
}

}  // namespace

Result<PeerResult> run_llama_bench(const std::string& program, const std::filesystem::path& model,
                                   const DeviceInfo& device, const LlmWork& work) {
    if (work.texts > 1)
        return run_batched(std::filesystem::path(program).replace_filename("llama-batched-bench"), model, device, work);
    if (model.string().contains(',')) {
        return failure(ErrorKind::invalid_argument, "{}: llama-bench splits a path at commas; rename the file",
                       model.string());
    }
    const std::string output = LW_TRY(output_of({program, "-m", model, "-fa", "1", work.is_prompt ? "-n" : "-p", "0",
                                                 "-o", "jsonl", work.is_prompt ? "-p" : "-n", text("{}", work.tokens),
                                                 "-d", text("{}", work.depth), "-r", text("{}", work.repetitions)},
                                                device));
    const auto report = LW_TRY(formats::Json::parse(output, text("the output of {}", program)));
    PeerResult result;
    result.rate = {LW_TRY(report.get<double>("avg_ts")), LW_TRY(report.get<double>("stddev_ts"))};
    const auto backends = LW_TRY(report.get_or<std::string_view>("backends", "unknown"));
    const auto commit = LW_TRY(report.get_or<std::string_view>("build_commit", "unknown"));
    result.build = formats::printable(text("{}, commit {}", backends, commit));
    return result;
}

}  // namespace lanewise::cli
