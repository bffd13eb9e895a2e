#include "runtime/webgpu/vulkan.hpp"

#include "message/message.hpp"
#include "runtime/host/symbol_binder.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

namespace lanewise::webgpu {
namespace vulkan {
namespace {

// The few structs of vulkan_core.h that are needed, with their `sType` values.

constexpr std::uint32_t version_1_1 = 1U << 22 | 1U << 12;
constexpr std::uint32_t device_local_heap = 1;

struct ApplicationInfo {
    std::uint32_t type = 0;
    const void* next = nullptr;
    const char* application_name = nullptr;
    std::uint32_t application_version = 0;
    const char* engine_name = nullptr;
    std::uint32_t engine_version = 0;
    std::uint32_t api_version = version_1_1;
};

struct InstanceCreateInfo {
    std::uint32_t type = 1;
    const void* next = nullptr;
    std::uint32_t flags = 0;
    const ApplicationInfo* application = nullptr;
    std::uint32_t layer_count = 0;
    const char* const* layers = nullptr;
    std::uint32_t extension_count = 0;
    const char* const* extensions = nullptr;
};

/// A struct in a chain of properties whose fields are all 32 bits wide. A driver skips those that it does not know.
template <std::size_t Words>
struct Properties {
    std::uint32_t type;
    void* next;
    std::uint32_t words[Words] = {};
};

struct Maintenance3Properties {
    std::uint32_t type = 1000168000;
    void* next = nullptr;
    std::uint32_t max_per_set_descriptors = 0;
    std::uint64_t max_allocation_bytes = 0;
};

struct MemoryProperties {
    std::uint32_t type_count;
    std::uint32_t types[32][2];
    std::uint32_t heap_count;
    struct Heap {
        std::uint64_t bytes;
        std::uint32_t flags;
    } heaps[16];
};

struct ExtensionProperties {
    char name[256];
    std::uint32_t version;
};

struct Loader {
    int (*enumerate_extensions)(const char*, std::uint32_t*, ExtensionProperties*);
    int (*create_instance)(const InstanceCreateInfo*, const void*, void**);
    void (*destroy_instance)(void*, const void*);
    int (*enumerate_devices)(void*, std::uint32_t*, void**);
    void (*get_properties)(void*, void*);
    void (*get_memory_properties)(void*, MemoryProperties*);

    /// Only if WebGPU has loaded the library.
    bool bind() {
        host::SymbolBinder find{host::loaded_library(host::vulkan_library)};
        if (find.library == nullptr) return false;
        find(enumerate_extensions, "vkEnumerateInstanceExtensionProperties");
        find(create_instance, "vkCreateInstance");
        find(destroy_instance, "vkDestroyInstance");
        find(enumerate_devices, "vkEnumeratePhysicalDevices");
        find(get_properties, "vkGetPhysicalDeviceProperties2");
        find(get_memory_properties, "vkGetPhysicalDeviceMemoryProperties");
        return find.missing == nullptr;
    }
};

VulkanCard describe(const Loader& loader, void* device) {
    Maintenance3Properties allocations;
    Properties<2> amd_cores{1000227000, &allocations};   // VkPhysicalDeviceShaderCoreProperties2AMD
    Properties<2> nvidia_cores{1000154001, &amd_cores};  // VkPhysicalDeviceShaderSMBuiltinsPropertiesNV
    Properties<4> subgroups{1000094000, &nvidia_cores};  // VkPhysicalDeviceSubgroupProperties
    Properties<256> general{1000059001, &subgroups};     // VkPhysicalDeviceProperties2, with room to spare
    loader.get_properties(device, &general);
    VulkanCard card{.vendor_id = general.words[2],
                    .device_id = general.words[3],
                    .max_allocation_bytes = allocations.max_allocation_bytes,
                    .compute_units = std::max(nvidia_cores.words[0], amd_cores.words[1]),
                    .subgroup_size = subgroups.words[0]};

    MemoryProperties memory{};
    loader.get_memory_properties(device, &memory);
    for (const MemoryProperties::Heap& heap : std::span(memory.heaps, memory.heap_count)) {
        if ((heap.flags & device_local_heap) != 0)
            card.memory_bytes = std::max<std::size_t>(card.memory_bytes, heap.bytes);
    }
    return card;
}

std::string find_lavapipe(const std::string& library_folder) {
    const std::string folder = text("{}/../share/vulkan/icd.d", library_folder);
    for (const char* name : {"lvp_icd.json", "lvp_icd.x86_64.json", "lvp_icd.aarch64.json"}) {
        if (std::string path = text("{}/{}", folder, name); host::file_exists(path)) return path;
    }
    return {};
}

}  // namespace
}  // namespace vulkan

// setenv may free the array that another thread is reading. So the process is pointed at a longer copy for a while,
// and that copy is never freed.
LavapipeOffer::LavapipeOffer(const std::string& library_folder) {
    const std::string manifest = vulkan::find_lavapipe(library_folder);
    if (manifest.empty() || std::getenv("VK_ADD_DRIVER_FILES") != nullptr) return;
    static std::string& setting = *new std::string;
    static std::vector<char*>& variables = *new std::vector<char*>;
    setting = text("VK_ADD_DRIVER_FILES={}", manifest);
    variables = {setting.data()};
    original_ = host::environment();
    for (char** variable = original_; variable != nullptr && *variable != nullptr; ++variable) {
        variables.push_back(*variable);
    }
    variables.push_back(nullptr);
    host::environment() = extended_ = variables.data();
}

LavapipeOffer::~LavapipeOffer() {
    if (extended_ != nullptr && host::environment() == extended_) host::environment() = original_;
}

std::vector<VulkanCard> vulkan_cards() {
    vulkan::Loader loader{};
    if (!loader.bind()) return {};
    const vulkan::ApplicationInfo application;
    const vulkan::InstanceCreateInfo request{.application = &application};
    void* instance = nullptr;
    if (loader.create_instance(&request, nullptr, &instance) != 0) return {};

    void* devices[64];
    std::uint32_t count = std::size(devices);
    std::vector<VulkanCard> cards;
    if (loader.enumerate_devices(instance, &count, devices) >= 0) {
        for (void* device : std::span(devices, count)) cards.push_back(vulkan::describe(loader, device));
    }
    loader.destroy_instance(instance, nullptr);
    return cards;
}

std::vector<std::string> vulkan_extensions() {
    vulkan::Loader loader{};
    std::vector<vulkan::ExtensionProperties> extensions(128);
    auto count = static_cast<std::uint32_t>(extensions.size());
    if (!loader.bind() || loader.enumerate_extensions(nullptr, &count, extensions.data()) < 0) return {};
    std::vector<std::string> names;
    for (const vulkan::ExtensionProperties& each : std::span(extensions).first(count)) names.emplace_back(each.name);
    return names;
}

}  // namespace lanewise::webgpu
