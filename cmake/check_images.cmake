# Including this gives the kernels of a folder check images too, so that the tests can run them on that device.
if(NOT LANEWISE_TARGETS)
    set(LANEWISE_TARGETS default)
endif()
if(NOT EMSCRIPTEN)
    list(APPEND LANEWISE_TARGETS check)
endif()
