# Scenes and images. They stand apart from lanewise_formats so that only programs which read them link the codecs.
find_package(draco REQUIRED)
find_package(glm REQUIRED)
find_package(JPEG REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_package(WebP REQUIRED)
find_package(ZLIB REQUIRED)

# Each folder is compiled as one file.
set(sources)
foreach(folder gltf image obj scene)
    file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/formats/${folder}/*.cpp)
    set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${folder})
    list(APPEND sources ${files})
endforeach()

add_library(lanewise_scene STATIC ${sources})
add_library(lanewise::scene ALIAS lanewise_scene)
set_target_properties(lanewise_scene PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

# Never built: it gives each file its own entry in compile_commands.json, for editors and clang-tidy.
add_library(lanewise_scene_files OBJECT EXCLUDE_FROM_ALL ${sources})

foreach(target lanewise_scene lanewise_scene_files)
    target_link_libraries(${target}
        PUBLIC lanewise_formats glm::glm-header-only
        PRIVATE draco::draco JPEG::JPEG meshoptimizer::meshoptimizer PNG::PNG Threads::Threads WebP::webpdecoder
            ZLIB::ZLIB)
endforeach()
