#pragma once
// Which of the libraries beneath the `webgpu` devices are here, for `doctor`.

#include <string>

namespace lanewise::webgpu {

struct LibrarySurvey {
    std::string wgpu_error;  ///< Empty where wgpu-native loads.
    bool has_vulkan_loader = false;
};

LibrarySurvey survey_libraries();

}  // namespace lanewise::webgpu
