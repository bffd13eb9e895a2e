#include "runtime/webgpu/survey.hpp"

#include "runtime/host/system.hpp"
#include "runtime/webgpu/api.hpp"

namespace lanewise::webgpu {

LibrarySurvey survey_libraries() {
    if (!library()) return {.wgpu_error = library().error().message()};
    // wgpu-native looks in its own folder too.
    return {.has_vulkan_loader = host::open_library(api().folder + "/" + host::vulkan_library) ||
                                 host::open_library(host::vulkan_library)};
}

}  // namespace lanewise::webgpu
