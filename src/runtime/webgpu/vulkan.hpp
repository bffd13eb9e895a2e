#pragma once
// What WebGPU hides of the Vulkan beneath it: where drivers are looked for, what they offer, and how large a GPU is.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::webgpu {

/// While it lives, Vulkan's loader also finds the lavapipe that is installed with the libraries in `library_folder`.
/// The system's drivers stay visible, and a user's own list of drivers still replaces both. Make one at most.
class LavapipeOffer {
public:
    explicit LavapipeOffer(const std::string& library_folder);
    LavapipeOffer(const LavapipeOffer&) = delete;
    LavapipeOffer& operator=(const LavapipeOffer&) = delete;
    ~LavapipeOffer();

private:
    char** original_ = nullptr;
    char** extended_ = nullptr;
};

/// A number is 0 where the driver does not give it.
struct VulkanCard {
    std::uint32_t vendor_id = 0;
    std::uint32_t device_id = 0;
    std::size_t memory_bytes = 0;
    std::size_t max_allocation_bytes = 0;
    std::uint32_t compute_units = 0;
    std::uint32_t subgroup_size = 0;
};

/// Empty unless WebGPU has already loaded Vulkan.
std::vector<VulkanCard> vulkan_cards();
/// The extensions that an instance can have, such as "VK_KHR_xlib_surface". Empty likewise.
std::vector<std::string> vulkan_extensions();

}  // namespace lanewise::webgpu
