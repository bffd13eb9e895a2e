#include "runtime/webgpu/survey.hpp"

#include "runtime/webgpu/api.hpp"

#include <dlfcn.h>

namespace lanewise::webgpu {

LibrarySurvey survey_libraries() {
    if (!library()) return {.wgpu_error = library().error().message()};
    const auto loads = [](const std::string& path) { return ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr; };
    // wgpu-native looks in its own folder too.
    return {.has_vulkan_loader = loads(api().folder + "/libvulkan.so.1") || loads("libvulkan.so.1")};
}

}  // namespace lanewise::webgpu
