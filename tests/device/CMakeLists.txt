file(GLOB kernels CONFIGURE_DEPENDS *_test.cpp)
if(kernels AND TARGET lanewise::core)
    lanewise_add_test(device KERNELS ${kernels} LIBRARIES lanewise::core)
endif()

add_subdirectory(operations)
