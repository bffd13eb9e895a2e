find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_executable(complete_images complete_images.cpp)
target_link_libraries(complete_images PRIVATE lanewise_wgsl_interface)
add_executable(scene_shaders scene_shaders.cpp)
target_link_libraries(scene_shaders PRIVATE lanewise_gfx)
set_target_properties(complete_images scene_shaders PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME browser COMMAND Python3::Interpreter -B -m unittest --verbose tint_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME chat_page COMMAND Python3::Interpreter -B -m unittest --verbose chat_page_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
foreach(name programs site)
    add_test(NAME web_${name} COMMAND Python3::Interpreter -B -m unittest --verbose ${name}_test
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    # Both build in one folder, so they start early, where neither leaves a core idle.
    set_tests_properties(web_${name} PROPERTIES RESOURCE_LOCK web_build COST 90)
endforeach()
set_tests_properties(browser chat_page web_programs web_site PROPERTIES
    ENVIRONMENT "LANEWISE_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli:${PROJECT_SOURCE_DIR}/tests/fuzz"
    SKIP_REGULAR_EXPRESSION "skipped 'no Chromium")
