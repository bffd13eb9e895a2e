#include "cli/starter_project.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* program = R"cpp(#include <lanewise/lanewise.hpp>

#include <cstdio>
#include <vector>

                                      namespace lw = lanewise;

                                      /// The kernel, which runs once for each index. `Disjoint` lets a thread write its
                                      /// own element only.
                                      void add(lw::Index i, lw::Slice<const float> a, lw::Slice<const float> b, lw::Disjoint<float> sum) {
                                          sum[i] = a[i] + b[i];
                                      }

                                      lw::Result<void> run() {
                                          // The best device present, or the one that LANEWISE_DEVICE names.
                                          const lw::Device device = LW_TRY(lw::Device::open());
                                          const auto a = LW_TRY(device.upload(std::vector{1.F, 2.F, 3.F, 4.F}));
                                          const auto b = LW_TRY(device.upload(std::vector{10.F, 20.F, 30.F, 40.F}));
                                          const auto sum = LW_TRY(device.alloc<float>(a.size()));

                                          LW_TRY(device.launch(sum.size(), lw::kernel<add>, a, b, sum));
                                          const std::vector<float> result = LW_TRY(sum.read());

                                          for (const float value : result) std::printf("%g ", value);
                                          std::printf("on %s\n", device.info().name.c_str());
                                          return {};
                                      }

                                      int main() {
                                          const lw::Result<void> outcome = run();
                                          if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
                                          return outcome ? 0 : 1;
                                      }
)cpp";

constexpr std::string_view build_rules = R"cmake(cmake_minimum_required(VERSION 3.25)
project({0} LANGUAGES CXX)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)  # For clangd, which looks in build/.

# PATHS is the installation that made this project. One on CMAKE_PREFIX_PATH or PATH comes first.
find_package(lanewise REQUIRED PATHS {1})

# "check" lets LANEWISE_DEVICE=check look for races. Without it the build is quicker and the program smaller.
set(LANEWISE_TARGETS default check)

# Files that launch no kernel go here.
add_executable({0})
lanewise_add_kernels({0} main.cpp)
target_link_libraries({0} PRIVATE lanewise::core)
)cmake";

constexpr std::string_view presets = R"json({{
    "version": 6,
    "configurePresets": [
        {{
            "name": "default",
            "generator": "Ninja",
            "binaryDir": "${{sourceDir}}/build",
            "cacheVariables": {{
                "CMAKE_BUILD_TYPE": "Release",
                "CMAKE_CXX_COMPILER": {},
                "CMAKE_MAKE_PROGRAM": {},
                "lanewise_DIR": {}
            }}
        }}
    ],
    "buildPresets": [{{"name": "default", "configurePreset": "default"}}]
}}
)json";

std::string cmake_string(const fs::path& path) {
    std::string quoted = "\"";
    for (const char character : path.native()) {
        if (std::string_view("\\\"$;").contains(character)) quoted += '\\';
        quoted += character;
    }
    return quoted + '"';
}

/// In a preset, '$' begins a macro.
std::string preset_string(const fs::path& path) {
    std::string escaped;
    for (const char character : path.native()) escaped += character == '$' ? "${dollar}" : std::string(1, character);
    return formats::json_string(escaped);
}

}  // namespace

std::vector<ProjectFile> starter_project(const std::string& name, const fs::path& prefix, const fs::path& tools) {
    // By this name a clangd from elsewhere learns the compiler's target, and so finds its standard library.
    const fs::path compiler = tools / "bin/x86_64-conda-linux-gnu-clang++";
    return {
        {"main.cpp", program},
        {"CMakeLists.txt", text(build_rules, name, cmake_string(prefix))},
        {"CMakeUserPresets.json", text(presets, preset_string(compiler), preset_string(tools / "bin/ninja"),
                                       preset_string(prefix / "lib/cmake/lanewise"))},
        {".gitignore", "/build/\n/.cache/\n# It holds paths of this machine.\n/CMakeUserPresets.json\n"},
    };
}

}  // namespace lanewise::cli
