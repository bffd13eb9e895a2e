# What users get. The build folder is laid out as an installation, so `lanewise` and find_package treat both alike:
#
#   bin/  include/  lib/liblanewise_*.a  lib/cmake/lanewise/  share/lanewise/
#   lib/lanewise/tools    a link to LANEWISE_TOOLS; absent in the conda package, whose prefix has the tools itself

if(NOT LINUX)
    # Only Linux has an installation. Elsewhere the libraries are used as targets of this build.
    function(lanewise_publish)
    endfunction()
    function(lanewise_write_package)
    endfunction()
    return()
endif()

include(CMakePackageConfigHelpers)

# Appends to `link_line` what linking `item` takes, each part before those that it needs: "lib/NAME" in the
# installation, "tools/lib/NAME" among the tools, or a flag.
function(lanewise_add_to_link_line item)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    set(needs "")
    if(TARGET ${item})
        get_property(needs TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
        get_property(type TARGET ${item} PROPERTY TYPE)
        get_property(is_imported TARGET ${item} PROPERTY IMPORTED)
        if(type MATCHES "INTERFACE|OBJECT")
            set(item "")
        elseif(is_imported)
            get_property(item TARGET ${item} PROPERTY LOCATION)
        else()
            get_property(name TARGET ${item} PROPERTY NAME)
            set(item lib/lib${name}.a)
        endif()
    elseif(item MATCHES "^[A-Za-z0-9_]+$")
        set(item -l${item})
    endif()

    if(IS_ABSOLUTE "${item}")
        cmake_path(GET item FILENAME name)
        if(EXISTS ${LANEWISE_TOOLS}/lib/${name})
            set(item tools/lib/${name})
        endif()
        # A shared library brings its own.
        if(NOT name MATCHES "\\.a$")
            set(needs "")
        endif()
    endif()
    if(item MATCHES "^(-|lib/|tools/)")
        list(REMOVE_ITEM link_line ${item})
        list(APPEND link_line ${item})
    elseif(item)
        message(FATAL_ERROR "An installed library cannot link '${item}': it is not ours, nor in ${LANEWISE_TOOLS}/lib")
    endif()
    foreach(needed IN LISTS needs)
        lanewise_add_to_link_line(${needed})
    endforeach()
    set(link_line ${link_line} PARENT_SCOPE)
endfunction()

# lanewise_publish(NAME headers...) installs the target lanewise_NAME, with all that it links, as lanewise::NAME.
# `lanewise run` and `build` link it to a program that includes one of the headers, or to all if none is given.
# A name that ends in '/' stands for every header in that folder.
function(lanewise_publish name)
    set(link_line "")
    lanewise_add_to_link_line(lanewise_${name})
    foreach(item IN LISTS link_line)
        if(item MATCHES "^lib/lib(.*)\\.a$")
            add_dependencies(lanewise_libraries ${CMAKE_MATCH_1})
            install(FILES $<TARGET_FILE:${CMAKE_MATCH_1}> DESTINATION lib)
        endif()
    endforeach()

    foreach(words link_line ARGN)
        list(TRANSFORM ${words} REPLACE "^(.+)$" "\"\\1\"" OUTPUT_VARIABLE quoted_${words})
        list(JOIN quoted_${words} ", " quoted_${words})
    endforeach()
    list(JOIN link_line " " link_line)
    set(LANEWISE_CXX_TABLE "${LANEWISE_CXX_TABLE}    {{${quoted_ARGN}}, {${quoted_link_line}}},\n" PARENT_SCOPE)
    set(LANEWISE_CMAKE_TABLE "${LANEWISE_CMAKE_TABLE}\n        \"${name} ${link_line}\"" PARENT_SCOPE)
endfunction()

# Comes after the last lanewise_publish.
function(lanewise_write_package)
    set(package ${PROJECT_BINARY_DIR}/lib/cmake/lanewise)
    include(cmake/standard_library.cmake)
    lanewise_libstdcxx_release(LANEWISE_LIBSTDCXX_RELEASE)
    configure_file(cmake/LanewiseImport.cmake.in ${package}/LanewiseImport.cmake @ONLY)
    foreach(file lanewiseConfig.cmake LanewiseKernels.cmake route_kernels.sh standard_library.cmake)
        configure_file(cmake/${file} ${package}/${file} COPYONLY)
    endforeach()
    write_basic_package_version_file(${package}/lanewiseConfigVersion.cmake COMPATIBILITY SameMajorVersion)
    configure_file(LICENSE share/lanewise/LICENSE COPYONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS environment.yml)
    execute_process(COMMAND bash -c [[source scripts/environment.sh && resolved_environment environment.yml]]
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE environment COMMAND_ERROR_IS_FATAL ANY)
    file(CONFIGURE OUTPUT share/lanewise/environment.yml CONTENT "${environment}" @ONLY)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanewise)
    file(CREATE_LINK ${LANEWISE_TOOLS} ${PROJECT_BINARY_DIR}/lib/lanewise/tools SYMBOLIC)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

    # As files: for install(TARGETS), CMake would pad the built programs' search path with the current folder.
    install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/lanewise-cc DESTINATION bin)
    install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/lanewise DESTINATION bin OPTIONAL)
    install(DIRECTORY include/lanewise DESTINATION include)
    install(DIRECTORY ${package} DESTINATION lib/cmake)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanewise DESTINATION lib)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/share/lanewise DESTINATION share)
endfunction()

add_custom_target(lanewise_libraries)
