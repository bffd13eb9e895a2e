# The header alone: its CMake target would turn on TLS and the unpacking of compressed requests.
find_path(LANEWISE_HTTPLIB httplib.h REQUIRED)

foreach(file page.html page.js)
    file(READ ${file} contents)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(CONFIGURE OUTPUT ${file}.inc CONTENT "R\"file(@contents@)file\"" @ONLY)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_server STATIC ${sources})
target_include_directories(lanewise_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(lanewise_server SYSTEM PRIVATE ${LANEWISE_HTTPLIB})
target_link_libraries(lanewise_server PUBLIC lanewise_llm)
target_compile_definitions(lanewise_server PRIVATE $<$<PLATFORM_ID:Windows>:_WIN32_WINNT=0x0A00>)
set_source_files_properties(http_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1)
lanewise_join_sources(lanewise_server)
