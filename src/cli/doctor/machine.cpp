#include "cli/doctor/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

namespace lanewise::cli::doctor {
namespace {

namespace fs = std::filesystem;

std::string first_line(const fs::path& file) {
    std::string line;
    std::getline(std::ifstream(file), line);
    return line;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
    std::vector<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        entries.push_back(entry->path());
    }
    return entries;
}

bool is_there(const fs::path& path) { return ::access(path.c_str(), F_OK) == 0; }

Node node_at(const fs::path& path) {
    if (!is_there(path)) return Node::absent;
    return ::access(path.c_str(), R_OK | W_OK) == 0 ? Node::usable : Node::forbidden;
}

void count_cards(const fs::path& root, Machine& machine) {
    for (const fs::path& device : entries_of(root / "sys/bus/pci/devices")) {
        // Class 3 is display controllers, those with no output too. A card's audio device has the same vendor.
        if (!first_line(device / "class").starts_with("0x03")) continue;
        const std::string vendor = first_line(device / "vendor");
        if (vendor == "0x10de") ++machine.nvidia_cards;
        if (vendor == "0x1002" || vendor == "0x8086") ++machine.other_cards;
        std::error_code unbound;
        if (fs::read_symlink(device / "driver", unbound).filename() == "nouveau") machine.nouveau_holds_card = true;
    }
}

/// "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.14  Thu Feb 22 ...", in a wording that varies.
std::string module_release(const fs::path& root) {
    std::istringstream words(first_line(root / "proc/driver/nvidia/version"));
    for (std::string word; words >> word;) {
        if (word.contains('.') && word.find_first_not_of("0123456789.") == std::string::npos) return word;
    }
    return first_line(root / "sys/module/nvidia/version");
}

bool is_container(const fs::path& root) {
    const std::string group = first_line(root / "proc/1/cgroup");
    return is_there(root / ".dockerenv") || is_there(root / "run/.containerenv") ||
           is_there(root / "run/secrets/kubernetes.io") || group.contains("docker") || group.contains("kubepods") ||
           group.contains("lxc");
}

}  // namespace

Machine survey_machine(const fs::path& root) {
    Machine machine{.is_container = is_container(root),
                    .is_wsl = is_there(root / "dev/dxg"),
                    .module_release = module_release(root),
                    .nvidia_node = node_at(root / "dev/nvidiactl")};
    count_cards(root, machine);
    for (const fs::path& node : entries_of(root / "dev/dri")) {
        if (!node.filename().string().starts_with("renderD")) continue;
        machine.render_node = std::max(machine.render_node, node_at(node));
    }
    return machine;
}

}  // namespace lanewise::cli::doctor
