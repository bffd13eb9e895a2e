# The Python package. `./dev` sets LANEWISE_PYTHON, and scikit-build-core sets SKBUILD and finds Python itself.
if(NOT SKBUILD)
    set(Python_EXECUTABLE ${LANEWISE_PYTHON})
endif()
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

include(${PROJECT_SOURCE_DIR}/cmake/check_images.cmake)
add_library(lanewise_python_kernels STATIC)
file(GLOB kernels CONFIGURE_DEPENDS native/kernels/*.cpp)
lanewise_add_kernels(lanewise_python_kernels ${kernels})
target_include_directories(lanewise_python_kernels PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(lanewise_python_kernels PUBLIC lanewise_algo lanewise_core)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(lanewise_python STABLE_ABI NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_compile_definitions(lanewise_python PRIVATE LANEWISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(lanewise_python PRIVATE lanewise_python_kernels lanewise_gfx lanewise_llm lanewise_nn lanewise_shots)
# The process may already hold an older libstdc++, such as PyTorch's.
target_link_options(lanewise_python PRIVATE -static-libstdc++ LINKER:--exclude-libs=ALL)
set_target_properties(lanewise_python PROPERTIES OUTPUT_NAME _native)
lanewise_join_sources(lanewise_python)

add_custom_target(python_package)
add_dependencies(python_package lanewise lanewise_python)
install(CODE "execute_process(
    COMMAND \"${CMAKE_COMMAND}\" -E env \"PATH=${LANEWISE_TOOLS}/bin:\$ENV{PATH}\" \"${Python_EXECUTABLE}\" -B
        \"${PROJECT_SOURCE_DIR}/scripts/python_package.py\" \"${PROJECT_BINARY_DIR}\" \"\${CMAKE_INSTALL_PREFIX}/lanewise\"
    COMMAND_ERROR_IS_FATAL ANY)"
    COMPONENT python EXCLUDE_FROM_ALL)
