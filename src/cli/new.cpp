#include "cli/compilation.hpp"
#include "cli/shell_word.hpp"
#include "cli/starter_project.hpp"
#include "formats/atomic_file.hpp"
#include "formats/json_text.hpp"
#include "installation/installation.hpp"
#include "message/message.hpp"

#include <array>
#include <cstdio>
#include <memory>

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_name = 64;
/// Targets and files that CMake's generators make in every build folder.
constexpr auto reserved_names = std::to_array<std::string_view>(
    {"all", "clean", "depend", "help", "install", "preinstall", "default_target", "edit_cache", "rebuild_cache",
     "cmake_check_build_system", "cmake_force", "ALL_BUILD", "INSTALL", "ZERO_CHECK", "CMakeFiles", "Makefile"});

Result<void> check_name(const std::string& name) {
    const auto is_allowed = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte == '-'; };
    if (name.empty() || name.size() > longest_name || name.front() == '-' || !std::ranges::all_of(name, is_allowed)) {
        return failure(ErrorKind::invalid_argument,
                       "'{}' cannot name a project: use 1 to {} ASCII letters, digits, '_' and '-', with no '-' first",
                       formats::printable(name), longest_name);
    }
    if (std::ranges::contains(reserved_names, name)) {
        return failure(ErrorKind::invalid_argument, "'{}' cannot name a project: CMake keeps that name", name);
    }
    return {};
}

/// The folder appears whole or not at all.
Result<void> write_folder(const fs::path& folder, const std::vector<ProjectFile>& files) {
    std::error_code error;
    if (fs::exists(fs::symlink_status(folder, error))) {
        return failure(ErrorKind::invalid_argument, "{}: it already exists; choose another name", folder.string());
    }
    const ScratchFolder scratch = LW_TRY(ScratchFolder::create_in(folder.parent_path()));
    const fs::path unfinished = scratch / "project";
    fs::create_directory(unfinished, error);
    if (error) return formats::system_failure(folder.string(), "create it", error.value());
    for (const ProjectFile& file : files) LW_TRY(formats::write_atomically(unfinished / file.name, file.contents));
    // This fails if anything but an empty folder has appeared there meanwhile.
    fs::rename(unfinished, folder, error);
    if (error) return formats::system_failure(folder.string(), "create it", error.value());
    return {};
}

Result<void> make_project(std::string path) {
    while (path.ends_with('/')) path.pop_back();
    const std::string name = fs::path(path).filename();
    LW_TRY(check_name(name));
    LW_TRY(find_compiler());
    const fs::path tools = installation::tools();
    // With "./", `cd` takes the path neither for a flag nor from CDPATH.
    const fs::path folder = path.starts_with("./") ? fs::path(path) : "." / fs::path(path);
    LW_TRY(write_folder(folder, starter_project(name, installation::prefix(), tools)));

    const std::string cmake = shell_word(tools / "bin/cmake");
    std::fprintf(stderr, "Made the project %s. To build and run it:\n", name.c_str());
    std::printf("cd %s\n%s --preset default\n%s --build build\nbuild/%s\n", shell_word(folder).c_str(), cmake.c_str(),
                cmake.c_str(), name.c_str());
    return {};
}

}  // namespace

Command new_command() {
    const auto path = std::make_shared<std::string>();
    return {.name = "new",
            .help = "Make a CMake project with one kernel",
            .options = {{.names = "NAME",
                         .help = "The folder to make; the last part of its path names the program",
                         .value = path.get(),
                         .required = true}},
            .run = [path] { return make_project(*path); }};
}

}  // namespace lanewise::cli
