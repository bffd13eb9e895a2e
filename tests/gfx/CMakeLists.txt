lanewise_add_test(gfx SOURCES pass_test.cpp refusals_test.cpp texture_test.cpp KERNELS kernels_test.cpp
    LIBRARIES lanewise_gfx)
set_target_properties(gfx_test PROPERTIES UNITY_BUILD ON)

file(GLOB pbr_tests CONFIGURE_DEPENDS pbr/*.cpp)
lanewise_add_test(pbr SOURCES ${pbr_tests} LIBRARIES lanewise_gfx)
set_target_properties(pbr_test PROPERTIES UNITY_BUILD ON)
