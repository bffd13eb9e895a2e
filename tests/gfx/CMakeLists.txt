lanewise_add_test(gfx SOURCES pass_test.cpp refusals_test.cpp texture_test.cpp KERNELS kernels_test.cpp
    LIBRARIES lanewise_gfx)
lanewise_join_sources(gfx_test)

file(GLOB pbr_tests CONFIGURE_DEPENDS pbr/*.cpp)
lanewise_add_test(pbr SOURCES ${pbr_tests} LIBRARIES lanewise_gfx)
lanewise_join_sources(pbr_test)
