# The codecs' own encoders make the tests' files, and tinyobjloader is the second opinion on OBJ.
find_package(tinyobjloader REQUIRED)
lanewise_add_test(scene
    SOURCES compression_test.cpp gltf_refusal_test.cpp gltf_test.cpp image_test.cpp linked_files_test.cpp mtl_test.cpp
        obj_test.cpp pose_test.cpp samples_test.cpp tangents_test.cpp
    LIBRARIES lanewise_scene draco::draco JPEG::JPEG meshoptimizer::meshoptimizer tinyobjloader::tinyobjloader
        WebP::webp ZLIB::ZLIB)
lanewise_join_sources(scene_test)
# They only describe files, so optimising them would cost more than it saves.
target_compile_options(scene_test PRIVATE -O0)
