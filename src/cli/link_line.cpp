#include "cli/link_line.hpp"

#include "toolchain.hpp"

#include <algorithm>

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

bool is_used(const toolchain::Library& library, const std::vector<std::string>& included_files) {
    const auto is_included = [&](const std::string& header) {
        const std::string part = "/" + header;
        return std::ranges::any_of(included_files, [&](const std::string& file) {
            return header.ends_with('/') ? file.contains(part) : file.ends_with(part);
        });
    };
    return library.headers.empty() || std::ranges::any_of(library.headers, is_included);
}

/// What two libraries share keeps its later place, after both.
std::vector<std::string> items_to_link(const std::vector<std::string>& included_files) {
    std::vector<std::string> items;
    for (const toolchain::Library& library : toolchain::libraries) {
        if (!is_used(library, included_files)) continue;
        for (const std::string& item : library.link_line) {
            std::erase(items, item);
            items.push_back(item);
        }
    }
    return items;
}

}  // namespace

LinkLine link_line_for(const std::vector<std::string>& included_files) {
    const fs::path tool_libraries = installation::tools() / "lib";
    LinkLine line{.flags = toolchain::link_flags};
    line.flags.push_back("--sysroot=" + toolchain::sysroot);
    bool has_shared_library = false;
    for (const std::string& item : items_to_link(included_files)) {
        const fs::path name = fs::path(item).filename();
        if (item.starts_with('-')) {
            line.flags.push_back(item);
        } else if (item.ends_with(".a")) {
            line.archives.push_back(item.starts_with("tools/") ? tool_libraries / name : installation::prefix() / item);
            line.flags.push_back(line.archives.back());
        } else {
            // Given a path, the linker would record it for a library that has no name of its own, as wgpu-native.
            line.flags.push_back("-l:" + name.string());
            has_shared_library = true;
        }
    }
    if (!has_shared_library) return line;
    // Those libraries load the shared libstdc++, and a process must have only one.
    std::erase_if(line.flags, [](const std::string& flag) { return flag.starts_with("-static-"); });
    line.flags.insert(line.flags.end(),
                      {"-L" + tool_libraries.string(), "-Xlinker", "-rpath=$ORIGIN/../lib:" + tool_libraries.string()});
    return line;
}

}  // namespace lanewise::cli
