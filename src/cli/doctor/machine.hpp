#pragma once
// What Linux says of the machine's GPUs, whether or not any driver works.

#include <cstdint>
#include <filesystem>
#include <string>

namespace lanewise::cli::doctor {

enum class Node : std::uint8_t { absent, forbidden, usable };

struct Machine {
    bool is_container = false;
    bool is_wsl = false;
    std::uint32_t nvidia_cards = 0;  ///< On the PCI bus, which a container usually sees whole.
    std::uint32_t other_cards = 0;   ///< AMD's and Intel's.
    bool nouveau_holds_card = false;
    std::string module_release;       ///< Of NVIDIA's kernel module; empty if that is not loaded.
    Node nvidia_node = Node::absent;  ///< /dev/nvidiactl.
    Node render_node = Node::absent;  ///< The best of /dev/dri/renderD*.
};

/// `root` holds /dev, /proc and /sys.
Machine survey_machine(const std::filesystem::path& root = "/");

}  // namespace lanewise::cli::doctor
