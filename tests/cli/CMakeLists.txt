find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(variables LANEWISE_BUILD=${PROJECT_BINARY_DIR} LANEWISE_PTXAS=${LANEWISE_PTXAS} LANEWISE_READELF=${CMAKE_READELF})
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(script IN LISTS scripts)
    string(REPLACE _test.py "" name ${script})
    add_test(NAME cli_${name} COMMAND Python3::Interpreter -B -m unittest --verbose ${name}_test
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT "${variables}")
endforeach()

add_subdirectory(tools)

# For `./dev package`, whose archive has no compiler to build them with.
set(shared ${PROJECT_SOURCE_DIR}/../shared)
if(DEFINED ENV{LANEWISE_SHARED})
    set(shared $ENV{LANEWISE_SHARED})
endif()
file(GLOB acceptance_sources ${shared}/acceptance/runs/*.cpp)
file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/include/*.hpp ${shared}/acceptance/*.hpp)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/acceptance)
set(programs)
foreach(source ${acceptance_sources})
    cmake_path(GET source STEM name)
    set(program ${PROJECT_BINARY_DIR}/acceptance/${name})
    add_custom_command(OUTPUT ${program} COMMAND lanewise build ${source} -o ${program}
        DEPENDS ${source} ${headers} lanewise-cc lanewise_core VERBATIM)
    list(APPEND programs ${program})
endforeach()
add_custom_target(acceptance_programs DEPENDS ${programs})
