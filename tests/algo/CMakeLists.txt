# The library's own kernels are built for every level of CPU; one level serves those that the tests instantiate.
if(NOT LANEWISE_TARGETS)
    set(LANEWISE_TARGETS sm_75 sm_80 sm_90a cpu wgsl)
endif()
list(APPEND LANEWISE_TARGETS check)

# As lanewise_add_test, for tests/algo_NAME_test. It also runs on `check`, where its cases keep to small sizes.
function(lanewise_add_algo_test name)
    lanewise_add_test(algo_${name} ${ARGN})
    add_test(NAME algo_${name}_on_check COMMAND algo_${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(algo_${name}_on_check PROPERTIES ENVIRONMENT LANEWISE_DEVICE=check SKIP_RETURN_CODE 4)
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
    cmake_path(GET part PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
