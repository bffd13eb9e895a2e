// lanewise profile: runs a command whose processes log their work, then reports on the log.

#include "cli/command.hpp"
#include "cli/process.hpp"
#include "cli/profile/trace_file.hpp"
#include "cli/scratch_folder.hpp"
#include "formats/atomic_file.hpp"
#include "formats/mapped_file.hpp"
#include "message/message.hpp"

#include <cstdio>
#include <cstdlib>
#include <memory>

namespace lanewise::cli {
namespace {

struct ProfileSettings {
    Arguments command;
    std::string output = "lanewise-profile.json";
    std::string device;
    profile::Settings logging;
};

/// Before the command runs, so that a long run is not lost to a mistyped name.
Result<void> check_destination(const ProfileSettings& settings) {
    if (settings.output.empty()) return failure(ErrorKind::invalid_argument, "the output's name is empty");
    for (const std::string& word : settings.command) {
        std::error_code absent;
        if (!std::filesystem::equivalent(word, settings.output, absent)) continue;
        return failure(ErrorKind::invalid_argument,
                       "{}: the timeline would overwrite a file that the command names; choose another with -o",
                       settings.output);
    }
    LW_TRY(formats::AtomicFile::create(settings.output));
    return {};
}

void print_notes(const Timeline& timeline, const ProfileSettings& settings) {
    const auto note = [](const std::string& words) { std::fprintf(stderr, "lanewise: %s\n", words.c_str()); };
    if (timeline.programs.empty()) {
        note("the command opened no Lanewise device");
    } else if (timeline.operations.empty()) {
        note("the command waited for no kernel or copy");
    }
    if (timeline.reached_limit) {
        note(text("only the first {} operations of a process were timed; --limit allows more", settings.logging.limit));
    }
    if (timeline.unawaited > 0) {
        note(text("{} operation{} left out, as the program exited without waiting for the device", timeline.unawaited,
                  timeline.unawaited == 1 ? " is" : "s are"));
    }
    note(text("the timeline is in {}; open it at ui.perfetto.dev", settings.output));
}

/// Returns the command's exit status.
Result<int> run_and_report(const ProfileSettings& settings) {
    LW_TRY(check_destination(settings));
    const ScratchFolder scratch = LW_TRY(ScratchFolder::create());
    const std::string log_file = scratch / "log";
    LW_TRY(formats::write_atomically(log_file, profile::heading_for(settings.logging)));
    setenv(profile::log_variable, log_file.c_str(), 1);
    if (!settings.device.empty()) setenv("LANEWISE_DEVICE", settings.device.c_str(), 1);
    const int status = LW_TRY(supervise_process(settings.command));

    const formats::MappedFile log = LW_TRY(formats::MappedFile::open(log_file));
    const Timeline timeline = Timeline::read(log.characters());
    // The file comes first, as standard output may be a pipe that has closed.
    const Result<void> written = write_trace(timeline, settings.output);
    std::fputs(summarise(timeline).c_str(), stdout);
    std::fflush(stdout);
    LW_TRY(written);
    print_notes(timeline, settings);
    return status;
}

Result<void> profile_and_pass_status_on(const ProfileSettings& settings) {
    if (const int status = LW_TRY(run_and_report(settings)); status != 0) std::exit(status);
    return {};
}

}  // namespace

Command profile_command() {
    const auto settings = std::make_shared<ProfileSettings>();
    return {.name = "profile",
            .help = "Run a command, print the time of each kernel and copy, and write a timeline for Perfetto",
            .options = {{.names = "-o,--output", .help = "The timeline's file", .value = &settings->output},
                        {.names = "--device", .help = "The command's default device", .value = &settings->device},
                        {.names = "--whole-replays",
                         .help = "Time each replay of a recording as one operation, at its full speed",
                         .value = &settings->logging.whole_replays},
                        {.names = "--limit",
                         .help = "The most operations that one process times",
                         .value = &settings->logging.limit},
                        {.names = "COMMAND",
                         .help = "The program and its arguments, after --",
                         .value = &settings->command,
                         .required = true}},
            .run = [settings] { return profile_and_pass_status_on(*settings); }};
}

}  // namespace lanewise::cli
