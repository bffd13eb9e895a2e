# Compiles a target's sources as one file, since most of each one's time goes on the same headers. Those with kernels
# stay apart. It comes after the target's sources, libraries and include folders.
function(lanewise_join_sources target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    # A joined file names its sources by their whole paths, which would keep other checkouts from sharing the objects.
    target_compile_options(${target} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

    # Never built: it gives each file its own entry in compile_commands.json, for editors and clang-tidy.
    get_target_property(sources ${target} SOURCES)
    add_library(${target}_files OBJECT EXCLUDE_FROM_ALL ${sources})
    foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_LIBRARIES)
        get_property(value TARGET ${target} PROPERTY ${property})
        set_property(TARGET ${target}_files PROPERTY ${property} ${value})
    endforeach()
endfunction()
