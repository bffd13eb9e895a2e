#include "cli/process.hpp"

#include "formats/system_failure.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

namespace lanewise::cli {
namespace {

std::vector<char*> as_argv(const Arguments& arguments) {
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

std::string read_to_end(int descriptor) {
    std::string contents;
    std::array<char, 65536> chunk;
    while (true) {
        const ssize_t count = read(descriptor, chunk.data(), chunk.size());
        if (count > 0) contents.append(chunk.data(), count);
        if (count == 0 || (count < 0 && errno != EINTR)) return contents;
    }
}

int status_of(int state) { return WIFEXITED(state) ? WEXITSTATUS(state) : 128 + WTERMSIG(state); }

}  // namespace

Result<FinishedProcess> run_process(const Arguments& arguments, Capture capture) {
    const std::string& program = arguments.front();
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return formats::system_failure(program, "make a pipe", errno);
    const auto [read_end, write_end] = ends;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (capture != Capture::nothing) posix_spawn_file_actions_adddup2(&actions, write_end, STDOUT_FILENO);
    if (capture == Capture::output_and_errors) posix_spawn_file_actions_adddup2(&actions, write_end, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    std::fflush(nullptr);
    pid_t child = 0;
    const int error = posix_spawnp(&child, program.c_str(), &actions, nullptr, as_argv(arguments).data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(write_end);

    FinishedProcess finished{.output = read_to_end(read_end)};
    close(read_end);
    if (error != 0) return formats::system_failure(program, "run it", error);

    int state = 0;
    while (waitpid(child, &state, 0) < 0) {
        if (errno != EINTR) return formats::system_failure(program, "wait for it", errno);
    }
    finished.status = status_of(state);
    return finished;
}

Result<int> supervise_process(const Arguments& arguments) {
    const std::string& program = arguments.front();
    sigset_t awaited;
    sigset_t before;
    sigemptyset(&awaited);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM}) sigaddset(&awaited, signal);
    // Were it ignored, as a parent may leave it, the child's status would be thrown away.
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    std::fflush(nullptr);
    pid_t child = 0;
    const int error = posix_spawnp(&child, program.c_str(), nullptr, &attributes, as_argv(arguments).data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) return formats::system_failure(program, "run it", error);

    while (true) {
        int state = 0;
        const pid_t ended = waitpid(child, &state, WNOHANG);
        if (ended < 0) return formats::system_failure(program, "wait for it", errno);
        if (ended == child) return status_of(state);
        siginfo_t received{};
        const int signal = sigwaitinfo(&awaited, &received);
        // The terminal's signals have reached the child already.
        if (signal > 0 && signal != SIGCHLD && received.si_code != SI_KERNEL) kill(child, signal);
    }
}

Error replace_process(const Arguments& arguments) {
    std::fflush(nullptr);
    execvp(arguments.front().c_str(), as_argv(arguments).data());
    return formats::system_failure(arguments.front(), "run it", errno).error();
}

}  // namespace lanewise::cli
