include(${PROJECT_SOURCE_DIR}/cmake/check_images.cmake)

file(GLOB kernels CONFIGURE_DEPENDS *_test.cpp)
if(kernels AND TARGET lanewise::core)
    lanewise_add_test(device KERNELS ${kernels} LIBRARIES lanewise::core)
endif()

add_subdirectory(operations)

foreach(name device device_operations)
    add_test(NAME ${name}_on_check COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name}_on_check PROPERTIES ENVIRONMENT LANEWISE_DEVICE=check)
endforeach()
