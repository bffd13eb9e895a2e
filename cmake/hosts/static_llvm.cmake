# LLVM has no shared C++ library on Windows, so the target of that name stands for all of the static ones.

find_package(LLVM 21.1 REQUIRED CONFIG)
if(NOT TARGET LLVM)
    add_library(LLVM INTERFACE IMPORTED)
    foreach(library IN LISTS LLVM_AVAILABLE_LIBS)
        get_target_property(type ${library} TYPE)
        if(type STREQUAL "STATIC_LIBRARY")
            target_link_libraries(LLVM INTERFACE ${library})
        endif()
    endforeach()
endif()
